package facts

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
)

// Unshared reports whether v is a local slice, map, builder or buffer whose
// memory only v leads to, until the function returns.
func (p Package) Unshared(v *types.Var) bool {
	if v == nil || v.Kind() != types.LocalVar {
		return false
	}
	return p.summaries.unshared.get(v, func() bool {
		if stdlib.IsTextBuffer(syntax.Pointee(v.Type())) {
			return p.unsharedBuffer(v)
		}
		if t := v.Type().Underlying(); !syntax.Is[*types.Slice](t) && !syntax.Is[*types.Map](t) || !p.StartsFresh(v) {
			return false
		}
		for _, use := range p.Uses(v) {
			if use.ParentEdgeKind() == edge.AssignStmt_Lhs && p.SelfAppend(use.Parent().Node()) == nil || use.ParentEdgeKind() == edge.RangeStmt_Value || use.ParentEdgeKind() == edge.RangeStmt_Key {
				return false
			}
		}
		f := p.AliasingOf(p.Definition(v))
		return f.Leaked == nil && len(f.Aliases) == 1
	})
}

// StartsFresh reports whether a local variable is declared with the zero
// value, or with a slice or map made on the spot.
func (p Package) StartsFresh(v *types.Var) bool {
	if init := p.Initializer(v); init != nil {
		return syntax.Is[*ast.CompositeLit](init) || p.Callee(init) == "make"
	}
	spec, ok := p.Definition(v).Parent().Node().(*ast.ValueSpec)
	return ok && spec.Values == nil
}

// IsNewBuffer reports whether v is declared as a builder or buffer of its own,
// with nothing in it.
func (p Package) IsNewBuffer(v *types.Var) bool {
	init := p.Initializer(v)
	if init == nil {
		return stdlib.IsTextBuffer(v.Type()) && p.StartsFresh(v)
	}
	if address, ok := init.(*ast.UnaryExpr); ok && address.Op == token.AND {
		init = address.X
	}
	if p.Callee(init) == "new" {
		return p.Info.Types[init.(*ast.CallExpr).Args[0]].IsType()
	}
	if p.Callee(init) == "bytes.NewBuffer" {
		return p.Info.Types[init.(*ast.CallExpr).Args[0]].IsNil()
	}
	lit, ok := init.(*ast.CompositeLit)
	return ok && len(lit.Elts) == 0
}

func (p Package) unsharedBuffer(v *types.Var) bool {
	return p.IsNewBuffer(v) && !slices.ContainsFunc(p.Uses(v), func(use syntax.Cursor) bool {
		method, call := p.BufferCall(use)
		if method == "Bytes" || method == "Next" || method == "AvailableBuffer" {
			// A view of the buffer is harmless once the writing is over.
			return !p.afterLastMention(call, v)
		}
		return method == "" || method == "WriteTo" || method == "ReadFrom" || p.Captured(use, v)
	})
}

// afterLastMention reports whether c is in a return statement, or else no
// write to v can follow it.
func (p Package) afterLastMention(c syntax.Cursor, v *types.Var) bool {
	if stmt, ok := syntax.StatementOf(c); ok && syntax.Is[*ast.ReturnStmt](stmt.Node()) {
		return true
	}
	for _, loop := range syntax.LoopsAround(c) {
		if !syntax.Within(v.Pos(), syntax.LoopBody(loop).Node()) {
			return false
		}
	}
	return !syntax.HasGoto(syntax.FuncOf(c)) && !slices.ContainsFunc(p.Uses(v), func(use syntax.Cursor) bool {
		method, _ := p.BufferCall(use)
		return use.Node().Pos() > c.Node().End() && method != "Len" && method != "String" && method != "Bytes"
	})
}

// BufferCall returns the method that is called on a mention of a builder or
// buffer, and the call. Being the target of fmt.Fprint and its like is "Write".
func (p Package) BufferCall(use syntax.Cursor) (method string, call syntax.Cursor) {
	c := syntax.Outer(use)
	if address, ok := c.Parent().Node().(*ast.UnaryExpr); ok && address.Op == token.AND {
		c = syntax.Outer(c.Parent())
	}
	switch kind, i := c.ParentEdge(); {
	case kind == edge.SelectorExpr_X && c.Parent().ParentEdgeKind() == edge.CallExpr_Fun:
		method, call = c.Parent().Node().(*ast.SelectorExpr).Sel.Name, c.Parent().Parent()
	case kind == edge.CallExpr_Args && i == 0:
		if name := p.Callee(c.Parent().Node()); strings.HasPrefix(name, "fmt.Fprint") || name == "io.WriteString" {
			method, call = "Write", c.Parent()
		}
	}
	if method != "" && syntax.RunsLater(call) {
		return "", call
	}
	return method, call
}

