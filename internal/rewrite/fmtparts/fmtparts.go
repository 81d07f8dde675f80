// Package fmtparts splits formatted text into parts, and spells them without fmt.
package fmtparts

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

// A Part is a piece of a string that is being built.
type Part struct {
	Kind PartKind
	// Literal is the text of a LiteralPart, which has no operand.
	Literal string
	Operand ast.Expr
	// Code is the operand's source, or a variable that holds its value.
	Code string
	// A StrconvPart is strconv.Format<Verb>(<As>(Operand)<More>). A StringPart
	// has As set if Code is already of that type, whatever the operand's.
	Verb, As, More string
}

func (p Part) NeverEmpty() bool {
	return p.Kind == LiteralPart || p.Kind == RunePart || p.Kind == StrconvPart
}

type PartKind int

const (
	LiteralPart PartKind = iota
	StringPart
	BytesPart
	RunePart
	HexPart
	StrconvPart
	TimePart // operand.Format(more)
)

func NewPart(p facts.Package, kind PartKind, operand ast.Expr) Part {
	return Part{Kind: kind, Operand: operand, Code: p.Text(operand)}
}

func newStrconvPart(p facts.Package, operand ast.Expr, verb, as, more string) Part {
	return Part{Kind: StrconvPart, Operand: operand, Code: p.Text(operand), Verb: verb, As: as, More: more}
}

func addLiteral(parts []Part, text string) []Part {
	if n := len(parts); n > 0 && parts[n-1].Kind == LiteralPart {
		parts[n-1].Literal += text
	} else if text != "" {
		parts = append(parts, Part{Literal: text})
	}
	return parts
}

// Printed splits what a call of fmt prints, from its arguments after skip.
func Printed(p facts.Package, call *ast.CallExpr, style string, skip int) ([]Part, error) {
	if call.Ellipsis != token.NoPos || len(call.Args) < skip || len(call.Args) == 1 && syntax.Is[*types.Tuple](p.Info.TypeOf(call.Args[0])) {
		return nil, rewrite.Declinef("the arguments of %s are not written out", p.Brief(call.Fun))
	}
	args := call.Args[skip:]
	if style == "f" {
		format, ok := p.LiteralString(args[0])
		if !ok {
			return nil, rewrite.Declinef("the format %s is not a literal", p.Brief(args[0]))
		}
		if strings.Contains(p.Text(args[0]), "\n") {
			return nil, rewrite.Declinef("the format is a template of several lines")
		}
		return formatted(p, format, args[1:])
	}
	var parts []Part
	for i, arg := range args {
		if i > 0 && (style == "ln" || !syntax.IsBasic(p.Under(arg), types.IsString) && !syntax.IsBasic(p.Under(args[i-1]), types.IsString)) {
			parts = addLiteral(parts, " ")
		}
		var err error
		if parts, err = addOperand(p, parts, "%v", arg); err != nil {
			return nil, err
		}
	}
	if style == "ln" {
		parts = addLiteral(parts, "\n")
	}
	return parts, nil
}

var (
	DirectiveRE = regexp.MustCompile(`(?s)%[-+# \d.*\[\]]*.?`)
	floatVerbRE = regexp.MustCompile(`^%(?:\.([1-9]?\d))?([efgEG])$`)
)

func formatted(p facts.Package, format string, args []ast.Expr) ([]Part, error) {
	var parts []Part
	done := 0
	for _, span := range DirectiveRE.FindAllStringIndex(format, -1) {
		parts = addLiteral(parts, format[done:span[0]])
		directive := format[span[0]:span[1]]
		done = span[1]
		if directive == "%%" {
			parts = addLiteral(parts, "%")
			continue
		}
		if len(args) == 0 {
			return nil, rewrite.Declinef("the format has more verbs than arguments")
		}
		var err error
		if parts, err = addOperand(p, parts, directive, args[0]); err != nil {
			return nil, err
		}
		args = args[1:]
	}
	if len(args) > 0 {
		return nil, rewrite.Declinef("the format has fewer verbs than arguments")
	}
	return addLiteral(parts, format[done:]), nil
}

// stringMethod is the type of an Error or String method that fmt calls.
var stringMethod = types.NewSignatureType(nil, nil, nil, nil, types.NewTuple(types.NewParam(token.NoPos, nil, "", types.Typ[types.String])), false)

