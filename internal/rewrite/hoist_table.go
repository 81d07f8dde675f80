package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// hoistFilledTable handles a map or slice that the statements after its
// declaration fill from constants, and that is then only read. The filling
// depends on nothing else and touches nothing else, so hoistToPackage's argument holds.
func hoistFilledTable(c *change) error {
	v := c.tableVariable()
	if !c.private(v) || isTextBuffer(pointee(v.Type())) {
		return ErrNoMatch
	}
	decl, ok := c.declaringStatement(v)
	if !ok || !inBlock(decl) || c.fillEffects(decl, v)&^panics != 0 {
		return ErrNoMatch
	}
	last, does, filling := decl, c.fillEffects(decl, v), []ast.Node{decl.Node()}
	for next, ok := last.NextSibling(); ok && c.fillEffects(next, v)&^panics == 0 && c.changes(next, v); next, ok = last.NextSibling() {
		last, does, filling = next, does|c.fillEffects(next, v), append(filling, next.Node())
	}
	if last == decl || c.at.Node().Pos() > last.Node().End() {
		return ErrNoMatch
	}
	if err := c.smallEnoughToKeep(filling...); err != nil {
		return err
	}
	name := c.freshGlobal(c.globalWishes(v)...)
	for _, use := range c.uses(v) {
		if use.Node().Pos() < last.Node().End() {
			continue
		}
		f := c.deepFateOf(use)
		if c.accessAt(use) != loaded || f.escapes() != nil || f.written != nil || f.extended != nil {
			return declinef("%s may be changed or kept by %s", v.Name(), c.brief(use.Parent().Node()))
		}
		if does == 0 {
			c.replace(use.Node(), name)
		}
	}
	code := c.file.Between(decl.Node().Pos(), last.Node().End())
	c.describef("fill %s once, as the package-level %s", v.Name(), name)
	if does != 0 {
		c.replaceRange(decl.Node().Pos(), last.Node().End(), v.Name()+" := "+name+"()")
		c.declareOnce(name, v.Type(), code+"\nreturn "+v.Name())
		return nil
	}
	code += c.takeStatement(&ast.BadStmt{From: decl.Node().Pos(), To: last.Node().End()})
	c.declare("var " + name + " = func() " + c.globalType(v.Type()) + " {\n" + code + "\nreturn " + v.Name() + "\n}()")
	return nil
}

// tableVariable returns the variable that the site makes or adds to.
func (c *change) tableVariable() *types.Var {
	if index, ok := c.at.Node().(*ast.IndexExpr); ok {
		return c.local(index.X)
	}
	return c.siteVariable()
}

func (u unit) changes(stmt cursor, v *types.Var) bool {
	return slices.ContainsFunc(u.uses(v), func(use cursor) bool {
		return stmt.Contains(use) && (u.accessAt(use) == assigned || u.fateOf(use).written != nil)
	})
}

// fillEffects is 0 if a statement is quick and depends on nothing but constants
// and v. It is panics if the statement may also panic, or take long.
func (c *change) fillEffects(stmt cursor, v *types.Var) effect {
	if !c.standsAlone(stmt, v) {
		return acts
	}
	const mostTrips = 1 << 12
	return c.effectsBy(stmt.Node(), func(at cursor) effect {
		switch n := at.Node().(type) {
		case *ast.ReturnStmt, *ast.BranchStmt, *ast.LabeledStmt:
			return acts
		case *ast.ForStmt:
			return panics
		case *ast.RangeStmt:
			if is[*types.Map](c.under(n.X)) {
				return acts // its order differs from run to run
			}
			if trips, ok := c.constInt(n.X); isBasic(c.under(n.X), types.IsInteger) && (!ok || trips > mostTrips) {
				return panics
			}
		case *ast.IndexExpr:
			if m, ok := c.under(n.X).(*types.Map); ok && c.local(n.X) == v && c.initializer(v) != nil && safelyComparable(m.Key()) {
				return 0
			}
		case *ast.CallExpr:
			if _, known := c.contractOf(n); !known && c.calleeObject(n) != types.Universe.Lookup(c.callee(n)) && !c.info.Types[n.Fun].IsType() {
				return acts
			}
		case *ast.Ident:
			if obj := c.info.Defs[n]; obj != nil && obj != v && obj.Parent() == v.Parent() {
				return acts // it would stay in scope
			}
			if obj, ok := c.info.Uses[n].(*types.Var); ok && obj != v && !obj.IsField() && (isGlobal(obj) || !within(obj.Pos(), stmt.Node())) {
				return acts
			}
		}
		return c.outerEffect(at)
	}) &^ reads
}

// standsAlone reports whether a statement would mean the same at package level,
// after the declaration of v, if there is one.
func (c *change) standsAlone(stmt cursor, v *types.Var) bool {
	for n := range ast.Preorder(stmt.Node()) {
		if is[*ast.FuncLit](n) && v != nil {
			return false
		}
		if id, ok := n.(*ast.Ident); ok {
			obj := c.info.Uses[id]
			if obj != nil && obj != v && obj.Pos() != token.NoPos && obj.Pkg() == c.pkg.Types && within(obj.Pos(), c.fn.Decl) && !within(obj.Pos(), stmt.Node()) {
				return false
			}
		}
	}
	return true
}
