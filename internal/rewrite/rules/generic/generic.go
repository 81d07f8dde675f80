// Package generic is a rule of unheap fix: call the generic twin of a function that takes an interface.
package generic

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/stdlib"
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
	Forms: []rewrite.Form{callGenericTwin},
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
	if err := c.KeepsType(x); err != nil {
		return err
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

// An ordering turns a less function on indexes into a comparison of elements.
type ordering struct {
	*rewrite.Change
	at       *ast.CallExpr
	slice    types.Type
	less     syntax.Cursor // a function literal or a method
	isSlice  func(ast.Expr) bool
	reversed bool
	// elements holds each x[i] and x[j], and which of the two it is.
	elements map[ast.Node]int
	names    [2]string
}

// maxCompared bounds, in bytes, an element that each comparison copies.
const maxCompared = 256

// call returns the call of the twin on the slice x.
func (o *ordering) call(twin, x string, sig *types.Signature) (string, error) {
	o.Needs("go1.21", "package slices")
	body, _ := o.less.LastChild()
	elem := o.slice.Underlying().(*types.Slice).Elem()
	if err := o.findElements(body, sig); err != nil {
		return "", err
	}
	// A check for order may read one field while other code writes the next.
	if stdlib.MustNotCopy(elem) || !o.Fits(elem, maxCompared) || twin == "IsSorted" && (syntax.Is[*types.Struct](elem.Underlying()) || syntax.Is[*types.Array](elem.Underlying())) {
		return "", rewrite.Declinef("each comparison would copy a whole %s", o.ShortType(elem))
	}
	// Operands may also change places, or be evaluated twice.
	if !o.Pure(body.Node()) {
		return "", rewrite.Declinef("the comparison may change the slice while it is sorted")
	}
	named := false
	for _, o.names = range [][2]string{{"a", "b"}, {"x", "y"}, {"left", "right"}} {
		if named = !slices.ContainsFunc(o.names[:], func(name string) bool {
			return o.Lookup(name, o.at.Pos()) != nil || syntax.Mentions([]byte(o.Text(body.Node())), name) && (sig.Recv() == nil || name != sig.Recv().Name())
		}); named {
			break
		}
	}
	if !named {
		return "", rewrite.Declinef("the usual names for two elements are taken")
	}
	list := syntax.StatementsOf(body.Node())
	adopted := o.adoptNames(list[0])
	with := o.spelling()
	if adopted {
		with[list[0]] = ""
	}
	if syntax.IsBasic(elem, types.IsInteger|types.IsString) && len(list) == 1 && slices.Contains([]string{"return " + o.names[0] + " < " + o.names[1], "return " + o.names[1] + " > " + o.names[0]}, o.Spliced(list[0], with)) {
		return o.Std("slices", strings.TrimSuffix(twin, "Stable")) + "(" + x + ")", nil
	}
	params := o.names[0] + ", " + o.names[1] + " " + o.TypeText(elem, o.at.Pos())
	if err := o.replaceReturns(body, with); err != nil {
		return "", err
	}
	code := strings.TrimSpace(strings.TrimSuffix(o.Spliced(body.Node(), with)[1:], "}"))
	code = strayCommentRE.ReplaceAllString(code, "switch { $2\n$1")
	return o.Std("slices", twin+"Func") + "(" + x + ", func(" + params + ") " + o.Builtin("int") + " {\n" + code + "\n})", nil
}

// replaceReturns adds the three-way form of each return statement to with.
func (o *ordering) replaceReturns(body syntax.Cursor, with map[ast.Node]string) error {
	last, _ := body.LastChild()
	for at, ret := range syntax.Nodes[*ast.ReturnStmt](body) {
		if syntax.FuncOf(at) != o.less {
			continue
		}
		if len(ret.Results) == 0 {
			return rewrite.Declinef("the comparison has a named result")
		}
		text, err := o.threeWay(ast.Unparen(ret.Results[0]), at == last)
		if err != nil {
			return err
		}
		with[ret] = text
	}
	return nil
}

// adoptNames takes the parameters' names from a first statement such as
// "a, b := x[i], x[j]", if it has the only mentions of the elements.
func (o *ordering) adoptNames(first ast.Stmt) bool {
	assign, ok := first.(*ast.AssignStmt)
	if !ok || assign.Tok != token.DEFINE || len(assign.Rhs) != 2 || len(o.elements) != 2 || o.reversed {
		return false
	}
	for i, rhs := range assign.Rhs {
		if which, ok := o.elements[rhs]; !ok || which != i || o.Local(assign.Lhs[i]) == nil {
			return false
		}
	}
	o.names = [2]string{o.Text(assign.Lhs[0]), o.Text(assign.Lhs[1])}
	for i, lhs := range assign.Lhs {
		if v := o.Local(lhs); !o.Reassigned(v) {
			for _, use := range o.Uses(v) {
				o.elements[use.Node()] = i
			}
		}
	}
	return true
}

func (o *ordering) findElements(body syntax.Cursor, sig *types.Signature) error {
	o.elements = map[ast.Node]int{}
	for which := range 2 {
		for _, use := range o.Uses(sig.Params().At(which)) {
			index, ok := use.Parent().Node().(*ast.IndexExpr)
			if !ok || !o.isSlice(index.X) || o.AccessAt(use.Parent()) != facts.Loaded || syntax.FuncOf(use) != o.less {
				return rewrite.Declinef("%s needs the index, not just the element", o.Brief(syntax.AroundSliced(use.Parent()).Node()))
			}
			o.elements[index] = which
		}
	}
	if sig.Recv() == nil {
		return nil
	}
	// The body of a method moves to the call.
	for at, id := range syntax.Nodes[*ast.Ident](body) {
		obj := o.Info.Uses[id]
		if _, replaced := o.elements[at.Parent().Node()]; obj == nil || replaced || obj.Parent() == nil || obj.Pkg() != nil && obj.Pkg() != o.Pkg.Types || syntax.Within(obj.Pos(), body.Node()) {
			continue
		}
		if imported, ok := obj.(*types.PkgName); ok && o.ImportedAs(imported.Imported().Path()) == id.Name && !o.DeclaresLocal(id.Name) {
			continue
		}
		if o.Lookup(id.Name, o.at.Pos()) != obj {
			return rewrite.Declinef("%s would have another meaning at the call", id.Name)
		}
	}
	return nil
}

// spelling returns the new text of each element.
func (o *ordering) spelling() map[ast.Node]string {
	with := map[ast.Node]string{}
	for n, which := range o.elements {
		if o.reversed {
			which = 1 - which
		}
		with[n] = o.names[which]
	}
	return with
}

// threeWay returns statements that return a negative number just if less is true.
func (o *ordering) threeWay(less ast.Expr, last bool) (string, error) {
	spell := func(e ast.Expr) string { return o.Spliced(e, o.spelling()) }
	if value := o.LiteralOf(less); value != nil {
		if value.String() == "true" {
			return "return -1", nil
		} else if last {
			return "return 0", nil
		}
		return "return 1", nil
	}
	if call, ok := less.(*ast.CallExpr); ok && len(call.Args) == 1 && (o.Callee(call) == "(time.Time).Before" || o.Callee(call) == "(time.Time).After") {
		method := call.Fun.(*ast.SelectorExpr)
		if first, second := method.X, call.Args[0]; syntax.IsNamed(o.Info.TypeOf(first), "time.Time") {
			if method.Sel.Name == "After" {
				first, second = second, first
			}
			return "return " + syntax.Parenthesize(spell(first), token.HighestPrec) + ".Compare(" + spell(second) + ")", nil
		}
	}
	if test, ok := less.(*ast.BinaryExpr); ok && (test.Op == token.LSS || test.Op == token.GTR) {
		first, second := test.X, test.Y
		if test.Op == token.GTR {
			first, second = second, first
		}
		switch zero, constant := o.LiteralInt(second); {
		case constant && zero == 0 && syntax.Is[*ast.CallExpr](first) && types.Identical(o.Info.TypeOf(first), types.Typ[types.Int]):
			return "return " + spell(first), nil
		case o.Text(first) == "0" && slices.Contains([]string{"strings.Compare", "bytes.Compare", "cmp.Compare", "(time.Time).Compare"}, o.Callee(second)):
			return "return -" + spell(second), nil // which is -1, 0 or 1
		case syntax.IsBasic(o.Under(first), types.IsInteger|types.IsString):
			return "return " + o.Std("cmp", "Compare") + "(" + spell(first) + ", " + spell(second) + ")", nil
		}
		return branches(spell(less), spell(test.X)+map[token.Token]string{token.LSS: " > ", token.GTR: " < "}[test.Op]+spell(test.Y)), nil
	}
	return "", rewrite.Declinef("%s cannot be turned into a three-way comparison", o.Brief(less))
}

// strayCommentRE matches what branches gives, followed by the comment of the
// return statement that it replaced.
var strayCommentRE = regexp.MustCompile(`switch \{\n(case .*\nreturn -1\ncase .*\nreturn 1\n\}\nreturn 0)[ \t]*(//.*)`)

func branches(before, after string) string {
	return "switch {\ncase " + before + ":\nreturn -1\ncase " + after + ":\nreturn 1\n}\nreturn 0"
}
