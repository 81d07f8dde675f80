package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
)

// An effect is something that running code may do besides yielding a value.
type effect uint8

const (
	panics effect = 1 << iota
	// reads is a read of memory that other code can change: through a
	// pointer, slice or map, or of a volatile variable.
	reads
	// stores is a write to such memory.
	stores
	// acts is anything else: an unknown call, input, output, synchronisation.
	acts

	anyEffect = panics | reads | stores | acts
)

// pure reports whether evaluating e changes nothing. It may still panic.
func (u unit) pure(e ast.Node) bool { return u.effects(e)&(stores|acts) == 0 }

// harmless reports whether e is pure and cannot panic, so that it may be
// evaluated more often, or less.
func (u unit) harmless(e ast.Node) bool { return u.effects(e)&^reads == 0 }

// effects returns what an expression or statement may do. Assignments to plain
// local variables do not count, nor do the bodies of function literals.
func (u unit) effects(n ast.Node) effect { return u.effectsBy(n, u.ownEffect) }

func (u unit) effectsBy(n ast.Node, own func(cursor) effect) effect {
	var all effect
	u.cursorOf(n).Inspect(nil, func(c cursor) bool {
		if e, ok := c.Node().(ast.Expr); ok {
			if tv := u.info.Types[e]; tv.Value != nil || tv.IsType() || is[*ast.FuncLit](e) {
				return false
			}
		}
		all |= own(c)
		return all != anyEffect
	})
	return all
}

// ownEffect returns the effect of a node without that of its operands.
func (u unit) ownEffect(c cursor) effect {
	switch n := c.Node().(type) {
	case *ast.Ident:
		if v, ok := u.info.Uses[n].(*types.Var); ok && !v.IsField() {
			// A closure may run while its outer function goes on.
			if u.volatile(v) || !isGlobal(v) && u.captured(c, v) && !u.settled(v) {
				return u.touch(c)
			}
		}
	case *ast.StarExpr:
		return panics | u.touch(c)
	case *ast.SelectorExpr:
		sel := u.info.Selections[n]
		if sel != nil && (sel.Indirect() || types.IsInterface(sel.Recv())) {
			return panics | u.touch(c)
		}
	case *ast.IndexExpr:
		return u.indexEffect(c, n)
	case *ast.SliceExpr:
		if n.Low != nil || n.High != nil || is[*types.Pointer](u.under(n.X)) {
			return panics
		}
	case *ast.TypeAssertExpr:
		if n.Type != nil && !is[*types.Tuple](u.info.TypeOf(n)) {
			return panics
		}
	case *ast.UnaryExpr:
		if n.Op == token.ARROW {
			return anyEffect
		}
	case *ast.BinaryExpr:
		return u.operatorEffect(n.Op, n.X, n.Y)
	case *ast.AssignStmt:
		if token.ADD_ASSIGN <= n.Tok && n.Tok <= token.AND_NOT_ASSIGN {
			return u.operatorEffect(n.Tok-token.ADD_ASSIGN+token.ADD, n.Lhs[0], n.Rhs[0])
		}
	case *ast.CompositeLit:
		if m, ok := u.under(n).(*types.Map); ok && !safelyComparable(m.Key()) {
			return panics
		}
	case *ast.SwitchStmt:
		if n.Tag != nil && !safelyComparable(u.info.TypeOf(n.Tag)) {
			return panics
		}
	case *ast.CallExpr:
		return u.callEffect(n)
	case *ast.RangeStmt:
		switch u.under(n.X).(type) {
		case *types.Basic, *types.Array:
		case *types.Slice, *types.Map:
			return reads
		default:
			return anyEffect
		}
	case *ast.GoStmt, *ast.DeferStmt, *ast.SendStmt, *ast.SelectStmt:
		return anyEffect
	}
	return 0
}

// touch returns the effect of mentioning shared memory at c.
func (u unit) touch(c cursor) effect {
	if u.accessAt(c) == assigned {
		return reads | stores
	}
	return reads
}

func (u unit) indexEffect(c cursor, n *ast.IndexExpr) effect {
	switch t := u.under(n.X).(type) {
	case *types.Signature: // an instantiation
		return 0
	case *types.Map:
		if u.accessAt(c) == loaded && safelyComparable(t.Key()) {
			return reads
		}
	case *types.Array:
		if _, ok := u.constInt(n.Index); ok {
			return 0
		}
		return panics
	case *types.Basic:
		return panics
	}
	return panics | u.touch(c)
}

