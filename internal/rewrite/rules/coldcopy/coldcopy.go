// Package coldcopy is a rule of unheap fix: copy a value in the rare branch that lets it escape.
package coldcopy

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

var Rule = &rewrite.Rule{
	Name:  "cold-copy",
	Title: "Copy a value in the rare branch that lets it escape",
	Manual: `A value that escapes on any path is allocated on every path. The rule hands a
copy to the branch that needs one, so that the other paths allocate nothing.

	return fmt.Errorf("bad %q", buf)   →  return fmt.Errorf("bad %q", string(buf))
	return &SyntaxError{name}          →  return &SyntaxError{strings.Clone(name)}

	if u.ID == id {                    →  if u.ID == id {
	    return &u                             u := u
	}                                         return &u
	                                      }

Strings and slices are copied only on a path that fails, or that the workload
never took, and only where the copy costs no more than the code did already: if
they are printed, or for a string that the function has just made. A variable is
declined if it holds a lock, or if the code after the branch can still see it.`,
	Forms:     []rewrite.Form{copyVariable, copyOperands},
	Unescapes: true,
}

// copyVariable gives each branch that lets a variable, or the object behind a
// fresh pointer, escape a copy of its own. That is safe because no reference to the
// original exists outside those branches, and after one of them either no code
// mentions the original again, or the branch has only printed it.
func copyVariable(c *rewrite.Change) error {
	v := c.SiteVariable()
	if v == nil || v.Kind() == types.ResultVar {
		return rewrite.ErrNoMatch
	}
	indirect, stored := !syntax.Is[*ast.Ident](c.At.Node()), v.Type()
	if indirect {
		if _, _, ok := c.SoleDeclaration(c.At); !ok || !c.MakesPointer(c.At.Node()) || c.Reassigned(v) {
			return rewrite.ErrNoMatch
		}
		stored = syntax.Pointee(stored)
	}
	var arms, staying []syntax.Cursor
	for _, use := range c.Uses(v) {
		fate := c.AliasingAt(use, v, indirect)
		if fate.Escapes() == nil && len(fate.Aliases) == 0 {
			continue
		}
		around := slices.DeleteFunc(syntax.BranchesAround(use, v.Pos()), func(arm syntax.Cursor) bool { return c.Captured(arm, v) })
		if i := slices.IndexFunc(around, func(arm syntax.Cursor) bool { return c.DeadAfter(v, arm) || onlyPrints(c, v, arm, indirect) }); i >= 0 {
			arms = append(arms, around[i])
		} else {
			staying = append(staying, use)
		}
	}
	switch {
	case len(arms) == 0:
		return rewrite.ErrNoMatch
	case syntax.MustNotCopy(stored):
		return rewrite.Declinef("%s holds a lock or the like, and must not be copied", v.Name())
	}
	inArm := func(at syntax.Cursor) bool {
		return slices.ContainsFunc(arms, func(arm syntax.Cursor) bool { return arm != at && syntax.Within(at.Node().Pos(), arm.Node()) })
	}
	if staying = slices.DeleteFunc(staying, inArm); len(staying) > 0 {
		return rewrite.Declinef("%s also escapes through %s", v.Name(), c.Brief(syntax.AroundSliced(staying[0]).Parent().Node()))
	}
	code := v.Name() + " := " + v.Name()
	if indirect {
		code = fmt.Sprintf("%[1]s := *%[2]s\n%[2]s := &%[1]s", c.Fresh("copied"), v.Name())
	}
	for i, arm := range arms {
		if inArm(arm) || slices.Index(arms, arm) < i {
			continue
		}
		if c.Info.Scopes[arm.Node()].Lookup(v.Name()) != nil {
			return rewrite.Declinef("the branch declares another %s", v.Name())
		}
		c.InsertBefore(c.CursorOf(syntax.StatementsOf(arm.Node())[0]), code+" // only this branch needs it on the heap")
	}
	c.Describef("copy %s in the branch that lets it escape", v.Name())
	return nil
}

// onlyPrints reports whether a branch does nothing with a struct but read it,
// and print it through a pointer, which shows the fields and not the address.
func onlyPrints(c *rewrite.Change, v *types.Var, arm syntax.Cursor, indirect bool) bool {
	t := syntax.Pointee(v.Type())
	if !syntax.Is[*types.Struct](t.Underlying()) || indirect != syntax.Is[*types.Pointer](v.Type().Underlying()) || c.PrintMethod(types.NewPointer(t), "%#v")+c.PrintMethod(types.NewPointer(t), "%v") != "" {
		return false
	}
	return !slices.ContainsFunc(c.Uses(v), func(use syntax.Cursor) bool {
		if !syntax.Within(use.Node().Pos(), arm.Node()) {
			return false
		}
		if c.Captured(use, v) || c.SelectsField(use) {
			return c.Captured(use, v) || c.AccessAt(use.Parent()) != facts.Loaded
		}
		verb, printed := verbFor(c.Package, syntax.AroundSliced(use))
		return !printed || verb != 'v' || !syntax.Is[*ast.ExprStmt](syntax.AroundSliced(use).Parent().Parent().Node())
	})
}
