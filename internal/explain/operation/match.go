package operation

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/unheap/unheap/internal/code/source"
)

// A Query is what a measurement says about the operation that allocated.
type Query struct {
	Line   int
	Column int // 0 if unknown
	// Kinds holds the kinds that can have called the allocator this way.
	Kinds Kind
	// Fits, if not nil, is a test that the operation must pass.
	Fits func(*Op) bool
	// Prefer are further tests, most decisive first. One that nothing passes
	// is ignored.
	Prefer []func(*Op) bool
}

// Match returns the operations that fit the query. More than one means doubt.
// A nil file has none.
func (x *Index) Match(file *source.File, query Query) []*Op {
	if file == nil {
		return nil
	}
	at := file.Pos(query.Line, query.Column)
	var near []*Op
	for _, decl := range x.declarationsOn(file, query.Line) {
		for _, op := range x.In(decl) {
			if op.Kind&query.Kinds != 0 && op.touches(query.Line) && (query.Fits == nil || query.Fits(op)) {
				near = append(near, op)
			}
		}
	}
	tests := slices.Concat([]func(*Op) bool{func(op *Op) bool { return op.Anchor == at }}, query.Prefer, []func(*Op) bool{
		func(op *Op) bool { return op.Holds(at) },
		func(op *Op) bool { return file.Line(op.Anchor) == query.Line },
	})
	for _, test := range tests {
		if len(near) < 2 {
			break
		}
		if passed := slices.DeleteFunc(slices.Clone(near), func(op *Op) bool { return !test(op) }); len(passed) > 0 {
			near = passed
		}
	}
	// Of operations that lie around a position, the innermost is meant.
	if last := len(near) - 1; last > 0 && near[last].Holds(at) && near[last].Node() != near[last-1].Node() {
		return near[last:]
	}
	return near
}

// touches reports whether the compiler can have put the operation on a line:
// its own, or another of the simple statement that holds it.
func (op *Op) touches(line int) bool {
	return op.first <= line && line <= op.last || line == op.heading || op.Kind == Variable && op.File.Line(op.Anchor) == line
}

// Extent returns the span of the statement that holds s, without the body of
// a compound statement.
func Extent(s source.Syntax) (start, end token.Pos) {
	for c := range s.Enclosing() {
		switch n := c.Node().(type) {
		case *ast.FuncDecl:
			return n.Pos(), n.Type.End()
		case *ast.IfStmt:
			return n.Pos(), n.Body.Lbrace
		case *ast.ForStmt:
			return n.Pos(), n.Body.Lbrace
		case *ast.RangeStmt:
			return n.Pos(), n.X.End()
		case *ast.SwitchStmt:
			return n.Pos(), n.Body.Lbrace
		case *ast.TypeSwitchStmt:
			return n.Pos(), n.Body.Lbrace
		case *ast.CaseClause:
			return n.Pos(), n.Colon
		case *ast.FuncType:
			if c.ParentEdgeKind() == edge.FuncLit_Type {
				return n.Pos(), n.End()
			}
		case *ast.BlockStmt:
		case ast.Stmt, *ast.ValueSpec:
			return n.Pos(), n.End()
		}
	}
	return s.Node().Pos(), s.Node().End()
}

// A declaration is a top-level function or variable, with its lines.
type declaration struct {
	source.Syntax
	first, last int
}

// declarationsOn returns the declarations that cover a line.
func (x *Index) declarationsOn(file *source.File, line int) []source.Syntax {
	all, known := x.byFile[file]
	if !known {
		file.Cursor.Inspect([]ast.Node{(*ast.FuncDecl)(nil), (*ast.ValueSpec)(nil)}, func(c inspector.Cursor) bool {
			all = append(all, declaration{source.Syntax{File: file, Cursor: c}, file.Line(c.Node().Pos()), file.Line(c.Node().End())})
			return false
		})
		if x.byFile == nil {
			x.byFile = map[*source.File][]declaration{}
		}
		x.byFile[file] = all
	}
	var found []source.Syntax
	i, _ := slices.BinarySearchFunc(all, line, func(d declaration, line int) int { return d.last - line })
	for ; i < len(all) && all[i].first <= line; i++ {
		found = append(found, all[i].Syntax)
	}
	return found
}

// ClosureType reports whether the runtime's name for a type is that of the
// record behind a func value.
func ClosureType(name string) bool { return strings.Contains(name, "struct { F uintptr") }

// Makes reports whether the operation can allocate one object of a type, given
// by the runtime's name for it and its size.
func (op *Op) Makes(name string, size int64) bool {
	switch {
	case op.Kind&(Closure|MethodValue|Instance|LoopBody|Go|Defer) != 0:
		return ClosureType(name)
	case ClosureType(name):
		return false
	case op.Kind == MakeMap:
		return strings.Contains(name, "map")
	case op.Kind&(SliceLiteral|Variadic|Conversion|MakeSlice) != 0 && !strings.HasPrefix(strings.TrimPrefix(name, "noalg."), "["):
		return false
	}
	return op.Size() < 0 || op.Size() == size
}

// Named reports whether the runtime would give the operation's type this name.
func (op *Op) Named(name string) bool {
	t := op.Allocates
	if op.Kind&(MakeSlice|Append|SliceLiteral|Variadic) != 0 {
		t = source.Elem(t)
	}
	if op.Kind&(SliceLiteral|Variadic) != 0 {
		_, name, _ = strings.Cut(name, "]") // the runtime sees an array
	}
	if basic, ok := types.Unalias(t).(*types.Basic); ok {
		t = types.Typ[basic.Kind()] // byte is uint8 there
	}
	return bare(source.TypeName(types.Unalias(t))) == bare(name)
}

var typeArguments = regexp.MustCompile(`(\.\w+)\[.*`)

// bare drops from a type's name what the runtime and go/types write differently.
func bare(name string) string {
	name = strings.ReplaceAll(strings.ReplaceAll(source.CNames(name), " ", ""), "interface{}", "any")
	return typeArguments.ReplaceAllString(name, "$1")
}
