package rewrite

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/result"
)

// copyOperands copies the strings and slices that a rare path lets escape. No
// code can tell a string from its copy, nor a slice that is only printed. The path
// may be common for other input, so copyOf makes sure that the work on it at most doubles.
func copyOperands(c *change) error {
	if !c.onlyForEscaping() {
		return ErrNoMatch
	}
	reason := ErrNoMatch
	var names []string
	for _, v := range c.suspects() {
		if editable(c.fileOf(v.Pos())) != nil {
			continue
		}
		copied := false
		for _, use := range c.uses(v) {
			if value := widened(use); c.leaks(value) && c.rare(value, v) {
				leave := c.visit(use)
				if text, err := c.copyOf(value, v); err == nil {
					c.replace(value.Node(), text)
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
	c.describef("copy %s on the rare path that lets it escape", strings.Join(names, " and "))
	return nil
}

// onlyForEscaping reports whether the site could stop allocating if its rare
// ways to the heap were closed.
func (c *change) onlyForEscaping() bool {
	switch c.site.Cause {
	case result.Library, result.Map, result.VariableSize, result.TooLarge, result.PoolMiss, result.Runtime:
		return false
	case result.StringConcat, result.StringConversion:
		if e, ok := c.at.Node().(ast.Expr); ok && isBasic(c.under(e), types.IsString) && c.site.MinSize > compilerBuffer {
			return false
		}
	}
	v := c.siteVariable()
	return v == nil || !slices.ContainsFunc(c.uses(v), func(use cursor) bool { return c.plainlyLeaves(use) && !c.rare(use, v) })
}

// leaks reports whether the string or slice at c is handed to code that may keep it.
func (u unit) leaks(c cursor) bool {
	t := u.under(c.Node().(ast.Expr))
	if slice, ok := t.(*types.Slice); !isBasic(t, types.IsString) && (!ok || hasReferences(slice.Elem())) {
		return false
	}
	switch role(c) {
	case edge.CompositeLit_Elts, edge.KeyValueExpr_Value, edge.ReturnStmt_Results:
		return true
	case edge.AssignStmt_Rhs:
		lhs, ok := assignedTo(c)
		return ok && u.local(lhs) == nil && u.text(lhs) != "_"
	case edge.CallExpr_Args:
		call := c.Parent().Node().(*ast.CallExpr)
		if _, ok := u.conversion(call); ok || call.Ellipsis.IsValid() {
			return false
		}
		switch name := u.callee(call); name {
		case "len", "cap", "copy", "append", "delete", "min", "max", "clear":
			return false
		default:
			_, known := u.contractOf(call)
			return !known || printFormat(name) != notPrinting
		}
	}
	return false
}

// rare reports whether c lies on a path that fails or was never taken, and
// runs once at most for each v.
func (c *change) rare(at cursor, v *types.Var) bool {
	if c.captured(at, v) {
		return false
	}
	ended := false // whether a branch further in decides how the path ends
	for _, arm := range branchesAround(at, v.Pos()) {
		list := statementsOf(arm.Node())
		if !ended && c.fails(list[len(list)-1]) || c.neverTaken(arm) {
			return true
		}
		ended = ended || c.endsPath(arm.Node())
	}
	// A failure at the very end is rare if the function can succeed before it.
	stmt, _ := statementOf(at)
	for other, ret := range nodes[*ast.ReturnStmt](funcOf(at)) {
		if v.Pos() < ret.Pos() && ret.End() < stmt.Node().Pos() && funcOf(other) == funcOf(at) && !c.fails(ret) {
			return c.fails(stmt.Node())
		}
	}
	return false
}

func (c *change) neverTaken(arm cursor) bool {
	return slices.ContainsFunc(c.ways(), func(way result.Way) bool {
		because, ok := c.find(way.Because)
		return ok && way.Branch.Cold() && cmp.Or(branchesAround(because, token.NoPos)...) == arm
	})
}

// fails reports whether a statement panics, or returns an error that it builds.
func (u unit) fails(stmt ast.Node) bool {
	switch stmt := stmt.(type) {
	case *ast.ExprStmt:
		name := u.callee(stmt.X)
		return name == "panic" || strings.HasPrefix(name, "log.Fatal") || strings.HasPrefix(name, "log.Panic")
	case *ast.ReturnStmt:
		if len(stmt.Results) == 0 {
			return false
		}
		last := stmt.Results[len(stmt.Results)-1]
		isError := types.Implements(u.info.TypeOf(last), errorType.Underlying().(*types.Interface))
		call, calls := last.(*ast.CallExpr)
		return isError && (u.surelyFails(u.cursorOf(last)) || calls && u.buildsError(call))
	}
	return false
}

// buildsError tells "return fmt.Errorf(...)" from "return next(...)".
func (u unit) buildsError(call *ast.CallExpr) bool {
	name := strings.ToLower(u.text(call.Fun))
	return strings.Contains(name, "err") || strings.Contains(name, "fail")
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
func (c *change) copyOf(value cursor, v *types.Var) (string, error) {
	e := value.Node().(ast.Expr)
	t, text := c.info.TypeOf(e), c.text(e)
	if c.volatile(v) && !is[*types.Array](v.Type().Underlying()) {
		return "", declinef("%s may change while the statement runs", v.Name())
	}
	verb, printed := c.printedWith(value)
	switch {
	case !printed && !isBasic(t, types.IsString):
		return "", declinef("%s could tell a copy of %s from the original", c.brief(value.Parent().Node()), v.Name())
	case !printed && (!c.makesString(c.onlyValue(v)) || repeats(value, v.Pos())):
		return "", declinef("a copy of %s could cost far more than the code does now", v.Name())
	case types.Identical(t, types.Typ[types.String]):
		c.needs("go1.18", "strings.Clone")
		return c.std("strings", "Clone") + "(" + text + ")", nil
	case isBasic(t, types.IsString):
		return "", ErrNoMatch
	case types.Identical(t, byteSlice) && strings.ContainsRune("sqxX", verb):
		return c.builtin("string") + "(" + text + ")", nil
	}
	c.needs("go1.21", "slices.Clone")
	return c.std("slices", "Clone") + "(" + text + ")", nil
}

// makesString reports whether e copies every byte of the string that it yields.
func (u unit) makesString(e ast.Expr) bool {
	if sum, ok := e.(*ast.BinaryExpr); ok {
		left, _ := u.constString(sum.X)
		right, _ := u.constString(sum.Y)
		return left+right != "" || u.makesString(sum.X)
	}
	_, kind := u.textConversion(e)
	return kind == stringText
}

// printedWith reports whether all the elements of the string or slice at arg are
// printed, and nothing else of it, and with which verb.
func (c *change) printedWith(arg cursor) (rune, bool) {
	verb, printed := c.verbFor(arg)
	t := c.info.TypeOf(arg.Node().(ast.Expr))
	if !printed || verb == 'p' || verb == 'T' || !printsPlainly(t) {
		return 0, false
	}
	if isBasic(t, types.IsString) {
		return verb, true
	}
	// The copy is made before the later arguments are evaluated.
	_, i := arg.ParentEdge()
	return verb, !slices.ContainsFunc(arg.Parent().Node().(*ast.CallExpr).Args[i+1:], func(e ast.Expr) bool {
		return c.writerIn(t.Underlying().(*types.Slice).Elem(), e) != nil
	})
}

// verbFor returns the verb with which a standard function prints an argument
// whole, which it may not do if the verb has a precision.
func (u unit) verbFor(arg cursor) (rune, bool) {
	kind, i := arg.ParentEdge()
	call, _ := arg.Parent().Node().(*ast.CallExpr)
	if kind != edge.CallExpr_Args || runsLater(arg.Parent()) {
		return 0, false
	}
	at := printFormat(u.callee(call))
	if at == notPrinting || i <= at || i == 0 && strings.HasPrefix(u.callee(call), "fmt.Fprint") {
		return 0, false
	}
	if at == noFormat {
		return 'v', true
	}
	format, ok := u.literalString(call.Args[at])
	verbs := slices.DeleteFunc(directiveRE.FindAllString(format, -1), func(verb string) bool { return strings.HasSuffix(verb, "%") })
	if !ok || len(verbs) != len(call.Args)-at-1 || strings.ContainsAny(strings.Join(verbs, ""), "*[") {
		return 0, false
	}
	verb := verbs[i-at-1]
	return rune(verb[len(verb)-1]), !strings.Contains(verb, ".")
}

// ownsArray reports whether the slice v only ever refers to arrays that were
// made for it.
func (u unit) ownsArray(v *types.Var) bool {
	fresh := func(e ast.Expr) bool {
		for u.grownBy(e) != nil {
			e = u.grownBy(e)
		}
		operand, converts := u.conversion(e)
		return u.startsEmpty(e) || u.local(sliced(e)) == v || u.callee(e) == "make" || is[*ast.CompositeLit](e) || converts && isBasic(u.under(operand), types.IsString)
	}
	if _, ok := u.declaringStatement(v); !ok || u.initializer(v) != nil && !fresh(u.initializer(v)) {
		return false
	}
	for _, use := range u.uses(v) {
		if u.accessAt(use) == loaded {
			continue
		}
		assign, ok := use.Parent().Node().(*ast.AssignStmt)
		if !ok || len(assign.Lhs) != 1 || !fresh(assign.Rhs[0]) {
			return false
		}
	}
	return true
}
