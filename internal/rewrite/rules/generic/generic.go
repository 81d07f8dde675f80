// Package generic is a rule of unheap fix: call the generic twin of a function that takes an interface.
package generic

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

var Rule = &rewrite.Rule{
	Name:  "generic",
	Title: "Call the generic twin of a function that takes an interface",
	Manual: `Package sort puts its arguments into interfaces. Its generic twins do not.

	sort.Slice(ps, func(i, j int) bool {    →  slices.SortFunc(ps, func(a, b Person) int {
	    return ps[i].Age < ps[j].Age               return cmp.Compare(a.Age, b.Age)
	})                                         })

	sort.Sort(sort.IntSlice(xs))            →  slices.Sort(xs)
	sort.Sort(byAge(ps))                    →  slices.SortFunc(ps, ...)

The stable sorts and the checks for order are covered too. Both packages use one
algorithm, so equal elements end in the same order. Floats are compared with <
and not with cmp.Compare, which orders NaN differently. A type such as byAge is
replaced only if the call is its one use, so that it can go.

It is declined if the comparison uses the indexes for anything but the two
elements, may change them, or ends in anything but one < or >; and if an element
is large or holds a lock. It needs Go 1.21.`,
	Forms:     []rewrite.Form{callGenericTwin},
	Unescapes: true,
}

var sortTwins = map[string]string{
	"sort.Slice": "Sort", "sort.SliceStable": "SortStable", "sort.SliceIsSorted": "IsSorted",
	"sort.Sort": "Sort", "sort.Stable": "SortStable", "sort.IsSorted": "IsSorted",
}

// callGenericTwin is safe because the two packages are generated from one algorithm,
// and that of slices asks only whether a comparison is negative, which it is just
// when less was true. The comparison has no effect, so it cannot tell that it now
// gets copies of the elements, and those are small enough to cost little.
func callGenericTwin(c *rewrite.Change) error {
	calls := c.CallsAroundSite()
	// The slice may be wrapped twice, as in sort.Sort(sort.Reverse(sort.IntSlice(x))).
	for range 2 {
		calls = syntax.AppendCalls(calls, calls...)
	}
	for _, at := range calls {
		call := at.Node().(*ast.CallExpr)
		name := c.Callee(call)
		if sortTwins[name] == "" || syntax.Is[*types.Tuple](c.Info.TypeOf(call.Args[0])) {
			continue
		}
		defer c.Visit(at)()
		c.Describef("replace %s with its generic twin", name)
		switch {
		case syntax.RunsLater(at):
			return rewrite.Declinef("%s runs later, when its operands may have changed", name)
		case len(call.Args) == 2:
			return sortByClosure(c, call, sortTwins[name])
		}
		return sortByMethods(c, at, sortTwins[name])
	}
	return rewrite.ErrNoMatch
}

func sortByClosure(c *rewrite.Change, call *ast.CallExpr, twin string) error {
	x, order := call.Args[0], call.Args[1]
	if v := c.Local(order); v != nil && len(c.Uses(v)) == 1 && c.OnlyValue(v) != nil && c.VisibleAt(c.OnlyValue(v), call.Pos()) {
		if def, ok := c.DeclaringStatement(v); ok && syntax.InBlock(def) {
			order = c.OnlyValue(v)
			stmt, _ := syntax.StatementOf(c.CursorOf(call))
			c.MergeInto(def.Node(), stmt)
		}
	}
	less, ok := order.(*ast.FuncLit)
	if !ok || !syntax.Is[*types.Slice](c.Under(x)) || !c.Pure(x) {
		return rewrite.Declinef("%s is not given a slice and a function literal", c.Brief(call.Fun))
	}
	if c.TypeVaries(x) {
		return rewrite.Declinef("%s may have another type in another build", c.Brief(x))
	}
	o := &ordering{Change: c, at: call, slice: c.Info.TypeOf(x), less: c.CursorOf(less), isSlice: func(e ast.Expr) bool {
		return c.Text(e) == c.Text(x) && c.VisibleAt(x, e.Pos())
	}}
	text, err := o.call(twin, c.Text(x), c.Info.TypeOf(less).(*types.Signature))
	c.Replace(call, text)
	return err
}

