package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/source"
)

// private reports whether v is a local slice, map, builder or buffer whose
// memory only v leads to, until the function returns.
func (u unit) private(v *types.Var) bool {
	if v == nil || v.Kind() != types.LocalVar {
		return false
	}
	return u.memo.private.get(v, func() bool {
		if isTextBuffer(pointee(v.Type())) {
			return u.privateBuffer(v)
		}
		if t := v.Type().Underlying(); !is[*types.Slice](t) && !is[*types.Map](t) || !u.startsFresh(v) {
			return false
		}
		for _, use := range u.uses(v) {
			if role(use) == edge.AssignStmt_Lhs && u.selfAppend(use.Parent().Node()) == nil || role(use) == edge.RangeStmt_Value || role(use) == edge.RangeStmt_Key {
				return false
			}
		}
		f := u.fateOf(u.definition(v))
		return f.kept == nil && len(f.holders) == 1
	})
}

func isTextBuffer(t types.Type) bool {
	return isNamed(t, "strings.Builder") || isNamed(t, "bytes.Buffer")
}

// startsFresh reports whether a local variable is declared with the zero
// value, or with a slice or map made on the spot.
func (u unit) startsFresh(v *types.Var) bool {
	if init := u.initializer(v); init != nil {
		return is[*ast.CompositeLit](init) || u.callee(init) == "make"
	}
	spec, ok := u.definition(v).Parent().Node().(*ast.ValueSpec)
	return ok && spec.Values == nil
}

// isNewBuffer reports whether v is declared as a builder or buffer of its own,
// with nothing in it.
func (u unit) isNewBuffer(v *types.Var) bool {
	init := u.initializer(v)
	if init == nil {
		return isTextBuffer(v.Type()) && u.startsFresh(v)
	}
	if address, ok := init.(*ast.UnaryExpr); ok && address.Op == token.AND {
		init = address.X
	}
	if u.callee(init) == "new" {
		return u.info.Types[init.(*ast.CallExpr).Args[0]].IsType()
	}
	if u.callee(init) == "bytes.NewBuffer" {
		return u.info.Types[init.(*ast.CallExpr).Args[0]].IsNil()
	}
	lit, ok := init.(*ast.CompositeLit)
	return ok && len(lit.Elts) == 0
}

func (u unit) privateBuffer(v *types.Var) bool {
	return u.isNewBuffer(v) && !slices.ContainsFunc(u.uses(v), func(use cursor) bool {
		method, call := u.bufferCall(use)
		if method == "Bytes" || method == "Next" || method == "AvailableBuffer" {
			// A view of the buffer is harmless once the writing is over.
			return !u.afterLastMention(call, v)
		}
		return method == "" || method == "WriteTo" || method == "ReadFrom" || u.captured(use, v)
	})
}

// afterLastMention reports whether c is in a return statement, or else no
// write to v can follow it.
func (u unit) afterLastMention(c cursor, v *types.Var) bool {
	if stmt, ok := statementOf(c); ok && is[*ast.ReturnStmt](stmt.Node()) {
		return true
	}
	for _, loop := range loopsAround(c) {
		if !within(v.Pos(), loopBody(loop).Node()) {
			return false
		}
	}
	return !hasGoto(funcOf(c)) && !slices.ContainsFunc(u.uses(v), func(use cursor) bool {
		method, _ := u.bufferCall(use)
		return use.Node().Pos() > c.Node().End() && method != "Len" && method != "String" && method != "Bytes"
	})
}

// bufferCall returns the method that is called on a mention of a builder or
// buffer, and the call. Being the target of fmt.Fprint and its like is "Write".
func (u unit) bufferCall(use cursor) (method string, call cursor) {
	c := outer(use)
	if address, ok := c.Parent().Node().(*ast.UnaryExpr); ok && address.Op == token.AND {
		c = outer(c.Parent())
	}
	switch kind, i := c.ParentEdge(); {
	case kind == edge.SelectorExpr_X && role(c.Parent()) == edge.CallExpr_Fun:
		method, call = c.Parent().Node().(*ast.SelectorExpr).Sel.Name, c.Parent().Parent()
	case kind == edge.CallExpr_Args && i == 0:
		if name := u.callee(c.Parent().Node()); strings.HasPrefix(name, "fmt.Fprint") || name == "io.WriteString" {
			method, call = "Write", c.Parent()
		}
	}
	if method != "" && runsLater(call) {
		return "", call
	}
	return method, call
}

