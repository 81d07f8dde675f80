// Package lazy is a rule of unheap fix: make a value only on the path that uses it.
package lazy

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

var Rule = &rewrite.Rule{
	Name:  "lazy",
	Title: "Make a value only on the path that uses it",
	Manual: `A declaration moves below an early return, or into the one branch that needs it:

	name := prefix + "." + key       if v, ok := cache[key]; ok {
	if v, ok := cache[key]; ok {  →      return v
	    return v                     }
	}                                name := prefix + "." + key
	return load(name)                return load(name)

Its value must only compute, and be unable to panic. It is declined if its operands
may change on the way, and never moves into a loop or a closure.`,
	Forms:  []rewrite.Form{sink},
	Leaves: rewrite.LeavesToWorkload,
}

// sink is safe because the value has no effect, is the same at its new place, and is
// still made once before each use.
func sink(c *rewrite.Change) error {
	from, _ := syntax.StatementOf(c.At)
	v := declaredBy(c, from)
	if v == nil || len(c.Uses(v)) == 0 || syntax.HasGoto(syntax.FuncOf(from)) || syntax.FuncOf(from) != syntax.FuncOf(c.At) {
		return rewrite.ErrNoMatch
	}
	to := latestPlace(c, v, from)
	if !to.Valid() {
		return rewrite.ErrNoMatch
	}
	if init := c.Initializer(v); init != nil && !sameAt(c.Package, init, from, to) {
		return rewrite.Declinef("%s may fail, or differ by the time that it is used", c.Brief(init))
	}
	if !c.VisibleAt(from.Node(), to.Node().Pos()) || !c.OnlyMeaning(v, to.Parent()) {
		return rewrite.Declinef("a name has another meaning where %s is used", v.Name())
	}
	whole := syntax.Span{From: c.StartWithComment(from.Node()), To: from.Node().End()}
	c.Describef("make %s only where it is needed", v.Name())
	c.InsertBefore(to, c.Text(whole)+c.TakeStatement(whole))
	return nil
}

func declaredBy(c *rewrite.Change, stmt syntax.Cursor) *types.Var {
	for _, id := range syntax.Nodes[*ast.Ident](stmt) {
		v := c.Local(id)
		if v == nil || c.Info.Defs[id] == nil {
			return nil
		}
		if def, ok := c.DeclaringStatement(v); ok && def == stmt {
			return v
		}
		break
	}
	return nil
}

// latestPlace returns the last statement that comes before all uses, if some path now
// goes from the declaration without getting there.
func latestPlace(c *rewrite.Change, v *types.Var, from syntax.Cursor) (to syntax.Cursor) {
	uses := c.Uses(v)
	for stmt := range uses[0].Enclosing() {
		if !syntax.InBlock(stmt) || !stmt.Parent().Contains(uses[len(uses)-1]) || syntax.Repeats(stmt, v.Pos()) || syntax.Is[*ast.CaseClause](stmt.Node()) || syntax.Is[*ast.CommClause](stmt.Node()) {
			continue
		}
		if stmt.Parent() != from.Parent() {
			return stmt
		}
		for before, _ := stmt.PrevSibling(); before != from; before, _ = before.PrevSibling() {
			if len(syntax.ExitsOf(before)) > 0 {
				return stmt
			}
		}
		break
	}
	return to
}

// sameAt allows a read of shared memory, if nothing on the way stores or acts.
func sameAt(p facts.Package, e ast.Expr, from, to syntax.Cursor) bool {
	if p.SameAt(e, from, to) {
		return true
	}
	return p.EffectsAt(e, from) == facts.Reads && !slices.ContainsFunc(p.Between(from, to), func(n ast.Node) bool {
		return !p.Pure(n) || slices.ContainsFunc(slices.Collect(p.CursorOf(e).Preorder((*ast.Ident)(nil))), func(id syntax.Cursor) bool {
			v := p.Local(syntax.ExprAt(id))
			return v != nil && p.AssignedIn(v, n.Pos(), n.End())
		})
	})
}