func sortByMethods(c *rewrite.Change, at syntax.Cursor, twin string) error {
	call := at.Node().(*ast.CallExpr)
	arg, reversed := call.Args[0], c.Callee(call.Args[0]) == "sort.Reverse"
	if reversed {
		arg = arg.(*ast.CallExpr).Args[0]
	}
	t, x := c.Info.TypeOf(arg), arg
	if operand, ok := c.Conversion(arg); ok && syntax.Is[*types.Slice](c.Under(operand)) {
		x = operand
	}
	// Floats that are equal can still be told apart, so their order must not change.
	if syntax.IsNamed(t, "sort.IntSlice", "sort.StringSlice") || syntax.IsNamed(t, "sort.Float64Slice") && twin != "SortStable" && !reversed {
		c.Needs("go1.21", "package slices")
		text := c.Std("slices", strings.TrimSuffix(twin, "Stable")) + "(" + c.Text(x) + ")"
		if reversed {
			if twin == "IsSorted" || !syntax.InBlock(at.Parent()) || !syntax.Is[*ast.ExprStmt](at.Parent().Node()) || !c.Pure(x) {
				return rewrite.Declinef("there is no room to reverse %s afterwards", c.Brief(x))
			}
			text += "\n" + c.Std("slices", "Reverse") + "(" + c.Text(x) + ")"
		}
		c.Replace(call, text)
		return nil
	}
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.Obj().Pkg() != c.Pkg.Types || !syntax.Is[*types.Slice](t.Underlying()) || named.TypeArgs().Len() > 0 {
		return rewrite.Declinef("%s is not a slice type of this package", c.Brief(arg))
	}
	var methods []*source.Func
	for _, name := range []string{"Len", "Swap", "Less"} {
		fn := c.Pkg.Func(named.Obj().Name() + "." + name)
		if fn == nil || facts.Constrained(fn.File) || !isUsual(c.Package, fn) {
			return rewrite.Declinef("the %s method of %s is not the usual one", name, named.Obj().Name())
		}
		methods = append(methods, fn)
	}
	less := methods[2]
	o := &ordering{Change: c, at: call, slice: t, less: less.Cursor, reversed: reversed, isSlice: func(e ast.Expr) bool { return c.Local(e) == less.Signature().Recv() }}
	text, err := o.call(twin, c.Text(x), less.Signature())
	comments, dropped := dropSorter(c, named.Obj(), methods)
	if x == arg || !dropped {
		return cmp.Or(err, rewrite.Declinef("%s must stay, and a copy of its Less method could go stale", named.Obj().Name()))
	}
	if stmt, _ := syntax.StatementOf(at); comments != "" {
		c.Insert(stmt.Node().Pos(), comments)
	}
	c.Replace(call, text)
	return err
}

// isUsual reports whether a Len or Swap method does what those of sort.IntSlice do.
func isUsual(p facts.Package, fn *source.Func) bool {
	sig := fn.Signature()
	var want []string
	switch recv := sig.Recv().Name(); fn.Decl.Name.Name {
	case "Len":
		want = []string{"returnlen(" + recv + ")"}
	case "Swap":
		i, j := recv+"["+sig.Params().At(0).Name()+"]", recv+"["+sig.Params().At(1).Name()+"]"
		want = []string{i + "," + j + "=" + j + "," + i, j + "," + i + "=" + i + "," + j}
	default:
		return fn.Decl.Body != nil
	}
	return fn.Decl.Body != nil && len(fn.Decl.Body.List) == 1 && p.Pkg.Types.Scope().Lookup("len") == nil &&
		slices.Contains(want, strings.Join(strings.Fields(p.Text(fn.Decl.Body.List[0])), ""))
}

// dropSorter removes a type that only served the one call, and returns its comments.
func dropSorter(c *rewrite.Change, sorter *types.TypeName, methods []*source.Func) (string, bool) {
	decl := c.Definition(sorter).Parent().Parent().Node().(*ast.GenDecl)
	if sorter.Exported() || len(decl.Specs) > 1 || len(c.Uses(sorter)) != len(methods)+1 || c.MentionedOutsideBuild(sorter.Name()) ||
		slices.ContainsFunc(methods, func(fn *source.Func) bool { return fn.Decl.Doc != nil }) {
		return "", false
	}
	comments, whole := "", syntax.Span{From: decl.Pos(), To: decl.End()}
	if decl.Doc != nil {
		comments, whole.From = c.Text(decl.Doc)+"\n", decl.Doc.Pos()
	}
	for _, n := range []ast.Node{whole, methods[0].Decl, methods[1].Decl, methods[2].Decl} {
		if after := c.TakeStatement(n); after != "" {
			comments += strings.TrimSpace(after) + "\n"
		}
	}
	return comments, true
}
