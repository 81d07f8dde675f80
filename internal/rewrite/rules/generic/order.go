package generic

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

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
