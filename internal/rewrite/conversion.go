package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
)

var dropConversion = &Rule{
	Name:  "conversion",
	Title: "Drop a conversion between string, []byte and []rune",
	Manual: `A conversion copies its text. Most functions on text have a twin that takes the
other type, and the compiler copies nothing for a map look-up or a comparison.

	strings.Contains(string(b), "id=")   bytes.Contains(b, []byte("id="))
	re.Match([]byte(s))                  re.MatchString(s)
	string(bytes.TrimSpace([]byte(s)))   strings.TrimSpace(s)
	[]byte(fmt.Sprintf("#%d", n))        fmt.Appendf(nil, "#%d", n)
	for _, r := range []rune(s)          for _, r := range s

A converted variable moves down to the code that needs the copy:

	key := string(b)
	if v, ok := cache[key]; ok {         if v, ok := cache[string(b)]; ok {
	    return v                             return v
	}                                    }
	cache[key] = load(key)               key := string(b)
	                                     cache[key] = load(key)

It is declined if the bytes may change in between. Write becomes WriteString only
on a standard type, since another writer may treat the two differently.`,
	forms: []form{undoRoundTrip, appendInsteadOfConverting, useTwin, sinkConversion},
}

// A textKind is a type that holds text.
type textKind int

const (
	notText textKind = iota
	stringText
	byteText
	runeText
)

func kindOfText(t types.Type) textKind {
	switch under := t.Underlying(); {
	case isBasic(t, types.IsString):
		return stringText
	case types.Identical(under, byteSlice):
		return byteText
	case types.Identical(under, types.NewSlice(types.Typ[types.Rune])):
		return runeText
	}
	return notText
}

// textConversion returns the operand and the new kind of a conversion from
// []byte to string, or from string to []byte or []rune.
func (u unit) textConversion(n ast.Node) (ast.Expr, textKind) {
	if operand, ok := u.conversion(n); ok {
		from, to := kindOfText(u.info.TypeOf(operand)), kindOfText(u.info.TypeOf(n.(ast.Expr)))
		if from == byteText && to == stringText || from == stringText && to > stringText {
			return operand, to
		}
	}
	return nil, notText
}

// A twin is the function that does the same for the other kind of text.
type twin struct {
	name  string
	texts int // how many of the first arguments change their type
	// yieldsText is set if the result changes its type too.
	yieldsText bool
}

var twins = func() map[string]twin {
	table := map[string]twin{}
	add := func(forBytes, forString string, texts int, yieldsText bool) {
		table[forBytes], table[forString] = twin{forString, texts, yieldsText}, twin{forBytes, texts, yieldsText}
	}
	both := func(texts int, yieldsText bool, names string) {
		for name := range strings.FieldsSeq(names) {
			add("bytes."+name, "strings."+name, texts, yieldsText)
		}
	}
	both(2, false, "Compare Contains Count EqualFold HasPrefix HasSuffix Index LastIndex")
	both(1, false, "ContainsAny ContainsRune IndexAny IndexByte IndexRune LastIndexAny LastIndexByte")
	both(1, true, "ToLower ToUpper Trim TrimLeft TrimRight TrimSpace")
	both(2, true, "TrimPrefix TrimSuffix")
	both(3, true, "Replace ReplaceAll")
	for _, name := range []string{"DecodeRune", "DecodeLastRune", "FullRune", "RuneCount"} {
		add("unicode/utf8."+name, "unicode/utf8."+name+"InString", 1, false)
	}
	add("unicode/utf8.Valid", "unicode/utf8.ValidString", 1, false)
	const re = "(*regexp.Regexp)."
	add(re+"Match", re+"MatchString", 1, false)
	for _, find := range []string{"Find", "FindAll"} {
		add(re+find+"Index", re+find+"StringIndex", 1, false)
		add(re+find+"SubmatchIndex", re+find+"StringSubmatchIndex", 1, false)
	}
	add(re+"Find", re+"FindString", 1, true)
	add(re+"ReplaceAll", re+"ReplaceAllString", 2, true)
	add(re+"ReplaceAllLiteral", re+"ReplaceAllLiteralString", 2, true)
	for _, writer := range []string{"(*bytes.Buffer).", "(*strings.Builder).", "(*os.File).", "(*hash/maphash.Hash)."} {
		add(writer+"Write", writer+"WriteString", 1, false)
	}
	return table
}()

