package facts

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/syntax"
)

// ReachesPastLength returns code that is seen to use the capacity of the slice at
// c, other than to append to it, or nil.
func (p Package) ReachesPastLength(c syntax.Cursor) ast.Node {
	f := p.AliasingOf(c)
	if f.Extended == nil || f.Extended == f.Leaked || p.GrownBy(f.Extended) != nil {
		return nil
	}
	slice, ok := f.Extended.(*ast.SliceExpr)
	if !ok {
		return f.Extended
	}
	length, high := "len("+p.Text(slice.X)+")", p.Text(slice.High)
	if v := p.Local(slice.X); v != nil && p.withinLength(slice, v) ||
		p.Callee(slice.High) == "min" && slices.ContainsFunc(slice.High.(*ast.CallExpr).Args, func(e ast.Expr) bool { return p.Text(e) == length }) {
		return nil
	}
	if stmt, _ := syntax.StatementOf(p.CursorOf(slice)); stmt.Parent().ParentEdgeKind() == edge.IfStmt_Body {
		if test, ok := stmt.Parent().Parent().Node().(*ast.IfStmt).Cond.(*ast.BinaryExpr); ok {
			x, y := p.Text(test.X), p.Text(test.Y)
			if x == length && y == high && (test.Op == token.GTR || test.Op == token.GEQ) || x == high && y == length && (test.Op == token.LSS || test.Op == token.LEQ) {
				return nil
			}
		}
	}
	return slice
}

// GrownBy returns the slice that a call appends to, or nil.
func (p Package) GrownBy(e ast.Node) ast.Expr {
	call, ok := e.(*ast.CallExpr)
	if !ok || len(call.Args) == 0 {
		return nil
	}
	if known, _ := p.ContractOf(call); p.Callee(call) == "append" || slices.Contains(known.Writes, 0) && slices.Contains(known.Shares, 0) {
		return call.Args[0]
	}
	return nil
}

// CapacityUse returns code that could tell if the slice v had another capacity,
// or nil. There is none if v only grows by "v = append(v, ...)", shrinks within
// its length, and never shares its array with another variable.
func (p Package) CapacityUse(v *types.Var) ast.Node {
	if f := p.AliasingOf(p.Definition(v)); f.Extended == nil && f.Escapes() == nil {
		return nil
	}
	for _, use := range p.Uses(v) {
		if p.Captured(use, v) {
			return use.Node()
		}
		value := syntax.Outer(use)
		for value.ParentEdgeKind() == edge.SliceExpr_X && p.withinLength(value.Parent().Node().(*ast.SliceExpr), v) {
			value = syntax.Outer(value.Parent())
		}
		grown := value
		for p.GrownBy(grown.Parent().Node()) == grown.Node() {
			grown = syntax.Outer(grown.Parent())
		}
		if lhs, ok := syntax.AssignedTo(grown); ok && p.Local(lhs) == v && len(grown.Parent().Node().(*ast.AssignStmt).Lhs) == 1 {
			continue
		}
		if loop, ok := value.Parent().Node().(*ast.RangeStmt); ok && p.AssignedIn(v, loop.Pos(), loop.End()) {
			return loop.X
		}
		if p.AccessAt(use) == Assigned {
			continue
		}
		f := p.AliasingAt(value, v, true)
		if f.Extended != nil || f.Escapes() != nil || len(f.Aliases) > 0 {
			return value.Parent().Node()
		}
	}
	return nil
}

// withinLength reports whether a slice expression on v never reaches past its length.
func (p Package) withinLength(slice *ast.SliceExpr, v *types.Var) bool {
	if slice.High == nil || slice.Max != nil || p.Local(slice.X) != v {
		return slice.High == nil
	}
	high := ast.Unparen(slice.High)
	if n, ok := p.ConstInt(high); ok {
		return n == 0
	}
	if less, ok := high.(*ast.BinaryExpr); ok && less.Op == token.SUB && p.NonNegative(less.Y) {
		high = less.X
	}
	if n := p.Local(high); n != nil && p.OnlyValue(n) != nil {
		def, ok := p.DeclaringStatement(n)
		if !ok || !p.SameAt(p.OnlyValue(n), def, p.CursorOf(slice)) {
			return false
		}
		high = p.OnlyValue(n)
	}
	return p.Callee(high) == "len" && p.Local(high.(*ast.CallExpr).Args[0]) == v
}

// StartsEmpty reports whether a slice's initializer is absent, nil or []T{}.
func (p Package) StartsEmpty(init ast.Expr) bool {
	if init == nil {
		return true
	}
	if operand, ok := p.Conversion(init); ok {
		init = operand
	}
	literal, ok := init.(*ast.CompositeLit)
	return ok && len(literal.Elts) == 0 || p.Info.Types[init].IsNil()
}

// ShowsCapacity reports whether the capacity of the slice at c can matter.
func (p Package) ShowsCapacity(c syntax.Cursor) bool {
	if slice, ok := c.Parent().Node().(*ast.SliceExpr); ok && slice.Slice3 || p.Callee(c.Parent().Node()) == "slices.Clip" {
		return false
	}
	f := p.AliasingOf(c)
	return f.Escapes() != nil || f.Extended != nil
}

// OwnsArray reports whether the slice v only ever refers to arrays that were
// made for it.
func (p Package) OwnsArray(v *types.Var) bool {
	fresh := func(e ast.Expr) bool {
		for p.GrownBy(e) != nil {
			e = p.GrownBy(e)
		}
		operand, converts := p.Conversion(e)
		return p.StartsEmpty(e) || p.Local(syntax.Sliced(e)) == v || p.Callee(e) == "make" || syntax.Is[*ast.CompositeLit](e) || converts && syntax.IsBasic(p.Under(operand), types.IsString)
	}
	if init := p.Initializer(v); init == nil && !p.StartsFresh(v) || init != nil && !fresh(init) || v.Kind() != types.LocalVar {
		return false
	}
	for _, use := range p.Uses(v) {
		if p.AccessAt(use) == Loaded {
			continue
		}
		assign, ok := use.Parent().Node().(*ast.AssignStmt)
		if !ok || len(assign.Lhs) != 1 || !fresh(assign.Rhs[0]) {
			return false
		}
	}
	return true
}
