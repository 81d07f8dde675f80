// Package coldcopy is a rule of unheap fix: copy a value in the rare branch that lets it escape.
package coldcopy

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/rewrite"
	"github.com/unheap/unheap/internal/rewrite/fmtparts"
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
they are sure to be printed, or the function has just made them. A variable is
declined if it holds a lock, or if the code after the branch can still see it.`,
	Forms:  []rewrite.Form{copyVariable, copyOperands},
	Leaves: rewrite.LeavesFallback,
}

// copyVariable gives each branch that lets a variable escape a copy of its own. That
// is safe because no reference to the original exists outside those branches, and
// after one of them no code mentions the original again.
func copyVariable(c *rewrite.Change) error {
	v := c.SiteVariable()
	if v == nil || v.Kind() == types.ResultVar || !syntax.Is[*ast.Ident](c.At.Node()) {
		return rewrite.ErrNoMatch
	}
	var arms, staying []syntax.Cursor
	for _, use := range c.Uses(v) {
		aliasing := c.AliasingAt(use, v, false)
		if aliasing.Escapes() == nil && len(aliasing.Aliases) == 0 {
			continue
		}
		around := slices.DeleteFunc(syntax.BranchesAround(use, v.Pos()), func(arm syntax.Cursor) bool { return c.Captured(arm, v) })
		if i := slices.IndexFunc(around, func(arm syntax.Cursor) bool { return c.DeadAfter(v, arm) }); i >= 0 {
			arms = append(arms, around[i])
		} else {
			staying = append(staying, use)
		}
	}
	switch _, sized := c.SizeOf(v.Type()); {
	case len(arms) == 0:
		return rewrite.ErrNoMatch
	case !sized:
		return rewrite.Declinef("%s would stay on the stack, and its size depends on a type parameter, or on the build", v.Name())
	case stdlib.MustNotCopy(v.Type()):
		return rewrite.Declinef("%s holds a lock or the like, and must not be copied", v.Name())
	}
	inArm := func(at syntax.Cursor) bool {
		return slices.ContainsFunc(arms, func(arm syntax.Cursor) bool { return arm != at && syntax.Within(at.Node().Pos(), arm.Node()) })
	}
	if staying = slices.DeleteFunc(staying, inArm); len(staying) > 0 {
		return rewrite.Declinef("%s also escapes through %s", v.Name(), c.Brief(syntax.AroundSliced(staying[0]).Parent().Node()))
	}
	for i, arm := range arms {
		if inArm(arm) || slices.Index(arms, arm) < i {
			continue
		}
		if c.Info.Scopes[arm.Node()].Lookup(v.Name()) != nil {
			return rewrite.Declinef("the branch declares another %s", v.Name())
		}
		c.InsertBefore(c.CursorOf(syntax.StatementsOf(arm.Node())[0]), v.Name()+" := "+v.Name()+" // only this branch needs it on the heap")
	}
	c.Describef("copy %s in the branch that lets it escape", v.Name())
	return nil
}

// copyOperands copies the strings and slices that a rare path lets escape. No
// code can tell a string from its copy, nor a slice that is only printed. The path
// may be common for other input, so copyOf makes sure that the work on it at most doubles.
func copyOperands(c *rewrite.Change) error {
	if !onlyForEscaping(c) {
		return rewrite.ErrNoMatch
	}
	reason := rewrite.ErrNoMatch
	var names []string
	for _, v := range c.BlamedVariables() {
		if rewrite.Editable(c.FileOf(v.Pos())) != nil {
			continue
		}
		copied := false
		for _, use := range c.Uses(v) {
			if value := syntax.AroundSliced(use); leaks(c.Package, value) && rare(c, value, v) {
				leave := c.Visit(use)
				if text, err := copyOf(c, value, v); err == nil {
					c.Replace(value.Node(), text)
					copied = true
				} else {
					reason = err
				}
				leave()
			}
		}
		if copied {
			names = append(names, v.Name())
		}
	}
	if len(names) == 0 {
		return reason
	}
	c.Describef("copy %s on the rare path that lets it escape", strings.Join(names, " and "))
	return nil
}

// onlyForEscaping reports whether the site could stop allocating if its rare
// ways to the heap were closed.
func onlyForEscaping(c *rewrite.Change) bool {
	switch c.Site.Cause {
	case result.Library, result.Map, result.VariableSize, result.TooLarge, result.PoolMiss, result.Runtime:
		return false
	case result.StringConcat, result.StringConversion:
		if e, ok := c.At.Node().(ast.Expr); ok && syntax.IsBasic(c.Under(e), types.IsString) && c.Site.MinSize > rewrite.CompilerBuffer {
			return false
		}
	}
	v := c.SiteVariable()
	return v == nil || !slices.ContainsFunc(c.Uses(v), func(use syntax.Cursor) bool { return c.PlainlyEscapes(use) && !rare(c, use, v) })
}

// leaks reports whether the string or slice at c is handed to code that may keep it.
func leaks(p facts.Package, c syntax.Cursor) bool {
	t := p.Under(c.Node().(ast.Expr))
	if slice, ok := t.(*types.Slice); !syntax.IsBasic(t, types.IsString) && (!ok || syntax.HasReferences(slice.Elem())) {
		return false
	}
	switch c.ParentEdgeKind() {
	case edge.CompositeLit_Elts, edge.KeyValueExpr_Value, edge.ReturnStmt_Results:
		return true
	case edge.AssignStmt_Rhs:
		lhs, ok := syntax.AssignedTo(c)
		return ok && p.Local(lhs) == nil && p.Text(lhs) != "_"
	case edge.CallExpr_Args:
		call := c.Parent().Node().(*ast.CallExpr)
		if _, ok := p.Conversion(call); ok || call.Ellipsis.IsValid() {
			return false
		}
		switch name := p.Callee(call); name {
		case "len", "cap", "copy", "append", "delete", "min", "max", "clear":
			return false
		default:
			_, known := p.ContractOf(call)
			return !known || printFormat(name) != notPrinting
		}
	}
	return false
}

// rare reports whether c lies on a path that fails or was never taken, and
// runs once at most for each v.
func rare(c *rewrite.Change, at syntax.Cursor, v *types.Var) bool {
	if c.Captured(at, v) {
		return false
	}
	ended := false // whether a branch further in decides how the path ends
	for _, arm := range syntax.BranchesAround(at, v.Pos()) {
		list := syntax.StatementsOf(arm.Node())
		if !ended && c.Fails(list[len(list)-1]) || neverTaken(c, arm) {
			return true
		}
		ended = ended || c.EndsPath(arm.Node())
	}
	// A failure at the very end is rare if the function can succeed before it.
	stmt, _ := syntax.StatementOf(at)
	for other, ret := range syntax.Nodes[*ast.ReturnStmt](syntax.FuncOf(at)) {
		if v.Pos() < ret.Pos() && ret.End() < stmt.Node().Pos() && syntax.FuncOf(other) == syntax.FuncOf(at) && !c.Fails(ret) {
			return c.Fails(stmt.Node())
		}
	}
	return false
}

func neverTaken(c *rewrite.Change, arm syntax.Cursor) bool {
	return slices.ContainsFunc(c.Ways(), func(way result.Way) bool {
		because, ok := c.Find(way.Because)
		return ok && way.Branch.Cold() && cmp.Or(syntax.BranchesAround(because, token.NoPos)...) == arm
	})
}

const (
	notPrinting = -2
	noFormat    = -1
)

// printFormat returns the position of the format among the arguments of a
// standard function that prints its operands and then forgets them.
func printFormat(callee string) int {
	for _, prefix := range []string{"fmt.Errorf", "fmt.Sprint", "fmt.Print", "fmt.Fprint", "log.Print", "log.Fatal", "log.Panic", "(*log.Logger).Print", "(*log.Logger).Fatal", "(*log.Logger).Panic"} {
		switch {
		case !strings.HasPrefix(callee, prefix):
		case !strings.HasSuffix(callee, "f"):
			return noFormat
		case prefix == "fmt.Fprint":
			return 1
		default:
			return 0
		}
	}
	return notPrinting
}

// copyOf returns an expression for a copy of the string or slice at value.
func copyOf(c *rewrite.Change, value syntax.Cursor, v *types.Var) (string, error) {
	e := value.Node().(ast.Expr)
	t, text := c.Info.TypeOf(e), c.Text(e)
	if c.Volatile(v) && !syntax.Is[*types.Array](v.Type().Underlying()) {
		return "", rewrite.Declinef("%s may change while the statement runs", v.Name())
	}
	verb, printed := printedWith(c, value)
	switch {
	case !printed && !syntax.IsBasic(t, types.IsString):
		return "", rewrite.Declinef("%s could tell a copy of %s from the original", c.Brief(value.Parent().Node()), v.Name())
	case !printed && (!makesString(c.Package, c.OnlyValue(v)) || syntax.Repeats(value, v.Pos())),
		printed && mayDiscard(c.Callee(value.Parent().Node())) && (!madeHere(c.Package, v) || syntax.Repeats(value, v.Pos())):
		return "", rewrite.Declinef("a copy of %s could cost far more than the code does now", v.Name())
	case types.Identical(t, types.Typ[types.String]):
		return c.Clone(text), nil
	case syntax.IsBasic(t, types.IsString):
		return "", rewrite.ErrNoMatch
	case types.Identical(t, syntax.ByteSlice) && strings.ContainsRune("sqxX", verb):
		return c.Builtin("string") + "(" + text + ")", nil
	}
	c.Needs("go1.21", "slices.Clone")
	return c.Std("slices", "Clone") + "(" + text + ")", nil
}

// mayDiscard reports whether a function is one of package log's, which format
// nothing if the output is io.Discard.
func mayDiscard(callee string) bool {
	return strings.HasPrefix(callee, "log.Print") || strings.HasPrefix(callee, "(*log.Logger).Print")
}

// madeHere reports whether the function has paid for the memory of v.
func madeHere(p facts.Package, v *types.Var) bool {
	return syntax.Is[*types.Array](v.Type().Underlying()) || makesString(p, p.OnlyValue(v)) || syntax.Is[*types.Slice](v.Type().Underlying()) && p.OwnsArray(v)
}

// makesString reports whether e copies every byte of the string that it yields.
func makesString(p facts.Package, e ast.Expr) bool {
	if sum, ok := e.(*ast.BinaryExpr); ok {
		left, _ := p.ConstString(sum.X)
		right, _ := p.ConstString(sum.Y)
		return left+right != "" || makesString(p, sum.X)
	}
	_, kind := p.TextConversion(e)
	return kind == facts.StringText
}

// printedWith reports whether all the elements of the string or slice at arg are
// printed, and nothing else of it, and with which verb.
func printedWith(c *rewrite.Change, arg syntax.Cursor) (rune, bool) {
	verb, printed := verbFor(c.Package, arg)
	t := c.Info.TypeOf(arg.Node().(ast.Expr))
	if !printed || verb == 'p' || verb == 'T' || !facts.PrintsPlainly(t) {
		return 0, false
	}
	if syntax.IsBasic(t, types.IsString) {
		return verb, true
	}
	// The copy is made before the later arguments are evaluated.
	_, i := arg.ParentEdge()
	return verb, !slices.ContainsFunc(arg.Parent().Node().(*ast.CallExpr).Args[i+1:], func(e ast.Expr) bool {
		return c.WriterIn(t.Underlying().(*types.Slice).Elem(), e) != nil
	})
}

// verbFor returns the verb with which a standard function prints an argument
// whole, which it may not do if the verb has a precision.
func verbFor(p facts.Package, arg syntax.Cursor) (rune, bool) {
	kind, i := arg.ParentEdge()
	call, _ := arg.Parent().Node().(*ast.CallExpr)
	if kind != edge.CallExpr_Args || syntax.RunsLater(arg.Parent()) {
		return 0, false
	}
	at := printFormat(p.Callee(call))
	if at == notPrinting || i <= at || i == 0 && strings.HasPrefix(p.Callee(call), "fmt.Fprint") {
		return 0, false
	}
	if at == noFormat {
		return 'v', true
	}
	format, ok := p.LiteralString(call.Args[at])
	verbs := slices.DeleteFunc(fmtparts.DirectiveRE.FindAllString(format, -1), func(verb string) bool { return strings.HasSuffix(verb, "%") })
	if !ok || len(verbs) != len(call.Args)-at-1 || strings.ContainsAny(strings.Join(verbs, ""), "*[") {
		return 0, false
	}
	verb := verbs[i-at-1]
	return rune(verb[len(verb)-1]), !strings.Contains(verb, ".")
}
