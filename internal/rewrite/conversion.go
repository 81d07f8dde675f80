package rewrite

import (
	"go/ast"
	"go/types"
	"strings"
)

var dropConversion = &Rule{
	Name:  "conversion",
	Title: "Drop a conversion between string, []byte and []rune",
	Manual: `A conversion copies its text. Most functions on text have a twin that takes the
other type, and the compiler copies nothing for a map look-up or a comparison.

	strings.Contains(string(b), "id=")   →  bytes.Contains(b, []byte("id="))
	re.Match([]byte(s))                  →  re.MatchString(s)
	string(bytes.TrimSpace([]byte(s)))   →  strings.Clone(strings.TrimSpace(s))
	[]byte(fmt.Sprintf("#%d", n))        →  fmt.Appendf(nil, "#%d", n)
	for _, r := range []rune(s)          →  for _, r := range s

A converted variable moves down to the code that needs the copy:

	key := string(b)
	if v, ok := cache[key]; ok {         →  if v, ok := cache[string(b)]; ok {
	    return v                                return v
	}                                       }
	cache[key] = load(key)                  key := string(b)
	                                        cache[key] = load(key)

It is declined if the bytes may change in between. A result that was a copy stays
one, unless it is only compared or looked up. Write becomes WriteString only on a
standard type, since another writer may treat the two differently.

EqualFold is used only where it agrees on all input, which it does not for "yes":

	strings.ToLower(s) == "true"         →  strings.EqualFold(s, "true")`,
	forms: []form{undoRoundTrip, appendInsteadOfConverting, useTwin, sinkConversion, compareFolded},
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
// becomes raw, and the other texts must be conversions or constants: to
// convert a variable could copy far more than the call reads.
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
		case kindOfText(c.info.TypeOf(e)) == stringText && c.info.Types[e].Value != nil && !c.redeclared("byte"):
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

// undoRoundTrip handles string(bytes.F([]byte(s))) and its mirror image, from
// any of the three sites. The twins give the same text, also for invalid UTF-8, but
// may return a part of their input, so the last conversion's copy is made anew.
func undoRoundTrip(c *change) error {
	for at, up := c.at, 0; up < 3 && is[*ast.CallExpr](at.Node()); at, up = at.Parent(), up+1 {
		inner, kind := c.textConversion(at.Node())
		call, ok := inner.(*ast.CallExpr)
		if !ok || !twins[c.callee(call)].yieldsText || is[*types.Named](types.Unalias(c.info.TypeOf(at.Node().(ast.Expr)))) {
			continue
		}
		original, between := c.textConversion(call.Args[0])
		if between == notText || kind == runeText {
			continue
		}
		text, ok := c.twinCall(call, call.Args[0], c.text(original))
		switch name := c.callee(call); {
		case !ok:
			continue
		case kind == stringText && strings.HasPrefix(name, "(*regexp.Regexp).Replace"):
			c.replace(at.Node(), text()) // which is always new
		case kind == stringText:
			c.replace(at.Node(), c.cloned(at, text()))
		case strings.HasPrefix(name, "strings.Trim"):
			// The result is a copy, and never nil.
			c.replace(at.Node(), c.builtin("append")+"([]"+c.builtin("byte")+"{}, "+text()+"...)")
		case strings.HasPrefix(name, "strings.To"):
			c.needs("go1.21", "slices.Clip")
			c.replace(at.Node(), c.std("slices", "Clip")+"("+text()+")")
		default:
			return declinef("the twin of %s may return nil for empty text", name)
		}
		c.describef("work on %s itself", c.brief(original))
		return nil
	}
	return ErrNoMatch
}

// cloned spells a copy of a string that takes the place of the expression at at,
// unless nothing there can keep it.
func (c *change) cloned(at cursor, text string) string {
	if c.onlyLookedAt(outer(at)) {
		return text
	}
	c.needs("go1.18", "strings.Clone")
	return c.std("strings", "Clone") + "(" + text + ")"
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
	if kind != byteText || !ok || !types.Identical(c.info.TypeOf(at.Node().(ast.Expr)), byteSlice) {
		return ErrNoMatch
	}
	c.describef("format straight into bytes")
	args := c.file.Between(call.Lparen+1, call.Rparen)
	switch name := c.callee(call); name {
	case "strconv.Itoa":
		c.replace(at.Node(), c.std("strconv", "AppendInt")+"("+c.builtin("nil")+", "+c.builtin("int64")+"("+args+"), 10)")
		return nil
	case "strconv.FormatInt", "strconv.FormatUint", "strconv.FormatBool":
		c.replace(at.Node(), c.std("strconv", "Append"+strings.TrimPrefix(name, "strconv.Format"))+"("+c.builtin("nil")+", "+args+")")
		return nil
	case "fmt.Sprintf":
	default:
		return ErrNoMatch
	}
	format, _ := c.literalString(call.Args[0])
	literal, _, _ := strings.Cut(format, "%")
	if literal == "" && !strings.HasSuffix(format, "\n") && (!strings.HasPrefix(format, "%d") || len(call.Args) < 2 || !printsPlainly(c.info.TypeOf(call.Args[1]))) {
		return declinef("the text may be empty, and fmt.Appendf would then return nil")
	}
	c.needs("go1.19", "fmt.Appendf")
	c.replace(at.Node(), c.std("fmt", "Appendf")+"("+c.builtin("nil")+", "+args+")")
	return nil
}