// totalMethod returns the method that gives the text of arg, if it is known to
// do nothing else and never to panic.
func totalMethod(p facts.Package, arg ast.Expr) string {
	t := p.Info.TypeOf(arg)
	if stdlib.IsTotalStringer(t) {
		return "String"
	}
	// A number or a string is copied, and has no pointer that could be nil.
	named, ok := types.Unalias(t).(*types.Named)
	name := p.PrintMethod(t, "%v")
	method := types.NewMethodSet(t).Lookup(nil, name)
	if !ok || !syntax.Is[*types.Basic](t.Underlying()) || name != "String" && name != "Error" || method == nil ||
		named.Obj().Pkg() != p.Pkg.Types || p.HasMethodsOutsideBuild(named.Obj()) || p.FileOf(method.Obj().Pos()).IsTest() {
		return ""
	}
	does := p.BodyEffect(method.Obj().(*types.Func))
	if !types.Identical(method.Type(), stringMethod) || does&^facts.Reads != 0 || does != 0 && p.LaterAction(p.CursorOf(arg)) != nil {
		return ""
	}
	return name
}

func addOperand(pkg facts.Package, parts []Part, directive string, arg ast.Expr) ([]Part, error) {
	t := pkg.Info.TypeOf(arg)
	if types.IsInterface(t) {
		return nil, rewrite.Declinef("only at run time is it known how %s prints", pkg.Brief(arg))
	}
	if pkg.TypeVaries(arg) {
		return nil, rewrite.Declinef("%s may have another type in another build", pkg.Brief(arg))
	}
	if method := totalMethod(pkg, arg); method != "" && (directive == "%s" || directive == "%v") {
		return append(parts, Part{Kind: StringPart, Operand: arg, Code: pkg.Operand(arg, token.HighestPrec) + "." + method + "()", As: "string"}), nil
	}
	if method := pkg.PrintMethod(t, directive); method != "" {
		return nil, rewrite.Declinef("fmt may call the %s method of %s, and recovers if it panics", method, pkg.Brief(arg))
	}
	p, ok := plainPart(pkg, directive, arg)
	if !ok {
		return nil, rewrite.Declinef("%s of %s is not a plain verb", directive, pkg.Brief(arg))
	}
	if text, ok := pkg.ConstString(arg); ok && p.Kind == StringPart && syntax.Is[*ast.BasicLit](arg) {
		return addLiteral(parts, text), nil
	}
	return append(parts, p), nil
}

var integerBases = map[string]string{"%v": "10", "%d": "10", "%x": "16", "%o": "8", "%b": "2"}

func plainPart(p facts.Package, directive string, arg ast.Expr) (Part, bool) {
	t := p.Under(arg)
	among := func(verbs ...string) bool { return slices.Contains(verbs, directive) }
	array, isArray := t.(*types.Array)
	isString, isBytes := syntax.IsBasic(t, types.IsString), types.Identical(t, syntax.ByteSlice)
	switch {
	case isString && among("%s", "%v"):
		return NewPart(p, StringPart, arg), true
	case isBytes && among("%s"):
		return NewPart(p, BytesPart, arg), true
	case (isString || isBytes) && among("%q"):
		return newStrconvPart(p, arg, "Quote", "string", ""), true
	case (isString || isBytes || isArray && types.Identical(array.Elem(), syntax.ByteSlice.Elem())) && among("%x"):
		return NewPart(p, HexPart, arg), true
	case syntax.IsBasic(t, types.IsBoolean) && among("%t", "%v"):
		return newStrconvPart(p, arg, "Bool", "bool", ""), true
	case syntax.FitsInt32(t) && among("%c"):
		return NewPart(p, RunePart, arg), true
	case syntax.IsBasic(t, types.IsUnsigned) && !syntax.FitsInt32(t) && integerBases[directive] != "":
		return newStrconvPart(p, arg, "Uint", "uint64", ", "+integerBases[directive]), true
	case syntax.IsBasic(t, types.IsInteger) && integerBases[directive] != "":
		return newStrconvPart(p, arg, "Int", "int64", ", "+integerBases[directive]), true
	case syntax.IsBasic(t, types.IsFloat):
		return floatPart(p, directive, arg)
	}
	return Part{}, false
}

