package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// A part is a piece of a string that is being built.
type part struct {
	kind partKind
	// literal is the text of a literalPart, which has no operand.
	literal string
	operand ast.Expr
	// code is the operand's source, or a variable that holds its value.
	code string
	// A strconvPart is strconv.Format<verb>(<as>(operand)<more>). A stringPart
	// has as set if code is already of that type, whatever the operand's.
	verb, as, more string
}

func (p part) neverEmpty() bool {
	return p.kind == literalPart || p.kind == runePart || p.kind == strconvPart
}

type partKind int

const (
	literalPart partKind = iota
	stringPart
	bytesPart
	runePart
	hexPart
	strconvPart
	timePart // operand.Format(more)
)

func (u unit) newPart(kind partKind, operand ast.Expr) part {
	return part{kind: kind, operand: operand, code: u.text(operand)}
}

func (u unit) newStrconvPart(operand ast.Expr, verb, as, more string) part {
	p := u.newPart(strconvPart, operand)
	p.verb, p.as, p.more = verb, as, more
	return p
}

func addLiteral(parts []part, text string) []part {
	if n := len(parts); n > 0 && parts[n-1].kind == literalPart {
		parts[n-1].literal += text
	} else if text != "" {
		parts = append(parts, part{literal: text})
	}
	return parts
}

// printStyle returns "f", "ln" or "" for a call of one of fmt's functions with
// the given stem, such as "Sprint".
func (u unit) printStyle(n ast.Node, stem string) (string, bool) {
	style, ok := strings.CutPrefix(u.callee(n), "fmt."+stem)
	return style, ok && (style == "" || style == "f" || style == "ln")
}

// printed splits what a call of fmt prints, from its arguments after skip.
func (u unit) printed(call *ast.CallExpr, style string, skip int) ([]part, error) {
	if call.Ellipsis != token.NoPos || len(call.Args) < skip || len(call.Args) == 1 && is[*types.Tuple](u.info.TypeOf(call.Args[0])) {
		return nil, declinef("the arguments of %s are not written out", u.brief(call.Fun))
	}
	args := call.Args[skip:]
	if style == "f" {
		format, ok := u.literalString(args[0])
		if !ok {
			return nil, declinef("the format %s is not a literal", u.brief(args[0]))
		}
		if strings.Contains(u.text(args[0]), "\n") {
			return nil, declinef("the format is a template of several lines")
		}
		return u.formatted(format, args[1:])
	}
	var parts []part
	for i, arg := range args {
		if i > 0 && (style == "ln" || !isBasic(u.under(arg), types.IsString) && !isBasic(u.under(args[i-1]), types.IsString)) {
			parts = addLiteral(parts, " ")
		}
		var err error
		if parts, err = u.addOperand(parts, "%v", arg); err != nil {
			return nil, err
		}
	}
	if style == "ln" {
		parts = addLiteral(parts, "\n")
	}
	return parts, nil
}

var (
	directiveRE = regexp.MustCompile(`(?s)%[-+# \d.*\[\]]*.?`)
	floatVerbRE = regexp.MustCompile(`^%(?:\.([1-9]?\d))?([efgEG])$`)
)

func (u unit) formatted(format string, args []ast.Expr) ([]part, error) {
	var parts []part
	done := 0
	for _, span := range directiveRE.FindAllStringIndex(format, -1) {
		parts = addLiteral(parts, format[done:span[0]])
		directive := format[span[0]:span[1]]
		done = span[1]
		if directive == "%%" {
			parts = addLiteral(parts, "%")
			continue
		}
		if len(args) == 0 {
			return nil, declinef("the format has more verbs than arguments")
		}
		var err error
		if parts, err = u.addOperand(parts, directive, args[0]); err != nil {
			return nil, err
		}
		args = args[1:]
	}
	if len(args) > 0 {
		return nil, declinef("the format has fewer verbs than arguments")
	}
	return addLiteral(parts, format[done:]), nil
}

// totalStringers are the types whose String method never panics.
var totalStringers = []string{"time.Duration", "time.Time", "time.Month", "time.Weekday"}

// stringMethod is the type of an Error or String method that fmt calls.
var stringMethod = types.NewSignatureType(nil, nil, nil, nil, types.NewTuple(types.NewParam(token.NoPos, nil, "", types.Typ[types.String])), false)

