package recorder

import (
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/unheap/unheap/internal/code/edit"
	"github.com/unheap/unheap/internal/code/source"
)

// A binary knows the line of each instruction, but not its column. So a line
// directive before each token gives that token a line number of its own:
// columnBase + line<<columnBits + column. The patched runtime decodes the
// number, and the program itself sees its true lines.
const (
	columnBase = 1 << 29
	columnBits = 10
	maxLine    = columnBase>>columnBits - 2
)

// DecodePosition undoes the encoding of a position that the compiler or the
// binary gives. It returns any other position as it is.
func DecodePosition(line, column int) (int, int) {
	if line < columnBase {
		return line, column
	}
	line -= columnBase
	start := line & (1<<columnBits - 1)
	if start == 0 {
		return line >> columnBits, 0
	}
	return line >> columnBits, start + max(column, 1) - 1
}

var encodedPosition = regexp.MustCompile(`\.go:(\d{9,10})(?::(\d+))?(?:\[[^\]\n]*\.go:\d+:\d+\])?`)

// DecodeMessage undoes the encoding of every position in a compiler's message.
func DecodeMessage(text string) string {
	return encodedPosition.ReplaceAllStringFunc(text, func(position string) string {
		m := encodedPosition.FindStringSubmatch(position)
		line, _ := strconv.Atoi(m[1])
		column, _ := strconv.Atoi(m[2])
		line, column = DecodePosition(line, column)
		return ".go:" + strconv.Itoa(line) + ":" + strconv.Itoa(max(column, 1))
	})
}

// EncodeColumns returns src with its columns encoded, or nil if that cannot be
// done, as for a file that has line directives or a syntax error. It also makes
// the given edits, which then move no token.
func EncodeColumns(src []byte, edits ...edit.Edit) []byte {
	fset := token.NewFileSet()
	tree, err := parser.ParseFile(fset, "", src, parser.SkipObjectResolution)
	if err != nil || source.HasLineDirective(src) {
		return nil
	}
	file := fset.File(tree.FileStart)
	code := executable(tree)
	if len(code) == 0 || file.LineCount() > maxLine {
		return nil
	}

	inserts := slices.Clone(edits)
	var s scanner.Scanner
	s.Init(file, src, nil, 0)
	for lastLine := 0; len(code) > 0; {
		pos, tok, literal := s.Scan()
		if tok == token.EOF || pos >= code[0].End() {
			end := file.Position(code[0].End())
			inserts = append(inserts, directive(end.Offset, end.Line, end.Column))
			code, lastLine = code[1:], 0
		}
		if len(code) == 0 || pos < code[0].Pos() || tok == token.SEMICOLON && literal == "\n" {
			continue
		}
		at := file.Position(pos)
		if at.Line == lastLine && (tok == token.COMMA || tok == token.RPAREN || tok == token.RBRACK) {
			continue // no instruction has such a position
		}
		if fn, ok := code[0].(*ast.FuncDecl); ok && pos == fn.Body.Rbrace && strings.HasPrefix(fn.Name.Name, "Example") {
			continue // go test takes the last comment in there for the output
		}
		if at.Column >= 1<<columnBits {
			at.Column = 0
		}
		inserts = append(inserts, directive(at.Offset, columnBase+at.Line<<columnBits+at.Column, 1))
		lastLine = at.Line
	}
	encoded, _ := edit.Apply(src, inserts) // nil after an error
	return encoded
}

// directive starts with a space, lest it follow a slash and begin a line comment.
func directive(offset, line, column int) edit.Edit {
	return edit.Insert(offset, " /*line :"+strconv.Itoa(line)+":"+strconv.Itoa(column)+"*/")
}

// executable returns the parts of a file that compile to instructions.
func executable(tree *ast.File) []ast.Node {
	var code []ast.Node
	for _, decl := range tree.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Body != nil {
				code = append(code, decl)
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				if spec, ok := spec.(*ast.ValueSpec); ok && decl.Tok == token.VAR && len(spec.Values) > 0 {
					code = append(code, spec)
				}
			}
		}
	}
	return code
}
