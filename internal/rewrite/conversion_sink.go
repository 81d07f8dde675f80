package rewrite

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// A sinking moves "v := T(operand)" down to the code that needs the copy. That
// is safe because nothing in between may write the bytes, or wait for code that does.
// Every use that could keep or change the text still gets a copy, made at most once.
type sinking struct {
	*change
	v       *types.Var
	def     cursor
	operand ast.Expr
	kind    textKind
	raw     string // the operand, or the variable that now holds it
	// free holds the edits for the uses that need no copy, and costly the others.
	free   map[cursor]func()
	costly []cursor
	// lazy is set once a path that does not fail is known to do without the copy.
	lazy bool
}

func sinkConversion(c *change) error {
	operand, kind := c.textConversion(c.at.Node())
	if kind == notText {
		return ErrNoMatch
	}
	// The twin of a function that trims gives a part of the same bytes.
	value, spell := c.at, func() string { return c.text(operand) }
	if call, ok := c.at.Parent().Node().(*ast.CallExpr); ok && kind == stringText && strings.HasPrefix(c.callee(call), "strings.Trim") && call.Args[0] == c.at.Node() {
		if spell, ok = c.twinCall(call, c.at.Node(), c.text(operand)); !ok {
			return ErrNoMatch
		}
		value = c.at.Parent()
	}
	v, def, ok := c.soleDeclaration(value)
	if !ok || !inBlock(def) || hasGoto(funcOf(def)) {
		return ErrNoMatch
	}
	s := &sinking{change: c, v: v, def: def, operand: operand, kind: kind, raw: c.text(operand), free: map[cursor]func(){}}
	uses := c.uses(v)
	if value == c.at && is[*ast.Ident](operand) && !slices.ContainsFunc(uses, func(use cursor) bool { return !c.sameAt(operand, def, use) }) {
		first, _ := def.NextSibling()
		for !first.Contains(uses[0]) {
			first, _ = first.NextSibling()
		}
		c.mergeInto(def.Node(), first)
	} else {
		s.raw = c.fresh("raw", camel("raw", v.Name()))
		c.replace(def.Node(), s.raw+" := "+spell())
	}
	for _, use := range uses {
		apply, _ := c.withoutCopy(outer(use), operand, s.raw, kind)
		if apply == nil || c.captured(use, v) || s.changedBefore(use) != nil {
			s.costly = append(s.costly, use)
		} else {
			s.free[use] = apply
		}
	}
	_, i := def.ParentEdge()
	if err := s.place(def.Parent(), i+1); err != nil {
		return err
	}
	if !s.lazy {
		return ErrNoMatch
	}
	for _, use := range uses {
		if apply := s.free[use]; apply != nil {
			apply()
		}
	}
	c.describef("convert %s only where a copy is needed", c.brief(operand))
	return nil
}

// changedBefore returns code that may change the operand's bytes before at.
func (s *sinking) changedBefore(at cursor) ast.Node {
	if s.kind != stringText {
		return nil
	}
	return s.writerIn(types.Typ[types.Byte], s.between(s.def, at)...)
}

// place converts, within the statements of a block from index i on, as late as it can.
func (s *sinking) place(block cursor, i int) error {
	for _, stmt := range statementsOf(block.Node())[i:] {
		at := s.cursorOf(stmt)
		if !slices.ContainsFunc(s.costly, func(use cursor) bool { return within(use.Node().Pos(), stmt) }) {
			s.lazy = s.lazy || slices.ContainsFunc(exitsOf(at), func(exit cursor) bool {
				return is[*ast.ReturnStmt](exit.Node()) && !s.fails(exit.Node()) || jumpsPast(exit, at)
			})
			continue
		}
		arms, ok := s.armsOf(at)
		if !ok {
			return s.convertBefore(at)
		}
		for _, arm := range arms {
			if err := s.place(arm, 0); err != nil {
				return err
			}
		}
		s.lazy = true
	}
	s.lazy = true
	return nil
}

// armsOf returns the branches of a statement that hold its costly uses, if each
// can have a copy of its own because no later code would share it.
func (s *sinking) armsOf(stmt cursor) ([]cursor, bool) {
	var arms []cursor
	for _, use := range s.costly {
		if !within(use.Node().Pos(), stmt.Node()) {
			continue
		}
		around := branchesAround(use, stmt.Node().Pos())
		if len(around) == 0 {
			return nil, false
		}
		arm := around[len(around)-1]
		if repeats(arm, s.v.Pos()) || !s.deadAfter(s.v, arm) || s.info.Scopes[arm.Node()].Lookup(s.v.Name()) != nil {
			return nil, false
		}
		if !slices.Contains(arms, arm) {
			arms = append(arms, arm)
		}
	}
	return arms, true
}

// convertBefore makes the copy that the rest of a statement's block uses.
func (s *sinking) convertBefore(stmt cursor) error {
	var served []cursor
	for _, use := range s.uses(s.v) {
		if pos := use.Node().Pos(); stmt.Node().Pos() <= pos && pos < stmt.Parent().Node().End() {
			served = append(served, use)
			delete(s.free, use)
		}
	}
	if n := s.changedBefore(stmt); n != nil {
		return declinef("%s may change %s before the copy is needed", s.brief(n), s.brief(s.operand))
	}
	copied := s.typeText(s.v.Type(), served[0].Node().Pos()) + "(" + s.raw + ")"
	if use := served[0]; len(served) == 1 && s.accessAt(use) == loaded && !repeats(use, s.v.Pos()) && s.changedBefore(use) == nil {
		s.replace(use.Node(), copied)
		return nil
	}
	if s.raw == s.text(s.operand) && !s.sameAt(s.operand, s.def, stmt) {
		return declinef("%s has another meaning where the copy is needed", s.raw)
	}
	s.insertBefore(stmt, s.v.Name()+" := "+copied)
	return nil
}