// totalMethod returns the method that gives the text of arg, if it is known to
// do nothing else and never to panic.
func (u unit) totalMethod(arg ast.Expr) string {
	t := u.info.TypeOf(arg)
	if slices.ContainsFunc(totalStringers, func(name string) bool { return isNamed(t, name) }) {
		return "String"
	}
	// A number or a string is copied, and has no pointer that could be nil.
	named, ok := types.Unalias(t).(*types.Named)
	name := u.printMethod(t, "%v")
	method := types.NewMethodSet(t).Lookup(nil, name)
	if !ok || !is[*types.Basic](t.Underlying()) || name != "String" && name != "Error" || method == nil ||
		named.Obj().Pkg() != u.pkg.Types || u.hasMethodsOutsideBuild(named.Obj()) || u.fileOf(method.Obj().Pos()).IsTest() {
		return ""
	}
	does := u.bodyEffect(method.Obj().(*types.Func))
	if !types.Identical(method.Type(), stringMethod) || does&^reads != 0 || does != 0 && u.laterAction(u.cursorOf(arg)) != nil {
		return ""
	}
	return name
}

func (u unit) addOperand(parts []part, directive string, arg ast.Expr) ([]part, error) {
	t := u.info.TypeOf(arg)
	if types.IsInterface(t) {
		return nil, declinef("only at run time is it known how %s prints", u.brief(arg))
	}
	if u.typeVaries(arg) {
		return nil, declinef("%s may have another type in another build", u.brief(arg))
	}
	if method := u.totalMethod(arg); method != "" && (directive == "%s" || directive == "%v") {
		return append(parts, part{kind: stringPart, operand: arg, code: u.operand(arg, token.HighestPrec) + "." + method + "()", as: "string"}), nil
	}
	if method := u.printMethod(t, directive); method != "" {
		return nil, declinef("fmt may call the %s method of %s, and recovers if it panics", method, u.brief(arg))
	}
	p, ok := u.plainPart(directive, arg)
	if !ok {
		return nil, declinef("%s of %s is not a plain verb", directive, u.brief(arg))
	}
	if text, ok := u.constString(arg); ok && p.kind == stringPart && is[*ast.BasicLit](arg) {
		return addLiteral(parts, text), nil
	}
	return append(parts, p), nil
}

// printMethod returns the method through which fmt would print a t, or "".
func (u unit) printMethod(t types.Type, directive string) string {
	methods := []string{"Format"}
	if strings.ContainsAny(directive, "vsqxX") {
		methods = append(methods, "Error", "String", "GoString")
	}
	if i := slices.IndexFunc(methods, func(name string) bool { return types.NewMethodSet(t).Lookup(nil, name) != nil }); i >= 0 {
		return methods[i]
	}
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() == u.pkg.Types && u.hasMethodsOutsideBuild(named.Obj()) {
		return "String" // which a file for another system may declare
	}
	return ""
}

var integerBases = map[string]string{"%v": "10", "%d": "10", "%x": "16", "%o": "8", "%b": "2"}

func (u unit) plainPart(directive string, arg ast.Expr) (part, bool) {
	t := u.under(arg)
	among := func(verbs ...string) bool { return slices.Contains(verbs, directive) }
	array, isArray := t.(*types.Array)
	isString, isBytes := isBasic(t, types.IsString), types.Identical(t, byteSlice)
	switch {
	case isString && among("%s", "%v"):
		return u.newPart(stringPart, arg), true
	case isBytes && among("%s"):
		return u.newPart(bytesPart, arg), true
	case (isString || isBytes) && among("%q"):
		return u.newStrconvPart(arg, "Quote", "string", ""), true
	case (isString || isBytes || isArray && types.Identical(array.Elem(), byteSlice.Elem())) && among("%x"):
		return u.newPart(hexPart, arg), true
	case isBasic(t, types.IsBoolean) && among("%t", "%v"):
		return u.newStrconvPart(arg, "Bool", "bool", ""), true
	case fitsInt32(t) && among("%c"):
		return u.newPart(runePart, arg), true
	case isBasic(t, types.IsUnsigned) && !fitsInt32(t) && integerBases[directive] != "":
		return u.newStrconvPart(arg, "Uint", "uint64", ", "+integerBases[directive]), true
	case isBasic(t, types.IsInteger) && integerBases[directive] != "":
		return u.newStrconvPart(arg, "Int", "int64", ", "+integerBases[directive]), true
	case isBasic(t, types.IsFloat):
		return u.floatPart(directive, arg)
	}
	return part{}, false
}