func floatPart(p facts.Package, directive string, arg ast.Expr) (Part, bool) {
	m := floatVerbRE.FindStringSubmatch(strings.Replace(directive, "%v", "%g", 1))
	if m == nil {
		return Part{}, false
	}
	precision, verb, bits := m[1], m[2], "64"
	if precision == "" {
		precision = "6"
		if strings.EqualFold(verb, "g") {
			precision = "-1"
		}
	}
	if p.Under(arg).(*types.Basic).Kind() == types.Float32 {
		// Widening a constant would skip its rounding to 32 bits.
		if p.Info.Types[arg].Value != nil {
			return Part{}, false
		}
		bits = "32"
	}
	return newStrconvPart(p, arg, "Float", "float64", ", '"+verb+"', "+precision+", "+bits), true
}

// PartsOf splits a string expression as far as it can.
func PartsOf(pkg facts.Package, e ast.Expr) []Part {
	whole := []Part{NewPart(pkg, StringPart, e)}
	if text, ok := pkg.ConstString(e); ok {
		if syntax.Is[*ast.BasicLit](e) && len(text) <= 1 {
			return addLiteral(nil, text)
		}
		return whole
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.BinaryExpr:
		return append(PartsOf(pkg, e.X), PartsOf(pkg, e.Y)...)
	case *ast.CallExpr:
		if style, ok := pkg.PrintStyle(e, "Sprint"); ok {
			if parts, err := Printed(pkg, e, style, 0); err == nil {
				return parts
			}
		} else if p, ok := callPart(pkg, e); ok {
			return []Part{p}
		}
	}
	return whole
}

// callPart describes a call or conversion that makes a string.
func callPart(pkg facts.Package, call *ast.CallExpr) (Part, bool) {
	if operand, ok := pkg.Conversion(call); ok && !pkg.TypeVaries(operand) {
		if types.Identical(pkg.Under(operand), syntax.ByteSlice) {
			return NewPart(pkg, BytesPart, operand), true
		}
		return NewPart(pkg, RunePart, operand), syntax.FitsInt32(pkg.Under(operand))
	}
	if len(call.Args) == 0 || syntax.Is[*types.Tuple](pkg.Info.TypeOf(call.Args[0])) {
		return Part{}, false
	}
	more := ""
	for _, arg := range call.Args[1:] {
		if pkg.Info.Types[arg].Value == nil {
			return Part{}, false
		}
		more += ", " + pkg.Text(arg)
	}
	switch name := pkg.Callee(call); name {
	case "strconv.Itoa":
		return newStrconvPart(pkg, call.Args[0], "Int", "int64", ", 10"), true
	case "(time.Time).Format":
		method, ok := call.Fun.(*ast.SelectorExpr)
		if !ok || !syntax.IsNamed(pkg.Info.TypeOf(method.X), "time.Time") || pkg.Info.Types[call.Args[0]].Value == nil {
			return Part{}, false
		}
		return Part{Kind: TimePart, Operand: method.X, Code: pkg.Text(method.X), More: pkg.Text(call.Args[0])}, true
	case "strconv.Quote":
		return newStrconvPart(pkg, call.Args[0], "Quote", "string", ""), true
	case "encoding/hex.EncodeToString":
		return NewPart(pkg, HexPart, call.Args[0]), true
	case "strconv.FormatInt", "strconv.FormatUint", "strconv.FormatFloat":
		verb := strings.TrimPrefix(name, "strconv.Format")
		return newStrconvPart(pkg, call.Args[0], verb, strings.ToLower(verb)+"64", more), pkg.CallEffect(call) == 0
	}
	return Part{}, false
}

// InOrder declines if taking the parts out of their calls could change the
// order in which things happen.
func InOrder(pkg facts.Package, parts []Part) error {
	for _, p := range parts {
		if p.Operand == nil {
			continue
		}
		if later := pkg.ReorderedCall(p.Operand); later != nil {
			return rewrite.Declinef("%s could then run before %s is read", pkg.Brief(later), pkg.Brief(p.Operand))
		}
	}
	return nil
}

