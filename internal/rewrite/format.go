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

Text with several numbers, or with leading zeros as in %02d, is built on the
stack, so that only the result is allocated. A small function does the padding:

	fmt.Sprintf("%d:%02d", h, m)  →  buf := make([]byte, 0, 64)
	                                 buf = strconv.AppendInt(buf, int64(h), 10)
	                                 buf = append(buf, ':')
	                                 buf = appendPadded(buf, int64(m), 10, 2)

It declines other flags and widths, %w, interfaces, and any other type whose
Format, Error or String method fmt would call. It also declines if a later call
in the statement could change an argument before it is read.`,
	forms: []form{formatInBuffer, concatenate},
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

// partsPrinted splits the text of a call that printCall found.
func (u unit) partsPrinted(call *ast.CallExpr) (parts []part, isError bool, err error) {
	style, isString := u.printStyle(call, "Sprint")
	if !isString {
		style = "f"
	}
	parts, err = u.printed(call, style, 0)
	return parts, !isString, err
}

func concatenate(c *change) error {
	at, ok := c.printCall()
	if !ok {
		return ErrNoMatch
	}
	call := at.Node().(*ast.CallExpr)
	parts, isError, err := c.partsPrinted(call)
	if err != nil {
		return err
	}
	if err := c.inOrder(parts); err != nil {
		return err
	}
	if slices.ContainsFunc(parts, part.isPadded) {
		return declinef("a padded number needs statements of its own, which do not fit here")
	}
	// Where strings may be views of bytes, the copy may be the point.
	if c.importsUnsafe() && !slices.ContainsFunc(parts, func(p part) bool { return p.kind != stringPart && p.kind != bytesPart }) {
		return declinef("the package uses unsafe, and the result might no longer be a copy")
	}
	c.nameArrays(parts)
	terms := []string{`""`}
	if len(parts) > 0 {
		terms = nil
	}
	for _, p := range parts {
		terms = append(terms, c.asString(p))
	}
	sum := c.joinLike(call, terms)
	c.describef("build the text without fmt")
	switch {
	case isError:
		c.replace(call, c.std("errors", "New")+"("+sum+")")
	case role(at) == edge.BinaryExpr_Y && at.Parent().Node().(*ast.BinaryExpr).Op == token.ADD:
		c.replace(call, sum)
	default:
		c.replaceExpr(at, sum)
	}
	return nil
}

func (u unit) importsUnsafe() bool { return slices.Contains(u.pkg.Types.Imports(), types.Unsafe) }

// joinLike joins terms with +, on as many lines as keeps them readable.
func (c *change) joinLike(call *ast.CallExpr, terms []string) string {
	const limit = 100
	_, width := c.file.Position(call.Pos())
	var sum strings.Builder
	for i, term := range terms {
		switch width += len(term) + len(" + "); {
		case i > 0 && width > limit && i < len(terms)-1:
			sum.WriteString(" +\n")
			width = len(term)
		case i > 0:
			sum.WriteString(" + ")
		}
		sum.WriteString(term)
	}
	return sum.String()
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