// SelfAppend returns the call in a statement of the form x = append(x, ...).
func (p Package) SelfAppend(n ast.Node) *ast.CallExpr {
	assign, ok := n.(*ast.AssignStmt)
	if !ok || assign.Tok != token.ASSIGN || len(assign.Lhs) != 1 || p.Callee(assign.Rhs[0]) != "append" {
		return nil
	}
	if call := assign.Rhs[0].(*ast.CallExpr); p.SamePath(assign.Lhs[0], call.Args[0]) {
		return call
	}
	return nil
}

// SamePath reports whether a and b are one variable, with the same fields selected.
func (p Package) SamePath(a, b ast.Expr) bool {
	x, ok := ast.Unparen(a).(*ast.SelectorExpr)
	if !ok {
		return p.Variable(a) != nil && p.Variable(a) == p.Variable(b)
	}
	y, ok := ast.Unparen(b).(*ast.SelectorExpr)
	return ok && x.Sel.Name == y.Sel.Name && p.SamePath(x.X, y.X)
}

// OuterEffect is OwnEffect without what is done to unshared variables.
func (p Package) OuterEffect(c syntax.Cursor) Effect {
	does := p.OwnEffect(c)
	var subject ast.Expr
	switch n := c.Node().(type) {
	case *ast.Ident:
		subject = n
	case *ast.IndexExpr:
		subject = n.X
	case *ast.RangeStmt:
		subject = n.X
	case *ast.SelectorExpr:
		if p.Unshared(p.Local(n.X)) {
			return 0
		}
	case *ast.CallExpr:
		return p.outerCallEffect(n, does)
	}
	if subject != nil && p.Unshared(p.Local(subject)) {
		return does & Panics
	}
	return does
}

func (p Package) outerCallEffect(call *ast.CallExpr, does Effect) Effect {
	switch name := p.Callee(call); {
	case name == "append" || name == "copy" || name == "delete":
		if p.Unshared(p.Local(call.Args[0])) {
			does &^= Stores
		}
		if name == "append" && call.Ellipsis == token.NoPos && does&Stores == 0 {
			return 0
		}
	case strings.HasPrefix(name, "(*strings.Builder).") || strings.HasPrefix(name, "(*bytes.Buffer)."):
		if sel, ok := call.Fun.(*ast.SelectorExpr); ok && p.Unshared(p.Local(sel.X)) {
			switch sel.Sel.Name {
			case "WriteString", "WriteByte", "WriteRune", "Reset", "Len", "String":
				return 0
			case "Write":
				return Reads
			case "Grow":
				return Panics
			}
		}
	}
	return does
}

// BodyEffect returns the effect of calling a function of the user's, from its source.
func (p Package) BodyEffect(obj *types.Func) Effect {
	if obj == nil || obj.Pkg() == nil || p.depth == maxCallDepth {
		return anyEffect
	}
	if listed := p.Program.Listed(obj.Pkg().Path()); listed == nil || !listed.InMainModule() {
		return anyEffect
	}
	return p.summaries.effects.get(obj, func() Effect {
		fn := p.Program.Declaration(obj)
		if fn == nil || fn.Decl.Body == nil || fn.File.Pkg.Err != nil || Constrained(fn.File) {
			return anyEffect
		}
		callee := p
		if fn.File.Pkg != p.Pkg {
			callee = Of(p.Program, fn.File.Pkg)
		}
		callee.depth = p.depth + 1
		does := callee.EffectsBy(fn.Decl.Body, callee.OuterEffect)
		for c := range fn.Cursor.Preorder((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil), (*ast.BranchStmt)(nil)) {
			switch loop, ok := c.Node().(*ast.RangeStmt); {
			case !ok || syntax.IsBasic(callee.Under(loop.X), types.IsInteger):
				does |= Panics // for some arguments it may never end, which is as bad
			case syntax.Is[*types.Map](callee.Under(loop.X)):
				does |= Acts // the order is random, so two calls may differ
			}
		}
		return does
	})
}
