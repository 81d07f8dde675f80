package source

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/unheap/unheap/internal/result"
)

// A File is a parsed file of a checked package. Its lines and columns are
// those of the text, whatever its //line directives say.
type File struct {
	*Location
	Pkg    *Package
	Src    []byte
	AST    *ast.File
	Token  *token.File
	Cursor inspector.Cursor
	// LineDirectives is set if the file may set its own positions.
	LineDirectives bool

	decls []inspector.Cursor
	// unchecked holds the functions whose bodies have no types yet.
	unchecked []*ast.FuncDecl
}

// findByPos is Cursor.FindByPos, without a pass over a long file's declarations.
func (f *File) findByPos(start, end token.Pos) (inspector.Cursor, bool) {
	i, _ := slices.BinarySearchFunc(f.decls, start, func(c inspector.Cursor, pos token.Pos) int { return cmp.Compare(c.Node().End()-1, pos) })
	if i < len(f.decls) {
		if c, ok := f.decls[i].FindByPos(start, end); ok {
			return c, true
		}
	}
	return f.Cursor.FindByPos(start, end)
}

// HasLineDirective reports whether src may set its own positions.
func HasLineDirective(src []byte) bool {
	return bytes.HasPrefix(src, []byte("//line ")) || bytes.Contains(src, []byte("\n//line ")) || bytes.Contains(src, []byte("/*line "))
}

// Pos returns the position of a line and column, or NoPos if there is none.
func (f *File) Pos(line, column int) token.Pos {
	if line < 1 || line > f.Token.LineCount() || column < 1 {
		return token.NoPos
	}
	pos := f.Token.LineStart(line) + token.Pos(column-1)
	if int(pos) > f.Token.Base()+f.Token.Size() || f.Line(pos) != line {
		return token.NoPos
	}
	return pos
}

// Position returns the line and column of pos.
func (f *File) Position(pos token.Pos) (line, column int) {
	p := f.Token.PositionFor(pos, false)
	return p.Line, p.Column
}

// Line returns the line of pos.
func (f *File) Line(pos token.Pos) int {
	line, _ := f.Position(pos)
	return line
}

// Span returns the place from one position up to another.
func (f *File) Span(start, end token.Pos) result.Place {
	place := result.Place{Module: f.Module, File: f.Name}
	place.Line, place.Column = f.Position(start)
	place.EndLine, place.EndColumn = f.Position(end)
	return place
}

// Place returns the place of a node.
func (f *File) Place(n ast.Node) result.Place { return f.Span(n.Pos(), n.End()) }

// At returns the innermost node that covers a place.
func (f *File) At(place result.Place) (inspector.Cursor, bool) {
	start, end := f.Pos(place.Line, place.Column), f.Pos(place.EndLine, place.EndColumn)
	if !start.IsValid() {
		return f.Cursor, false
	}
	return f.findByPos(start, max(start, end))
}

// Between returns the source from one position up to another.
func (f *File) Between(start, end token.Pos) string {
	return string(f.Src[f.Token.Offset(start):f.Token.Offset(end)])
}

// Text returns a node's source.
func (f *File) Text(n ast.Node) string { return f.Between(n.Pos(), n.End()) }

// Brief returns a node's source on one line, shortened to fit in a sentence.
func (f *File) Brief(n ast.Node) string {
	const limit = 48
	text := f.Text(n)
	if len(text) <= limit && !strings.Contains(text, "\n") {
		return text
	}
	switch n := n.(type) {
	case *ast.FuncLit:
		return "func(…) {…}"
	case *ast.ParenExpr:
		return "(" + f.Brief(n.X) + ")"
	case *ast.UnaryExpr:
		return n.Op.String() + f.Brief(n.X)
	case *ast.CallExpr:
		return f.Brief(n.Fun) + "(…)"
	case *ast.CompositeLit:
		if n.Type == nil {
			return "{…}"
		}
		return f.Brief(n.Type) + "{…}"
	}
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > limit {
		runes = append(runes[:limit-1], '…')
	}
	return string(runes)
}
