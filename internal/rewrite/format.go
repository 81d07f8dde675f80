package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/edge"
)

var formatWithoutFmt = &Rule{
	Name:  "format",
	Title: "Format without fmt",
	Manual: `Each argument of fmt is boxed in an interface, which usually allocates. For
plain verbs, concatenation, strconv and hex give the same text:

	fmt.Sprintf("%s:%d", host, port)  →  host + ":" + strconv.Itoa(port)
	fmt.Sprintf("%x", sum)            →  hex.EncodeToString(sum[:])
	fmt.Sprint(id)                    →  strconv.FormatUint(id, 10)
	fmt.Errorf("no key %q", key)      →  errors.New("no key " + strconv.Quote(key))

The plain verbs are %s, %q and %x of strings and bytes, %d, %x, %X, %o, %b and
%c of integers, %e, %f and %g with or without a precision, %t, and %v of any
basic type, and of package time's Duration, Time, Month and Weekday. The String
method of your own number or string type is called directly, if it only computes
and cannot panic. Sprint and Sprintln are covered too.

It declines flags and widths, %w, interfaces, and any other type whose Format,
Error or String method fmt would call. It leaves a format that has a name or
several lines, text that would not fit on one line, and a call such as
Sprint(s), which may be there to make a copy. It also declines if a later call
in the statement could change an argument before it is read.`,
	forms:     []form{concatenate},
	unescapes: true,
}

// callAround returns the call at the site, or the call that the site is a
// boxed argument of, if it is one that accepts says yes to.
func (c *change) callAround(accepts func(call cursor) bool) (cursor, bool) {
	if is[*ast.CallExpr](c.at.Node()) && accepts(c.at) {
		return c.at, true
	}
	arg := outer(c.at)
	return arg.Parent(), role(arg) == edge.CallExpr_Args && accepts(arg.Parent())
}

// printCall returns the site's call of Errorf, or of Sprint and its like.
func (c *change) printCall() (cursor, bool) {
	return c.callAround(func(call cursor) bool {
		_, ok := c.printStyle(call.Node(), "Sprint")
		return ok || c.callee(call.Node()) == "fmt.Errorf"
	})
}

// The most that reads as well as a format does.
const (
	maxConversions = 3
	maxSumWidth    = 100
)

// concatenate is safe because each part spells what fmt prints for its verb and
// its type, which is the same in every build, and runs no code that can panic or
// act. inOrder keeps the order of evaluation. Time and memory stay linear in the
// text, which is copied at most twice, as before.
//
// The result of fmt is always a copy. A concatenation is one unless just one
// operand is not empty, in which case it is that operand. So if a part is a string
// from elsewhere, another must never be empty.
func concatenate(c *change) error {
	at, ok := c.printCall()
	if !ok {
		return ErrNoMatch
	}
	call := at.Node().(*ast.CallExpr)
	style, isString := c.printStyle(call, "Sprint")
	if !isString {
		style = "f"
	}
	parts, err := c.printed(call, style, 0)
	if err != nil {
		return err
	}
	if len(parts) == 0 {
		return ErrNoMatch
	}
	if err := c.inOrder(parts); err != nil {
		return err
	}
	if i := slices.IndexFunc(parts, func(p part) bool { return p.kind == stringPart }); i >= 0 && !slices.ContainsFunc(parts, part.neverEmpty) {
		return declinef("the result might no longer be a copy of %s", c.brief(parts[i].operand))
	}
	c.nameArrays(parts)
	var terms []string
	conversions := 0
	for _, p := range parts {
		terms = append(terms, c.asString(p))
		if p.kind == strconvPart || p.kind == hexPart {
			conversions++
		}
	}
	sum := strings.Join(terms, " + ")
	if conversions > maxConversions || len(sum) > maxSumWidth {
		return declinef("the text would be much harder to read without its format")
	}
	c.describef("build the text without fmt")
	switch {
	case !isString:
		c.replace(call, c.std("errors", "New")+"("+sum+")")
	case role(at) == edge.BinaryExpr_Y && at.Parent().Node().(*ast.BinaryExpr).Op == token.ADD:
		c.replace(call, sum)
	default:
		c.replaceExpr(at, sum)
	}
	return nil
}

// nameArrays puts each array that cannot be sliced, such as the result of
// sha256.Sum256, in a variable.
func (c *change) nameArrays(parts []part) {
	for i, p := range parts {
		if p.kind != hexPart || !is[*types.Array](c.under(p.operand)) || c.info.Types[p.operand].Addressable() || p.code != c.text(p.operand) {
			continue
		}
		stmt, ok := c.movableUp(c.cursorOf(p.operand))
		if !ok {
			c.fail(declinef("%s needs a variable, and cannot be evaluated earlier", c.brief(p.operand)))
			return
		}
		parts[i].code = c.fresh("sum", "digest")
		c.insertBefore(stmt, parts[i].code+" := "+p.code)
	}
}

// converted returns a part's operand as the predeclared type with the given name.
func (c *change) converted(p part, name string) string {
	if p.kind == stringPart && p.as == name || types.Identical(types.Default(c.info.TypeOf(p.operand)), types.Universe.Lookup(name).Type()) {
		return p.code
	}
	return c.builtin(name) + "(" + p.code + ")"
}

// asBytes returns the operand of a hexPart as a slice.
func (c *change) asBytes(p part) string {
	switch t := c.under(p.operand); {
	case is[*types.Array](t):
		return bind(p.code, token.HighestPrec) + "[:]"
	case isBasic(t, types.IsString):
		return "[]" + c.builtin("byte") + "(" + p.code + ")"
	}
	return p.code
}

func (c *change) asString(p part) string {
	switch p.kind {
	case literalPart:
		return quoteText(p.literal)
	case stringPart, bytesPart:
		return c.converted(p, "string")
	case runePart:
		return c.builtin("string") + "(" + c.converted(p, "rune") + ")"
	case timePart:
		return p.code + ".Format(" + p.more + ")"
	case hexPart:
		return c.std("encoding/hex", "EncodeToString") + "(" + c.asBytes(p) + ")"
	}
	basic, _ := c.under(p.operand).(*types.Basic)
	switch {
	case p.verb == "Int" && p.more == ", 10" && (fitsInt32(basic) || basic.Kind() == types.Int):
		return c.std("strconv", "Itoa") + "(" + c.converted(p, "int") + ")"
	case p.verb == "Quote":
		return c.std("strconv", "Quote") + "(" + c.converted(p, p.as) + ")"
	}
	return c.std("strconv", "Format"+p.verb) + "(" + c.converted(p, p.as) + p.more + ")"
}

// quoteText spells a string in the form that needs the fewest escapes.
func quoteText(s string) string {
	if strings.ContainsAny(s, `"\`) && !strings.Contains(s, "\t") && strconv.CanBackquote(s) {
		return "`" + s + "`"
	}
	return strconv.Quote(s)
}