// selfAppend returns the call in a statement of the form x = append(x, ...).
func (u unit) selfAppend(n ast.Node) *ast.CallExpr {
	assign, ok := n.(*ast.AssignStmt)
	if !ok || assign.Tok != token.ASSIGN || len(assign.Lhs) != 1 || u.callee(assign.Rhs[0]) != "append" {
		return nil
	}
	if call := assign.Rhs[0].(*ast.CallExpr); u.samePath(assign.Lhs[0], call.Args[0]) {
		return call
	}
	return nil
}

// samePath reports whether a and b are one variable, with the same fields selected.
func (u unit) samePath(a, b ast.Expr) bool {
	x, ok := ast.Unparen(a).(*ast.SelectorExpr)
	if !ok {
		return u.variable(a) != nil && u.variable(a) == u.variable(b)
	}
	y, ok := ast.Unparen(b).(*ast.SelectorExpr)
	return ok && x.Sel.Name == y.Sel.Name && u.samePath(x.X, y.X)
}

// outerEffects is effects without what is done to private variables.
func (u unit) outerEffects(n ast.Node) effect { return u.effectsBy(n, u.outerEffect) }

func (u unit) outerEffect(c cursor) effect {
	does := u.ownEffect(c)
	var subject ast.Expr
	switch n := c.Node().(type) {
	case *ast.Ident:
		subject = n
	case *ast.IndexExpr:
		subject = n.X
	case *ast.RangeStmt:
		subject = n.X
	case *ast.SelectorExpr:
		if u.private(u.local(n.X)) {
			return 0
		}
	case *ast.CallExpr:
		return u.outerCallEffect(n, does)
	}
	if subject != nil && u.private(u.local(subject)) {
		return does & panics
	}
	return does
}

func (u unit) outerCallEffect(call *ast.CallExpr, does effect) effect {
	switch name := u.callee(call); {
	case name == "append" || name == "copy" || name == "delete":
		if u.private(u.local(call.Args[0])) {
			does &^= stores
		}
		if name == "append" && call.Ellipsis == token.NoPos && does&stores == 0 {
			return 0
		}
	case strings.HasPrefix(name, "(*strings.Builder).") || strings.HasPrefix(name, "(*bytes.Buffer)."):
		if sel, ok := call.Fun.(*ast.SelectorExpr); ok && u.private(u.local(sel.X)) {
			switch sel.Sel.Name {
			case "WriteString", "WriteByte", "WriteRune", "Reset", "Len", "String":
				return 0
			case "Write":
				return reads
			case "Grow":
				return panics
			}
		}
	}
	return does
}

// bodyEffect returns the effect of calling a function of the user's, from its source.
func (u unit) bodyEffect(obj *types.Func) effect {
	if obj == nil || obj.Pkg() == nil || u.depth == maxCallDepth {
		return anyEffect
	}
	if listed := u.program.Listed(obj.Pkg().Path()); listed == nil || !listed.InMainModule() {
		return anyEffect
	}
	return u.memo.bodies.get(obj, func() effect {
		fn := u.program.Declaration(obj)
		if fn == nil || fn.Decl.Body == nil || fn.File.Pkg.Err != nil || constrained(fn.File) {
			return anyEffect
		}
		callee := u
		if fn.File.Pkg != u.pkg {
			callee = newUnit(u.program, fn.File.Pkg)
		}
		callee.depth = u.depth + 1
		does := callee.outerEffects(fn.Decl.Body)
		for c := range fn.Cursor.Preorder((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil), (*ast.BranchStmt)(nil)) {
			switch loop, ok := c.Node().(*ast.RangeStmt); {
			case !ok || isBasic(callee.under(loop.X), types.IsInteger):
				does |= panics // for some arguments it may never end, which is as bad
			case is[*types.Map](callee.under(loop.X)):
				does |= acts // the order is random, so two calls may differ
			}
		}
		return does
	})
}

// A memo holds the answers that are costly to find again.
type memo struct {
	private, volatile cache[*types.Var, bool]
	bodies            cache[*types.Func, effect]
	uses              cache[types.Object, []cursor]
	lengthVaries      cache[*types.Array, bool]
	servesRecursion   cache[*ast.FuncDecl, bool]
	callers           map[*ast.FuncDecl][]*source.Func
}

type cache[K comparable, V any] map[K]V

func (c *cache[K, V]) get(key K, find func() V) V {
	value, ok := (*c)[key]
	if !ok {
		value = find()
		if *c == nil {
			*c = cache[K, V]{}
		}
		(*c)[key] = value
	}
	return value
}