// twinCall returns the call with the twin as its callee. The argument arg
// becomes raw, and the other texts must be constants or conversions.
func (c *change) twinCall(call *ast.CallExpr, arg ast.Node, raw string) (func() string, bool) {
	t, ok := twins[c.callee(call)]
	sel, isSelector := call.Fun.(*ast.SelectorExpr)
	if !ok || !isSelector || len(call.Args) < t.texts || c.info.Types[sel.X].IsType() {
		return nil, false
	}
	// The outer type of an embedded field may have a method of the twin's name.
	if method := c.info.Selections[sel]; method != nil && len(method.Index()) > 1 {
		return nil, false
	}
	args := make([]string, len(call.Args))
	for i, e := range call.Args {
		operand, kind := c.textConversion(e)
		switch {
		case e == arg && i < t.texts:
			args[i] = raw
		case e == arg || !c.pure(e):
			return nil, false
		case i >= t.texts:
			args[i] = c.text(e)
		case kind != notText:
			args[i] = c.text(operand)
		case c.info.Types[e].Value != nil && !c.redeclared("byte"):
			args[i] = "[]byte(" + c.text(e) + ")"
		default:
			return nil, false
		}
	}
	return func() string {
		dot := strings.LastIndex(t.name, ".")
		callee := c.text(sel.X) + t.name[dot:]
		if t.name[0] != '(' {
			callee = c.std(t.name[:dot], t.name[dot+1:])
		}
		return callee + "(" + strings.Join(args, ", ") + ")"
	}, true
}

// undoRoundTrip handles string(bytes.F([]byte(s))), from any of its three sites.
func undoRoundTrip(c *change) error {
	for at, up := c.at, 0; up < 3 && is[*ast.CallExpr](at.Node()); at, up = at.Parent(), up+1 {
		inner, kind := c.textConversion(at.Node())
		call, ok := inner.(*ast.CallExpr)
		if kind != stringText || !ok || !twins[c.callee(call)].yieldsText || !types.Identical(c.info.TypeOf(at.Node().(ast.Expr)), types.Typ[types.String]) {
			continue
		}
		if s, kind := c.textConversion(call.Args[0]); kind == byteText {
			if text, ok := c.twinCall(call, call.Args[0], c.text(s)); ok {
				c.replace(at.Node(), text())
				c.describef("work on the string itself")
				return nil
			}
		}
	}
	return ErrNoMatch
}

// appendInsteadOfConverting handles []byte(f()), where f builds a string that
// is never empty, so that the result is never nil either.
func appendInsteadOfConverting(c *change) error {
	at := c.at
	if _, kind := c.textConversion(at.Node()); kind == notText {
		at = at.Parent()
	}
	operand, kind := c.textConversion(at.Node())
	call, ok := operand.(*ast.CallExpr)
	if kind != byteText || !ok || !types.Identical(c.info.TypeOf(at.Node().(ast.Expr)), byteSlice) || c.callee(call) != "fmt.Sprintf" {
		return ErrNoMatch
	}
	format, _ := c.constString(call.Args[0])
	literal, _, _ := strings.Cut(format, "%")
	if literal == "" && !strings.HasSuffix(format, "\n") && (!strings.HasPrefix(format, "%d") || len(call.Args) < 2 || !printsPlainly(c.info.TypeOf(call.Args[1]))) {
		return declinef("the text may be empty, and fmt.Appendf would then return nil")
	}
	c.needs("go1.19", "fmt.Appendf")
	c.replace(at.Node(), c.std("fmt", "Appendf")+"("+c.builtin("nil")+", "+c.file.Between(call.Lparen+1, call.End()))
	c.describef("format straight into bytes")
	return nil
}

// useTwin handles a conversion whose result is used at once.
func useTwin(c *change) error {
	operand, kind := c.textConversion(c.at.Node())
	if kind == notText {
		return ErrNoMatch
	}
	at := outer(c.at)
	apply, compiler := c.withoutCopy(at, operand, c.text(operand), kind)
	if apply == nil || compiler {
		if call, ok := at.Parent().Node().(*ast.CallExpr); ok && kind == byteText && strings.HasSuffix(c.callee(call), ").Write") {
			return declinef("%s is not known to treat WriteString as it does Write", c.brief(call.Fun))
		}
		return ErrNoMatch
	}
	apply()
	c.describef("use %s without converting it", c.brief(operand))
	return nil
}

// withoutCopy returns the edit that makes the expression around use work on
// raw, the text of the operand that was converted to the given kind, or nil.
// compiler is set if the edit repeats the conversion where it costs nothing.
func (c *change) withoutCopy(use cursor, operand ast.Expr, raw string, kind textKind) (apply func(), compiler bool) {
	parent := use.Parent()
	put := func(at cursor, text string) func() { return func() { c.replaceExpr(at, text) } }
	if kind == runeText {
		return c.withoutRunes(use, operand, raw), false
	}
	switch n := parent.Node().(type) {
	case *ast.IndexExpr:
		if c.accessAt(parent) != loaded {
			return nil, false
		}
		if role(use) == edge.IndexExpr_X {
			return put(use, raw), false
		}
		if m, ok := c.under(n.X).(*types.Map); !ok || !isBasic(m.Key(), types.IsString) {
			return nil, false
		}
	case *ast.BinaryExpr:
		if kind != stringText || n.Op != token.ADD && n.Op.Precedence() != token.EQL.Precedence() {
			return nil, false
		}
	case *ast.SwitchStmt:
	case *ast.CallExpr:
		if role(use) != edge.CallExpr_Args {
			return nil, false
		}
		return c.callWithoutCopy(use, operand, raw, kind), false
	default:
		return nil, false
	}
	if kind != stringText {
		return nil, false
	}
	return func() {
		c.replace(use.Node(), c.typeText(c.info.TypeOf(use.Node().(ast.Expr)), use.Node().Pos())+"("+raw+")")
	}, true
}

