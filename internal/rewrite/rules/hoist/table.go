package hoist

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

// hoistFilledTable handles a map or slice that the statements after its
// declaration fill from constants, and that is then only read. The filling
// depends on nothing else and touches nothing else, so hoistToPackage's argument holds.
func hoistFilledTable(c *rewrite.Change) error {
	v := c.SiteVariable()
	if index, ok := c.At.Node().(*ast.IndexExpr); ok {
		v = c.Local(index.X) // the site adds to it
	}
	if !c.Unshared(v) || stdlib.IsTextBuffer(syntax.Pointee(v.Type())) {
		return rewrite.ErrNoMatch
	}
	decl, ok := c.DeclaringStatement(v)
	if !ok || !syntax.InBlock(decl) || fillEffects(c, decl, v)&^facts.Panics != 0 {
		return rewrite.ErrNoMatch
	}
	last, does, filling := decl, fillEffects(c, decl, v), []ast.Node{decl.Node()}
	for next, ok := last.NextSibling(); ok && fillEffects(c, next, v)&^facts.Panics == 0 && c.Changes(next, v); next, ok = last.NextSibling() {
		last, does, filling = next, does|fillEffects(c, next, v), append(filling, next.Node())
	}
	if last == decl || c.At.Node().Pos() > last.Node().End() {
		return rewrite.ErrNoMatch
	}
	if err := smallEnoughToKeep(c, filling...); err != nil {
		return err
	}
	name := c.FreshGlobal(globalWishes(c, v)...)
	for _, use := range c.Uses(v) {
		if use.Node().Pos() < last.Node().End() {
			continue
		}
		f := c.DeepAliasingOf(use)
		if c.AccessAt(use) != facts.Loaded || f.Escapes() != nil || f.Written != nil || f.Extended != nil {
			return rewrite.Declinef("%s may be changed or kept by %s", v.Name(), c.Brief(use.Parent().Node()))
		}
		if does == 0 {
			c.Replace(use.Node(), name)
		}
	}
	code := c.File.Between(decl.Node().Pos(), last.Node().End())
	c.Describef("fill %s once, as the package-level %s", v.Name(), name)
	if does != 0 {
		c.ReplaceRange(decl.Node().Pos(), last.Node().End(), v.Name()+" := "+name+"()")
		declareOnce(c, name, v.Type(), code+"\nreturn "+v.Name())
		return nil
	}
	code += c.TakeStatement(&ast.BadStmt{From: decl.Node().Pos(), To: last.Node().End()})
	c.Declare("var " + name + " = func() " + c.GlobalType(v.Type()) + " {\n" + code + "\nreturn " + v.Name() + "\n}()")
	return nil
}

// fillEffects is 0 if a statement is quick and depends on nothing but constants
// and v. It is panics if the statement may also panic, or take long.
func fillEffects(c *rewrite.Change, stmt syntax.Cursor, v *types.Var) facts.Effect {
	if !standsAlone(c, stmt, v) {
		return facts.Acts
	}
	const mostTrips = 1 << 12
	return c.EffectsBy(stmt.Node(), func(at syntax.Cursor) facts.Effect {
		switch n := at.Node().(type) {
		case *ast.ReturnStmt, *ast.BranchStmt, *ast.LabeledStmt:
			return facts.Acts
		case *ast.ForStmt:
			return facts.Panics
		case *ast.RangeStmt:
			if syntax.Is[*types.Map](c.Under(n.X)) {
				return facts.Acts // its order differs from run to run
			}
			if trips, ok := c.ConstInt(n.X); syntax.IsBasic(c.Under(n.X), types.IsInteger) && (!ok || trips > mostTrips) {
				return facts.Panics
			}
		case *ast.IndexExpr:
			if m, ok := c.Under(n.X).(*types.Map); ok && c.Local(n.X) == v && c.Initializer(v) != nil && facts.SafelyComparable(m.Key()) {
				return 0
			}
		case *ast.CallExpr:
			if _, known := c.ContractOf(n); !known && c.CalleeObject(n) != types.Universe.Lookup(c.Callee(n)) && !c.Info.Types[n.Fun].IsType() {
				return facts.Acts
			}
		case *ast.Ident:
			if obj := c.Info.Defs[n]; obj != nil && obj != v && obj.Parent() == v.Parent() {
				return facts.Acts // it would stay in scope
			}
			if obj, ok := c.Info.Uses[n].(*types.Var); ok && obj != v && !obj.IsField() && (syntax.IsGlobal(obj) || !syntax.Within(obj.Pos(), stmt.Node())) {
				return facts.Acts
			}
		}
		return c.OuterEffect(at)
	}) &^ facts.Reads
}

// standsAlone reports whether a statement would mean the same at package level,
// after the declaration of v, if there is one.
func standsAlone(c *rewrite.Change, stmt syntax.Cursor, v *types.Var) bool {
	for n := range ast.Preorder(stmt.Node()) {
		if syntax.Is[*ast.FuncLit](n) && v != nil {
			return false
		}
		if id, ok := n.(*ast.Ident); ok {
			obj := c.Info.Uses[id]
			if obj != nil && obj != v && obj.Pos() != token.NoPos && obj.Pkg() == c.Pkg.Types && syntax.Within(obj.Pos(), c.Func.Decl) && !syntax.Within(obj.Pos(), stmt.Node()) {
				return false
			}
		}
	}
	return true
}
