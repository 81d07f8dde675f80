package edit

import (
	"bytes"
	"fmt"
	"go/format"
	"go/parser"
	"go/token"
	"slices"
)

var crlf, lf = []byte("\r\n"), []byte("\n")

// FormatLike formats an edited file, and gives it the line ends of the
// original. If gofmt would change the original too, only the edited
// declarations are formatted, so that the patch holds nothing else.
func FormatLike(original, edited []byte) ([]byte, error) {
	windows := bytes.Count(original, crlf)*2 > bytes.Count(original, lf)
	plain := bytes.ReplaceAll(original, crlf, lf)
	uniform := bytes.Equal(original, plain) || bytes.Equal(original, toCRLF(plain))
	formatted, err := format.Source(plain)
	if err == nil && uniform && bytes.Equal(formatted, plain) {
		if edited, err = format.Source(edited); windows {
			edited = toCRLF(edited)
		}
	} else {
		edited, err = formatNewDecls(original, edited, windows)
	}
	if err != nil {
		return nil, fmt.Errorf("formatting a rewritten file: %w", err)
	}
	return edited, nil
}

func toCRLF(text []byte) []byte {
	return bytes.ReplaceAll(bytes.ReplaceAll(text, crlf, lf), lf, crlf)
}

func formatNewDecls(original, edited []byte, windows bool) ([]byte, error) {
	fset := token.NewFileSet()
	tree, err := parser.ParseFile(fset, "", edited, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	file := fset.File(tree.FileStart)
	for _, decl := range slices.Backward(tree.Decls) {
		start, end := file.Offset(decl.Pos()), file.Offset(decl.End())
		if bytes.Contains(original, edited[start:end]) {
			continue
		}
		text, err := format.Source(edited[start:end])
		if err != nil {
			return nil, err
		}
		if windows {
			text = toCRLF(text)
		}
		edited = slices.Concat(edited[:start], text, edited[end:])
	}
	if bytes.Equal(original, toCRLF(original)) {
		edited = toCRLF(edited)
	}
	return edited, nil
}