func fitsInt32(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && slices.Contains([]types.BasicKind{types.Int8, types.Int16, types.Int32, types.Uint8, types.Uint16}, basic.Kind())
}

func (u unit) floatPart(directive string, arg ast.Expr) (part, bool) {
	m := floatVerbRE.FindStringSubmatch(strings.Replace(directive, "%v", "%g", 1))
	if m == nil {
		return part{}, false
	}
	precision, verb, bits := m[1], m[2], "64"
	if precision == "" {
		precision = "6"
		if strings.EqualFold(verb, "g") {
			precision = "-1"
		}
	}
	if u.under(arg).(*types.Basic).Kind() == types.Float32 {
		// Widening a constant would skip its rounding to 32 bits.
		if u.info.Types[arg].Value != nil {
			return part{}, false
		}
		bits = "32"
	}
	return u.newStrconvPart(arg, "Float", "float64", ", '"+verb+"', "+precision+", "+bits), true
}

// partsOf splits a string expression as far as it can.
func (u unit) partsOf(e ast.Expr) []part {
	whole := []part{u.newPart(stringPart, e)}
	if text, ok := u.constString(e); ok {
		if is[*ast.BasicLit](e) && len(text) <= 1 {
			return addLiteral(nil, text)
		}
		return whole
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.BinaryExpr:
		return append(u.partsOf(e.X), u.partsOf(e.Y)...)
	case *ast.CallExpr:
		if style, ok := u.printStyle(e, "Sprint"); ok {
			if parts, err := u.printed(e, style, 0); err == nil {
				return parts
			}
		} else if p, ok := u.callPart(e); ok {
			return []part{p}
		}
	}
	return whole
}

// callPart describes a call or conversion that makes a string.
func (u unit) callPart(call *ast.CallExpr) (part, bool) {
	if operand, ok := u.conversion(call); ok {
		if types.Identical(u.under(operand), byteSlice) {
			return u.newPart(bytesPart, operand), true
		}
		return u.newPart(runePart, operand), fitsInt32(u.under(operand))
	}
	if len(call.Args) == 0 || is[*types.Tuple](u.info.TypeOf(call.Args[0])) {
		return part{}, false
	}
	more := ""
	for _, arg := range call.Args[1:] {
		if u.info.Types[arg].Value == nil {
			return part{}, false
		}
		more += ", " + u.text(arg)
	}
	switch name := u.callee(call); name {
	case "strconv.Itoa":
		return u.newStrconvPart(call.Args[0], "Int", "int64", ", 10"), true
	case "(time.Time).Format":
		method, ok := call.Fun.(*ast.SelectorExpr)
		if !ok || !isNamed(u.info.TypeOf(method.X), "time.Time") || u.info.Types[call.Args[0]].Value == nil {
			return part{}, false
		}
		p := u.newPart(timePart, method.X)
		p.more = u.text(call.Args[0])
		return p, true
	case "strconv.Quote":
		return u.newStrconvPart(call.Args[0], "Quote", "string", ""), true
	case "encoding/hex.EncodeToString":
		return u.newPart(hexPart, call.Args[0]), true
	case "strconv.FormatInt", "strconv.FormatUint", "strconv.FormatFloat":
		verb := strings.TrimPrefix(name, "strconv.Format")
		return u.newStrconvPart(call.Args[0], verb, strings.ToLower(verb)+"64", more), u.callEffect(call) == 0
	}
	return part{}, false
}

// inOrder declines if taking the parts out of their calls could change the
// order in which things happen.
func (u unit) inOrder(parts []part) error {
	for _, p := range parts {
		if p.operand == nil {
			continue
		}
		if later := u.overtaken(p.operand); later != nil {
			return declinef("%s could then run before %s is read", u.brief(later), u.brief(p.operand))
		}
	}
	return nil
}