func (c *change) callWithoutCopy(use cursor, operand ast.Expr, raw string, kind textKind) func() {
	at := use.Parent()
	call := at.Node().(*ast.CallExpr)
	_, i := use.ParentEdge()
	_, back := c.textConversion(call)
	switch name := c.callee(call); {
	case name == "len", i == 1 && (name == "copy" || name == "append" && call.Ellipsis.IsValid()):
		return func() { c.replace(use.Node(), raw) }
	case back == stringText && types.Identical(c.info.TypeOf(call), c.info.TypeOf(operand)) && is[*ast.Ident](use.Node()):
		return func() { c.replaceExpr(at, raw) }
	case name == "bytes.NewReader" || name == "bytes.NewBuffer":
		if slices.Contains(plainConsumers, c.callee(at.Parent().Node())) {
			return func() { c.replace(call, c.std("strings", "NewReader")+"("+raw+")") }
		}
	case name == "(*bytes.Buffer).WriteString" && !c.neverRead(call.Fun) && (c.local(sliced(operand)) == nil || !c.ownsArray(c.local(sliced(operand)))):
		// Growing may slide the unread bytes over those that were read, and
		// the operand could be some of them.
	case !twins[name].yieldsText:
		if text, ok := c.twinCall(call, use.Node(), raw); ok {
			return func() { c.replace(call, text()) }
		}
	}
	return nil
}

// plainConsumers only read from a reader, and never show it to other code.
var plainConsumers = []string{"bufio.NewScanner", "encoding/json.NewDecoder", "encoding/csv.NewReader", "io.ReadAll", "io/ioutil.ReadAll"}

// neverRead reports whether a method's receiver is a local buffer that only
// gets written to.
func (u unit) neverRead(method ast.Expr) bool {
	sel, ok := method.(*ast.SelectorExpr)
	if !ok || u.local(sel.X) == nil {
		return false
	}
	v := u.local(sel.X)
	return v.Kind() == types.LocalVar && u.isNewBuffer(v) && !slices.ContainsFunc(u.uses(v), func(use cursor) bool {
		name, _ := u.bufferCall(use)
		return name == "" || name == "Next" || name == "WriteTo" || strings.HasPrefix(name, "Read")
	})
}

// withoutRunes is withoutCopy for a []rune.
func (c *change) withoutRunes(use cursor, operand ast.Expr, raw string) func() {
	parent := use.Parent()
	if !types.Identical(types.Default(c.info.TypeOf(operand)), types.Typ[types.String]) {
		return nil
	}
	switch n := parent.Node().(type) {
	case *ast.RangeStmt:
		// The first rune is at index 0 either way.
		if i := c.local(n.Key); role(use) != edge.RangeStmt_X || n.Tok == token.ASSIGN || i != nil && slices.ContainsFunc(c.uses(i), func(use cursor) bool { return !c.comparedWithZero(use) }) {
			return nil
		}
		return func() { c.replace(use.Node(), raw) }
	case *ast.CallExpr:
		// Counting again in each round of a loop would take quadratic time.
		if v := c.local(use.Node().(ast.Expr)); c.callee(n) == "len" && v != nil && !repeats(use, v.Pos()) {
			return func() { c.replace(n, c.std("unicode/utf8", "RuneCountInString")+"("+raw+")") }
		}
	case *ast.IndexExpr:
		k, constant := c.constInt(n.Index)
		stmt, _ := statementOf(use)
		s := c.local(operand)
		if !constant || k != 0 || c.accessAt(parent) != loaded || s == nil || c.reassigned(s) || within(s.Pos(), stmt.Node()) {
			return nil
		}
		runes := c.local(n.X)
		if !(supposition{c.unit, s, 0}).rulesOut(use) && (runes == nil || c.reassigned(runes) || !(supposition{c.unit, runes, 0}).rulesOut(use)) {
			return nil
		}
		return func() {
			name := c.fresh("first", "r")
			c.insertBefore(stmt, name+", _ := "+c.std("unicode/utf8", "DecodeRuneInString")+"("+raw+")")
			c.replace(n, name)
		}
	}
	return nil
}

func (u unit) comparedWithZero(c cursor) bool {
	test, ok := c.Parent().Node().(*ast.BinaryExpr)
	if !ok || test.Op.Precedence() != token.EQL.Precedence() {
		return false
	}
	n, ok := u.constInt(test.Y)
	return ok && n == 0
}
