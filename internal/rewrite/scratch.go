package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/result"
)

// siteVariable returns the local variable that the site is, or is assigned to.
func (t target) siteVariable() *types.Var {
	if id, ok := t.at.Node().(*ast.Ident); ok {
		return t.local(id)
	}
	if lhs, ok := assignedTo(t.at); ok {
		return t.local(lhs)
	}
	return nil
}

// hints returns the expressions of this package that the explanation blames.
// They say where to look, and never that a change is safe.
func (t target) hints() []cursor {
	var found []cursor
	for _, way := range t.ways() {
		if at, ok := t.find(way.Because); ok && at != t.at && t.fileOf(at.Node().Pos()).FuncAround(at) != nil {
			found = append(found, at)
		}
	}
	return found
}

// suspects returns the site's variable, and those that the hints are about.
func (t target) suspects() []*types.Var {
	var found []*types.Var
	add := func(v *types.Var) {
		if v != nil && !slices.Contains(found, v) {
			found = append(found, v)
		}
	}
	add(t.siteVariable())
	for _, hint := range t.hints() {
		if e, ok := hint.Node().(ast.Expr); ok {
			add(t.local(sliced(e)))
		}
	}
	return found
}

// sliced returns the x of x[i:j] or &x.
func sliced(e ast.Expr) ast.Expr {
	switch e := ast.Unparen(e).(type) {
	case *ast.SliceExpr:
		return sliced(e.X)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return sliced(e.X)
		}
	}
	return e
}

// widened is the inverse of sliced: it returns the x[i:j] or &x around an x.
func widened(c cursor) cursor {
	for c = outer(c); role(c) == edge.SliceExpr_X || role(c) == edge.UnaryExpr_X && c.Parent().Node().(*ast.UnaryExpr).Op == token.AND; {
		c = outer(c.Parent())
	}
	return c
}

// plainlyLeaves reports whether the value at c is returned or stored where all
// can see it. It only spares hopeless changes; safety needs fateOf.
func (u unit) plainlyLeaves(c cursor) bool {
	c = widened(c)
	kind, i := c.ParentEdge()
	switch kind {
	case edge.ReturnStmt_Results, edge.SendStmt_Value:
		return true
	case edge.CallExpr_Args:
		return i > 0 && u.callee(c.Parent().Node()) == "append" && !c.Parent().Node().(*ast.CallExpr).Ellipsis.IsValid()
	case edge.AssignStmt_Rhs:
		lhs := c.Parent().Node().(*ast.AssignStmt).Lhs[i]
		if v := u.local(lhs); v != nil && v.Pos() == lhs.Pos() {
			return slices.ContainsFunc(u.uses(v), func(use cursor) bool { return len(branchesAround(use, v.Pos())) == 0 && u.plainlyLeaves(use) })
		}
		return u.local(lhs) == nil && u.text(lhs) != "_"
	}
	return false
}

// fateAt returns what one mention of v does with the memory that v stands for:
// what it refers to, if indirect, or else its own storage. Other mentions of v
// are not followed, and v is not among the holders.
func (u unit) fateAt(use cursor, v *types.Var, indirect bool) fate {
	t := &tracker{unit: u, fate: fate{holders: []*types.Var{v}}}
	switch how := u.accessAt(use); {
	case u.captured(use, v), indirect && how == addressed:
		t.lose(use.Node())
	case indirect && how == loaded:
		t.follow(use)
	case how == addressed:
		// Go up to the field or element whose address is taken.
		for use = outer(use); role(use) == edge.IndexExpr_X || u.selectsField(use); {
			use = outer(use.Parent())
		}
		t.element(use)
	}
	t.holders = t.holders[1:]
	return t.fate
}

func (u unit) selectsField(c cursor) bool {
	return role(c) == edge.SelectorExpr_X && u.info.Selections[c.Parent().Node().(*ast.SelectorExpr)].Kind() == types.FieldVal
}

