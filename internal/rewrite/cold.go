package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

var coldCopy = &Rule{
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
	forms:     []form{copyVariable, copyOperands},
	unescapes: true,
}

// copyVariable gives each branch that lets a variable, or the object behind a
// fresh pointer, escape a copy of its own. That is safe because no reference to the
// original exists outside those branches, and after one of them either no code
// mentions the original again, or the branch has only printed it.
func copyVariable(c *change) error {
	v := c.siteVariable()
	if v == nil || v.Kind() == types.ResultVar {
		return ErrNoMatch
	}
	indirect, stored := !is[*ast.Ident](c.at.Node()), v.Type()
	if indirect {
		if _, _, ok := c.soleDeclaration(c.at); !ok || !c.makesPointer(c.at.Node()) || c.reassigned(v) {
			return ErrNoMatch
		}
		stored = pointee(stored)
	}
	var arms, staying []cursor
	for _, use := range c.uses(v) {
		fate := c.fateAt(use, v, indirect)
		if fate.escapes() == nil && len(fate.holders) == 0 {
			continue
		}
		around := slices.DeleteFunc(branchesAround(use, v.Pos()), func(arm cursor) bool { return c.captured(arm, v) })
		if i := slices.IndexFunc(around, func(arm cursor) bool { return c.deadAfter(v, arm) || c.onlyPrints(v, arm, indirect) }); i >= 0 {
			arms = append(arms, around[i])
		} else {
			staying = append(staying, use)
		}
	}
	switch {
	case len(arms) == 0:
		return ErrNoMatch
	case mustNotMove(stored):
		return declinef("%s holds a lock or the like, and must not be copied", v.Name())
	}
	inArm := func(at cursor) bool {
		return slices.ContainsFunc(arms, func(arm cursor) bool { return arm != at && within(at.Node().Pos(), arm.Node()) })
	}
	if staying = slices.DeleteFunc(staying, inArm); len(staying) > 0 {
		return declinef("%s also escapes through %s", v.Name(), c.brief(widened(staying[0]).Parent().Node()))
	}
	code := v.Name() + " := " + v.Name()
	if indirect {
		code = fmt.Sprintf("%[1]s := *%[2]s\n%[2]s := &%[1]s", c.fresh("copied"), v.Name())
	}
	for i, arm := range arms {
		if inArm(arm) || slices.Index(arms, arm) < i {
			continue
		}
		if c.info.Scopes[arm.Node()].Lookup(v.Name()) != nil {
			return declinef("the branch declares another %s", v.Name())
		}
		c.insertBefore(c.cursorOf(statementsOf(arm.Node())[0]), code+" // only this branch needs it on the heap")
	}
	c.describef("copy %s in the branch that lets it escape", v.Name())
	return nil
}

// makesPointer reports whether n is &T{...} or new(T).
func (u unit) makesPointer(n ast.Node) bool {
	address, ok := n.(*ast.UnaryExpr)
	return ok && address.Op == token.AND && is[*ast.CompositeLit](address.X) || u.callee(n) == "new"
}

// deadAfter reports whether no code mentions this instance of v once a branch
// has ended.
func (u unit) deadAfter(v *types.Var, arm cursor) bool {
	if hasGoto(funcOf(arm)) || fallsThrough(arm.Node()) {
		return false
	}
	// The variables of a range loop are new in each round, since Go 1.22.
	born := v.Pos()
	if loop, ok := u.definition(v).Parent().Node().(*ast.RangeStmt); ok && (target{unit: u, file: u.fileOf(born)}).allows("go1.22") {
		born = loop.Body.Pos()
	}
	staysInScope := func(target cursor) bool { return !within(born, loopBody(target).Node()) }
	if u.endsPath(arm.Node()) && !slices.ContainsFunc(jumpsOut(arm), staysInScope) {
		return true
	}
	choice := arm.Parent().Node() // the if statement, or the body of the switch
	return !repeats(arm, born) && !slices.ContainsFunc(u.uses(v), func(use cursor) bool { return use.Node().Pos() >= choice.End() })
}

// onlyPrints reports whether a branch does nothing with a struct but read it,
// and print it through a pointer, which shows the fields and not the address.
func (c *change) onlyPrints(v *types.Var, arm cursor, indirect bool) bool {
	t := pointee(v.Type())
	if !is[*types.Struct](t.Underlying()) || indirect != is[*types.Pointer](v.Type().Underlying()) || c.printMethod(types.NewPointer(t), "%#v")+c.printMethod(types.NewPointer(t), "%v") != "" {
		return false
	}
	return !slices.ContainsFunc(c.uses(v), func(use cursor) bool {
		if !within(use.Node().Pos(), arm.Node()) {
			return false
		}
		if c.captured(use, v) || c.selectsField(use) {
			return c.captured(use, v) || c.accessAt(use.Parent()) != loaded
		}
		verb, printed := c.verbFor(widened(use))
		return !printed || verb != 'v' || !is[*ast.ExprStmt](widened(use).Parent().Parent().Node())
	})
}