func (u unit) operatorEffect(op token.Token, x, y ast.Expr) effect {
	constant := u.info.Types[y].Value != nil
	switch op {
	case token.QUO, token.REM:
		if !constant && !isBasic(u.under(x), types.IsFloat|types.IsComplex) {
			return panics
		}
	case token.SHL, token.SHR:
		if !constant && !isBasic(u.under(y), types.IsUnsigned) {
			return panics
		}
	case token.EQL, token.NEQ:
		if !u.info.Types[x].IsNil() && !u.info.Types[y].IsNil() && !safelyComparable(u.info.TypeOf(x)) && !safelyComparable(u.info.TypeOf(y)) {
			return panics
		}
	}
	return 0
}

// safelyComparable reports whether == and hashing never panic on a t.
func safelyComparable(t types.Type) bool {
	return !holds(t, func(t types.Type) bool { return is[*types.Interface](t) })
}

// holds reports whether a value of type t directly contains one whose
// underlying type matches.
func holds(t types.Type, match func(types.Type) bool) bool {
	switch t := t.Underlying().(type) {
	case *types.Array:
		return holds(t.Elem(), match)
	case *types.Struct:
		for field := range t.Fields() {
			if holds(field.Type(), match) {
				return true
			}
		}
		return false
	case *types.Tuple:
		for v := range t.Variables() {
			if holds(v.Type(), match) {
				return true
			}
		}
		return false
	default:
		return match(t)
	}
}

// hasReferences reports whether a t can refer to memory that can be changed.
// Numbers, strings, and structs and arrays of them cannot.
func hasReferences(t types.Type) bool {
	return holds(t, func(t types.Type) bool {
		basic, ok := t.(*types.Basic)
		return !ok || basic.Kind() == types.UnsafePointer
	})
}

func (u unit) callEffect(call *ast.CallExpr) effect {
	if operand, ok := u.conversion(call); ok {
		switch from, to := u.under(operand), u.under(call); {
		case is[*types.TypeParam](types.Unalias(u.info.TypeOf(operand))):
			return panics | reads
		case !is[*types.Slice](from) || is[*types.Slice](to):
			return 0
		case isBasic(to, types.IsString):
			return reads
		}
		return panics | reads
	}
	switch name := u.callee(call); name {
	case "len", "cap":
		switch u.under(call.Args[0]).(type) {
		case *types.Basic, *types.Slice, *types.Array, *types.Pointer:
			return 0
		case *types.Map:
			return reads
		}
		return reads | acts
	case "min", "max", "new", "real", "imag", "complex":
		return 0
	case "make":
		for i, size := range call.Args[1:] {
			// A length may also exceed the capacity.
			if !u.nonNegative(size) || i == 1 && u.text(call.Args[1]) != "0" {
				return panics
			}
		}
		return 0
	case "append", "copy", "clear":
		return reads | stores
	case "delete":
		return panics | reads | stores
	case "panic":
		return panics
	default:
		return u.libraryEffect(name, call)
	}
}

// nonNegative reports whether e is a constant, a length, or a sum of a few of
// them: a size that make and Grow accept.
func (u unit) nonNegative(e ast.Expr) bool {
	if n, ok := u.constInt(e); ok {
		return n >= 0
	}
	e = ast.Unparen(e)
	if sum, ok := e.(*ast.BinaryExpr); ok {
		return sum.Op == token.ADD && u.nonNegative(sum.X) && u.nonNegative(sum.Y)
	}
	return u.callee(e) == "len" || u.callee(e) == "cap"
}

// invariant reports whether e would have the same value just before a
// statement, such as a loop, and at every point within it. It says nothing of
// whether e may panic, nor of the identity of what e allocates.
func (u unit) invariant(e ast.Expr, stmt ast.Node) bool {
	does := u.effects(e)
	if does&(stores|acts) != 0 || does&reads != 0 && u.outerEffects(stmt)&(stores|acts) != 0 {
		return false
	}
	for n := range ast.Preorder(e) {
		if is[*ast.FuncLit](n) {
			return false
		}
		if id, ok := n.(*ast.Ident); ok {
			if v := u.local(id); v != nil && (within(v.Pos(), stmt) || u.assignedIn(v, stmt.Pos(), stmt.End())) {
				return false
			}
			if does&reads != 0 && u.private(u.local(id)) && u.effects(stmt)&stores != 0 {
				return false
			}
		}
	}
	return u.visibleAt(e, stmt.Pos())
}
