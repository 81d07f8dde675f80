package conversion

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

// A sinking moves "v := T(operand)" down to the code that needs the copy. That
// is safe because nothing in between may write the bytes, or wait for code that does.
// Every use that could keep or change the text still gets a copy, made at most once.
type sinking struct {
	*rewrite.Change
	v       *types.Var
	def     syntax.Cursor
	operand ast.Expr
	kind    facts.TextKind
	raw     string // the operand, or the variable that now holds it
	// free holds the edits for the uses that need no copy, and costly the others.
	free   map[syntax.Cursor]func()
	costly []syntax.Cursor
	// lazy is set once a path that does not fail is known to do without the copy.
	lazy bool
}

func sinkConversion(c *rewrite.Change) error {
	operand, kind := c.TextConversion(c.At.Node())
	if kind == facts.NotText {
		return rewrite.ErrNoMatch
	}
	// The twin of a function that trims gives a part of the same bytes.
	value, spell := c.At, func() string { return c.Text(operand) }
	if call, ok := c.At.Parent().Node().(*ast.CallExpr); ok && kind == facts.StringText && strings.HasPrefix(c.Callee(call), "strings.Trim") && call.Args[0] == c.At.Node() {
		if spell, ok = twinCall(c, call, c.At.Node(), c.Text(operand)); !ok {
			return rewrite.ErrNoMatch
		}
		value = c.At.Parent()
	}
	v, def, ok := c.SoleDeclaration(value)
	if !ok || !syntax.InBlock(def) || syntax.HasGoto(syntax.FuncOf(def)) {
		return rewrite.ErrNoMatch
	}
	s := &sinking{Change: c, v: v, def: def, operand: operand, kind: kind, raw: c.Text(operand), free: map[syntax.Cursor]func(){}}
	uses := c.Uses(v)
	if value == c.At && syntax.Is[*ast.Ident](operand) && !slices.ContainsFunc(uses, func(use syntax.Cursor) bool { return !c.SameAt(operand, def, use) }) {
		first, _ := def.NextSibling()
		for !first.Contains(uses[0]) {
			first, _ = first.NextSibling()
		}
		c.MergeInto(def.Node(), first)
	} else {
		s.raw = c.Fresh("raw", rewrite.Camel("raw", v.Name()))
		c.Replace(def.Node(), s.raw+" := "+spell())
	}
	for _, use := range uses {
		apply, _ := withoutCopy(c, syntax.Outer(use), operand, s.raw, kind)
		if apply == nil || c.Captured(use, v) || s.changedBefore(use) != nil {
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
		return rewrite.ErrNoMatch
	}
	for _, use := range uses {
		if apply := s.free[use]; apply != nil {
			apply()
		}
	}
	c.Describef("convert %s only where a copy is needed", c.Brief(operand))
	return nil
}

// changedBefore returns code that may change the operand's bytes before at.
func (s *sinking) changedBefore(at syntax.Cursor) ast.Node {
	if s.kind != facts.StringText {
		return nil
	}
	return s.WriterIn(types.Typ[types.Byte], s.Between(s.def, at)...)
}

// place converts, within the statements of a block from index i on, as late as it can.
func (s *sinking) place(block syntax.Cursor, i int) error {
	for _, stmt := range syntax.StatementsOf(block.Node())[i:] {
		at := s.CursorOf(stmt)
		if !slices.ContainsFunc(s.costly, func(use syntax.Cursor) bool { return syntax.Within(use.Node().Pos(), stmt) }) {
			s.lazy = s.lazy || slices.ContainsFunc(syntax.ExitsOf(at), func(exit syntax.Cursor) bool {
				return syntax.Is[*ast.ReturnStmt](exit.Node()) && !s.Fails(exit.Node()) || syntax.JumpsPast(exit, at)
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
func (s *sinking) armsOf(stmt syntax.Cursor) ([]syntax.Cursor, bool) {
	var arms []syntax.Cursor
	for _, use := range s.costly {
		if !syntax.Within(use.Node().Pos(), stmt.Node()) {
			continue
		}
		around := syntax.BranchesAround(use, stmt.Node().Pos())
		if len(around) == 0 {
			return nil, false
		}
		arm := around[len(around)-1]
		if syntax.Repeats(arm, s.v.Pos()) || !s.DeadAfter(s.v, arm) || s.Info.Scopes[arm.Node()].Lookup(s.v.Name()) != nil {
			return nil, false
		}
		if !slices.Contains(arms, arm) {
			arms = append(arms, arm)
		}
	}
	return arms, true
}

// convertBefore makes the copy that the rest of a statement's block uses.
func (s *sinking) convertBefore(stmt syntax.Cursor) error {
	var served []syntax.Cursor
	for _, use := range s.Uses(s.v) {
		if pos := use.Node().Pos(); stmt.Node().Pos() <= pos && pos < stmt.Parent().Node().End() {
			served = append(served, use)
			delete(s.free, use)
		}
	}
	if n := s.changedBefore(stmt); n != nil {
		return rewrite.Declinef("%s may change %s before the copy is needed", s.Brief(n), s.Brief(s.operand))
	}
	copied := s.TypeText(s.v.Type(), served[0].Node().Pos()) + "(" + s.raw + ")"
	if use := served[0]; len(served) == 1 && s.AccessAt(use) == facts.Loaded && !syntax.Repeats(use, s.v.Pos()) && s.changedBefore(use) == nil {
		s.Replace(use.Node(), copied)
		return nil
	}
	if s.raw == s.Text(s.operand) && !s.SameAt(s.operand, s.def, stmt) {
		return rewrite.Declinef("%s has another meaning where the copy is needed", s.raw)
	}
	s.InsertBefore(stmt, s.v.Name()+" := "+copied)
	return nil
}
