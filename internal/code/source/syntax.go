package source

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/result"
)

// A Syntax is a node of a file's tree. The zero Syntax is no node.
type Syntax struct {
	File *File
	inspector.Cursor
}

// Exists reports whether s is a node.
func (s Syntax) Exists() bool { return s.File != nil }

// With returns another node of the same file.
func (s Syntax) With(c inspector.Cursor) Syntax { return Syntax{s.File, c} }

// Up returns the node's parent.
func (s Syntax) Up() Syntax { return s.With(s.Parent()) }

// Find returns a node that lies within s.
func (s Syntax) Find(n ast.Node) Syntax { return s.found(s.FindNode(n)) }

func (s Syntax) found(c inspector.Cursor, ok bool) Syntax {
	if !ok {
		return Syntax{}
	}
	return s.With(c)
}

// Edge returns the field of its parent that holds the node.
func (s Syntax) Edge() edge.Kind { return s.ParentEdgeKind() }

// Outer returns the node with the parentheses around it.
func (s Syntax) Outer() Syntax { return s.With(syntax.Outer(s.Cursor)) }

// Info returns the types of the node's package.
func (s Syntax) Info() *types.Info { return s.File.Pkg.Info }

// Type returns the type of an expression, or nil if it is not known.
func (s Syntax) Type() types.Type {
	if e, ok := s.Node().(ast.Expr); ok {
		return s.Info().TypeOf(e)
	}
	return nil
}

// Place returns where the node is.
func (s Syntax) Place() result.Place { return s.File.Place(s.Node()) }

// Brief returns the node's source, shortened to fit in a sentence.
func (s Syntax) Brief() string { return s.File.Brief(s.Node()) }

// Holds reports whether pos lies within the node.
func (s Syntax) Holds(pos token.Pos) bool { return syntax.Within(pos, s.Node()) }

// Function returns the innermost declaration or literal of a function that
// lies around the node.
func (s Syntax) Function() Syntax {
	fn := syntax.FuncOf(s.Cursor)
	return s.found(fn, fn != s.Cursor)
}

// Signature returns the type of a function's declaration or literal, or nil.
func (s Syntax) Signature() *types.Signature {
	t := s.Type()
	if decl, ok := s.Node().(*ast.FuncDecl); ok {
		t = s.Info().TypeOf(decl.Name)
	}
	sig, _ := t.(*types.Signature)
	return sig
}

// Declaration returns the top-level function or variable that holds the node.
func (s Syntax) Declaration() Syntax {
	top := s
	for c := range s.Enclosing((*ast.FuncDecl)(nil), (*ast.ValueSpec)(nil)) {
		top = s.With(c)
	}
	return top
}

// Statement returns the innermost statement of a block that holds the node.
func (s Syntax) Statement() Syntax { return s.found(syntax.StatementOf(s.Cursor)) }

// InitialValue returns the expression that a variable's name is declared with.
func (s Syntax) InitialValue() Syntax { return s.found(syntax.InitialValue(s.Cursor)) }

// Loops returns the loops of its own function that repeat the node, innermost
// first.
func (s Syntax) Loops() []Syntax {
	var loops []Syntax
	for _, c := range syntax.LoopsAround(s.Cursor) {
		loops = append(loops, s.With(c))
	}
	return loops
}

// Syntax returns the function's declaration.
func (fn *Func) Syntax() Syntax { return Syntax{fn.File, fn.Cursor} }

// SyntaxAt returns the innermost node of the package that starts at or lies
// around pos.
func (pkg *Package) SyntaxAt(pos token.Pos) Syntax {
	for _, f := range pkg.files {
		if f.AST.FileStart <= pos && pos < f.AST.FileEnd {
			if c, ok := f.findByPos(pos, pos+1); ok {
				return Syntax{f.checked(), c}
			}
		}
	}
	return Syntax{}
}