// grownBy returns the slice that a call appends to, or nil.
func (u unit) grownBy(e ast.Node) ast.Expr {
	call, ok := e.(*ast.CallExpr)
	if !ok || len(call.Args) == 0 {
		return nil
	}
	if known, _ := u.contractOf(call); u.callee(call) == "append" || slices.Contains(known.writes, 0) && slices.Contains(known.shares, 0) {
		return call.Args[0]
	}
	return nil
}

// capacityUse returns code that could tell if the slice v had another capacity,
// or nil. There is none if v only grows by "v = append(v, ...)", shrinks within
// its length, and never shares its array with another variable.
func (u unit) capacityUse(v *types.Var) ast.Node {
	if f := u.fateOf(u.definition(v)); f.extended == nil && f.escapes() == nil {
		return nil
	}
	for _, use := range u.uses(v) {
		if u.captured(use, v) {
			return use.Node()
		}
		value := outer(use)
		for {
			if slice, ok := value.Parent().Node().(*ast.SliceExpr); ok && role(value) == edge.SliceExpr_X && u.withinLength(slice, v) {
				value = outer(value.Parent())
				continue
			}
			break
		}
		grown := value
		for u.grownBy(grown.Parent().Node()) == grown.Node() {
			grown = outer(grown.Parent())
		}
		if lhs, ok := assignedTo(grown); ok && u.local(lhs) == v && len(grown.Parent().Node().(*ast.AssignStmt).Lhs) == 1 {
			continue
		}
		if loop, ok := value.Parent().Node().(*ast.RangeStmt); ok && u.assignedIn(v, loop.Pos(), loop.End()) {
			return loop.X
		}
		if u.accessAt(use) == assigned {
			continue
		}
		f := u.fateAt(value, v, true)
		if f.extended != nil || f.escapes() != nil || len(f.holders) > 0 {
			return value.Parent().Node()
		}
	}
	return nil
}

// withinLength reports whether a slice expression on v never reaches past its length.
func (u unit) withinLength(slice *ast.SliceExpr, v *types.Var) bool {
	if slice.High == nil || slice.Max != nil || u.local(slice.X) != v {
		return slice.High == nil
	}
	high := ast.Unparen(slice.High)
	if n, ok := u.constInt(high); ok {
		return n == 0
	}
	if less, ok := high.(*ast.BinaryExpr); ok && less.Op == token.SUB && u.nonNegative(less.Y) {
		high = less.X
	}
	if n := u.local(high); n != nil && u.onlyValue(n) != nil {
		def, ok := u.declaringStatement(n)
		if !ok || !u.sameAt(u.onlyValue(n), def, u.cursorOf(slice)) {
			return false
		}
		high = u.onlyValue(n)
	}
	return u.callee(high) == "len" && u.local(high.(*ast.CallExpr).Args[0]) == v
}

// startsEmpty reports whether a slice's initializer is absent, nil or []T{}.
func (u unit) startsEmpty(init ast.Expr) bool {
	if init == nil {
		return true
	}
	if operand, ok := u.conversion(init); ok {
		init = operand
	}
	literal, ok := init.(*ast.CompositeLit)
	return ok && len(literal.Elts) == 0 || u.info.Types[init].IsNil()
}

// mustNotMove reports whether a t may stop working when it is copied.
func mustNotMove(t types.Type) bool {
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() != nil {
		path := named.Obj().Pkg().Path()
		if path == "sync" || path == "sync/atomic" || named.Obj().Name() == "noCopy" || isNamed(t, "strings.Builder") {
			return true
		}
	}
	switch under := t.Underlying().(type) {
	case *types.Array:
		return mustNotMove(under.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(under.Fields()), func(f *types.Var) bool { return mustNotMove(f.Type()) })
	}
	return is[*types.TypeParam](types.Unalias(t))
}

func (t target) ways() []result.Way { return append([]result.Way{t.site.Way}, t.site.OtherWays...) }