// CallAround returns the call at the site, or the call that the site is a
// boxed argument of, if it is one that accepts says yes to.
func CallAround(c *rewrite.Change, accepts func(call syntax.Cursor) bool) (syntax.Cursor, bool) {
	if syntax.Is[*ast.CallExpr](c.At.Node()) && accepts(c.At) {
		return c.At, true
	}
	arg := syntax.Outer(c.At)
	return arg.Parent(), arg.ParentEdgeKind() == edge.CallExpr_Args && accepts(arg.Parent())
}

// NameArrays puts each array that cannot be sliced, such as the result of
// sha256.Sum256, in a variable.
func NameArrays(c *rewrite.Change, parts []Part) {
	for i, p := range parts {
		if p.Kind != HexPart || !syntax.Is[*types.Array](c.Under(p.Operand)) || c.Info.Types[p.Operand].Addressable() || p.Code != c.Text(p.Operand) {
			continue
		}
		stmt, ok := c.MovableUp(c.CursorOf(p.Operand))
		if !ok {
			c.Fail(rewrite.Declinef("%s needs a variable, and cannot be evaluated earlier", c.Brief(p.Operand)))
			return
		}
		parts[i].Code = c.Fresh("sum", "digest")
		c.InsertBefore(stmt, parts[i].Code+" := "+p.Code)
	}
}

// Converted returns a part's operand as the predeclared type with the given name.
func Converted(c *rewrite.Change, p Part, name string) string {
	if p.Kind == StringPart && p.As == name || types.Identical(types.Default(c.Info.TypeOf(p.Operand)), types.Universe.Lookup(name).Type()) {
		return p.Code
	}
	return c.Builtin(name) + "(" + p.Code + ")"
}

// AsBytes returns the operand of a HexPart as a slice.
func AsBytes(c *rewrite.Change, p Part) string {
	switch t := c.Under(p.Operand); {
	case syntax.Is[*types.Array](t):
		return syntax.Parenthesize(p.Code, token.HighestPrec) + "[:]"
	case syntax.IsBasic(t, types.IsString):
		return "[]" + c.Builtin("byte") + "(" + p.Code + ")"
	}
	return p.Code
}

func AsString(c *rewrite.Change, p Part) string {
	switch p.Kind {
	case LiteralPart:
		return quoteText(p.Literal)
	case StringPart, BytesPart:
		return Converted(c, p, "string")
	case RunePart:
		return c.Builtin("string") + "(" + Converted(c, p, "rune") + ")"
	case TimePart:
		return p.Code + ".Format(" + p.More + ")"
	case HexPart:
		return c.Std("encoding/hex", "EncodeToString") + "(" + AsBytes(c, p) + ")"
	}
	basic, _ := c.Under(p.Operand).(*types.Basic)
	switch {
	case p.Verb == "Int" && p.More == ", 10" && (syntax.FitsInt32(basic) || basic.Kind() == types.Int):
		return c.Std("strconv", "Itoa") + "(" + Converted(c, p, "int") + ")"
	case p.Verb == "Quote":
		return c.Std("strconv", "Quote") + "(" + Converted(c, p, p.As) + ")"
	}
	return c.Std("strconv", "Format"+p.Verb) + "(" + Converted(c, p, p.As) + p.More + ")"
}

// quoteText spells a string in the form that needs the fewest escapes.
func quoteText(s string) string {
	if strings.ContainsAny(s, `"\`) && !strings.Contains(s, "\t") && strconv.CanBackquote(s) {
		return "`" + s + "`"
	}
	return strconv.Quote(s)
}

// appenderRE matches the functions that appended calls.
var appenderRE = regexp.MustCompile(`^(strconv|encoding/hex|\(time\.Time\))\.Append`)

// IsScratch reports whether v is only ever used as in b.Write(f(v[:0], x)).
func IsScratch(c *rewrite.Change, v *types.Var) bool {
	return syntax.Is[*types.Array](v.Type()) && !slices.ContainsFunc(c.Uses(v), func(use syntax.Cursor) bool {
		format := use.Parent().Parent()
		name := c.Callee(format.Parent().Node())
		return c.Text(use.Parent().Node()) != v.Name()+"[:0]" || c.Captured(use, v) || !appenderRE.MatchString(c.Callee(format.Node())) ||
			name != "(*strings.Builder).Write" && name != "(*bytes.Buffer).Write"
	})
}
