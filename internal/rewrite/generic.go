package rewrite

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
)

var genericTwin = &Rule{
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
	forms:     []form{callGenericTwin},
	unescapes: true,
}

var sortTwins = map[string]string{
	"sort.Slice": "Sort", "sort.SliceStable": "SortStable", "sort.SliceIsSorted": "IsSorted",
	"sort.Sort": "Sort", "sort.Stable": "SortStable", "sort.IsSorted": "IsSorted",
}

// callGenericTwin is safe because the two packages are generated from one algorithm,
// and that of slices asks only whether a comparison is negative, which it is just
// when less was true. The comparison has no effect, so it cannot tell that it now
// gets copies of the elements, and those are small enough to cost little.
func callGenericTwin(c *change) error {
	calls := c.callsAroundSite()
	// The slice may be wrapped twice, as in sort.Sort(sort.Reverse(sort.IntSlice(x))).
	for range 2 {
		calls = appendCalls(calls, calls...)
	}
	for _, at := range calls {
		call := at.Node().(*ast.CallExpr)
		name := c.callee(call)
		if sortTwins[name] == "" || is[*types.Tuple](c.info.TypeOf(call.Args[0])) {
			continue
		}
		defer c.visit(at)()
		c.describef("replace %s with its generic twin", name)
		switch {
		case runsLater(at):
			return declinef("%s runs later, when its operands may have changed", name)
		case len(call.Args) == 2:
			return c.sortByClosure(call, sortTwins[name])
		}
		return c.sortByMethods(at, sortTwins[name])
	}
	return ErrNoMatch
}

func (c *change) sortByClosure(call *ast.CallExpr, twin string) error {
	x, order := call.Args[0], call.Args[1]
	if v := c.local(order); v != nil && len(c.uses(v)) == 1 && c.onlyValue(v) != nil && c.visibleAt(c.onlyValue(v), call.Pos()) {
		if def, ok := c.declaringStatement(v); ok && inBlock(def) {
			order = c.onlyValue(v)
			stmt, _ := statementOf(c.cursorOf(call))
			c.mergeInto(def.Node(), stmt)
		}
	}
	less, ok := order.(*ast.FuncLit)
	if !ok || !is[*types.Slice](c.under(x)) || !c.pure(x) {
		return declinef("%s is not given a slice and a function literal", c.brief(call.Fun))
	}
	if c.typeVaries(x) {
		return declinef("%s may have another type in another build", c.brief(x))
	}
	o := &ordering{change: c, at: call, slice: c.info.TypeOf(x), less: c.cursorOf(less), isSlice: func(e ast.Expr) bool {
		return c.text(e) == c.text(x) && c.visibleAt(x, e.Pos())
	}}
	text, err := o.call(twin, c.text(x), c.info.TypeOf(less).(*types.Signature))
	c.replace(call, text)
	return err
}

func (c *change) sortByMethods(at cursor, twin string) error {
	call := at.Node().(*ast.CallExpr)
	arg, reversed := call.Args[0], c.callee(call.Args[0]) == "sort.Reverse"
	if reversed {
		arg = arg.(*ast.CallExpr).Args[0]
	}
	t, x := c.info.TypeOf(arg), arg
	if operand, ok := c.conversion(arg); ok && is[*types.Slice](c.under(operand)) {
		x = operand
	}
	// Floats that are equal can still be told apart, so their order must not change.
	if isNamed(t, "sort.IntSlice") || isNamed(t, "sort.StringSlice") || isNamed(t, "sort.Float64Slice") && twin != "SortStable" && !reversed {
		c.needs("go1.21", "package slices")
		text := c.std("slices", strings.TrimSuffix(twin, "Stable")) + "(" + c.text(x) + ")"
		if reversed {
			if twin == "IsSorted" || !inBlock(at.Parent()) || !is[*ast.ExprStmt](at.Parent().Node()) || !c.pure(x) {
				return declinef("there is no room to reverse %s afterwards", c.brief(x))
			}
			text += "\n" + c.std("slices", "Reverse") + "(" + c.text(x) + ")"
		}
		c.replace(call, text)
		return nil
	}
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.Obj().Pkg() != c.pkg.Types || !is[*types.Slice](t.Underlying()) || named.TypeArgs().Len() > 0 {
		return declinef("%s is not a slice type of this package", c.brief(arg))
	}
	var methods []*source.Func
	for _, name := range []string{"Len", "Swap", "Less"} {
		fn := c.pkg.Func(named.Obj().Name() + "." + name)
		if fn == nil || constrained(fn.File) || !c.isUsual(fn) {
			return declinef("the %s method of %s is not the usual one", name, named.Obj().Name())
		}
		methods = append(methods, fn)
	}
	less := methods[2]
	o := &ordering{change: c, at: call, slice: t, less: less.Cursor, reversed: reversed, isSlice: func(e ast.Expr) bool { return c.local(e) == less.Signature().Recv() }}
	text, err := o.call(twin, c.text(x), less.Signature())
	comments, dropped := c.dropSorter(named.Obj(), methods)
	if x == arg || !dropped {
		return cmp.Or(err, declinef("%s must stay, and a copy of its Less method could go stale", named.Obj().Name()))
	}
	if stmt, _ := statementOf(at); comments != "" {
		c.insert(stmt.Node().Pos(), comments)
	}
	c.replace(call, text)
	return err
}

// isUsual reports whether a Len or Swap method does what those of sort.IntSlice do.
func (u unit) isUsual(fn *source.Func) bool {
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
	return fn.Decl.Body != nil && len(fn.Decl.Body.List) == 1 && u.pkg.Types.Scope().Lookup("len") == nil &&
		slices.Contains(want, strings.Join(strings.Fields(u.text(fn.Decl.Body.List[0])), ""))
}

// dropSorter removes a type that only served the one call, and returns its comments.
func (c *change) dropSorter(sorter *types.TypeName, methods []*source.Func) (string, bool) {
	decl := c.definition(sorter).Parent().Parent().Node().(*ast.GenDecl)
	if sorter.Exported() || len(decl.Specs) > 1 || len(c.uses(sorter)) != len(methods)+1 || c.mentionedOutsideBuild(sorter.Name()) ||
		slices.ContainsFunc(methods, func(fn *source.Func) bool { return fn.Decl.Doc != nil }) {
		return "", false
	}
	comments, whole := "", span{decl.Pos(), decl.End()}
	if decl.Doc != nil {
		comments, whole.start = c.text(decl.Doc)+"\n", decl.Doc.Pos()
	}
	for _, n := range []ast.Node{whole, methods[0].Decl, methods[1].Decl, methods[2].Decl} {
		if after := c.takeStatement(n); after != "" {
			comments += strings.TrimSpace(after) + "\n"
		}
	}
	return comments, true
}
