// Package format is a rule of unheap fix: format without fmt.
package format

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
	"github.com/unheap/unheap/internal/rewrite/fmtparts"
)

var Rule = &rewrite.Rule{
	Name:  "format",
	Title: "Format without fmt",
	Manual: `Each argument of fmt is boxed in an interface, which usually allocates. For
plain verbs, concatenation, strconv and hex give the same text:

	fmt.Sprintf("%s:%d", host, port)  →  host + ":" + strconv.Itoa(port)
	fmt.Sprintf("%x", sum)            →  hex.EncodeToString(sum[:])
	fmt.Sprint(id)                    →  strconv.FormatUint(id, 10)
	fmt.Errorf("no key %q", key)      →  errors.New("no key " + strconv.Quote(key))

The plain verbs are %s, %q and %x of strings and bytes, %d, %x, %o and %b of
integers, %c of runes and bytes, %e, %f and %g with or without a precision, %t,
and %v of any basic type, and of package time's Duration, Time, Month and
Weekday. The String method of your own number or string type is called directly,
if it only computes and cannot panic. Sprint and Sprintln are covered too.

It declines flags and widths, %w, interfaces, and any other type whose Format,
Error or String method fmt would call. It leaves a format that has a name or
several lines, text that would not fit on one line, and a call such as
Sprint(s), which may be there to make a copy. It also declines if a later call
in the statement could change an argument before it is read.`,
	Forms:  []rewrite.Form{concatenate},
	Leaves: rewrite.LeavesResult,
}

// The most that reads as well as a format does.
const (
	maxConversions = 3
	maxSumWidth    = 100
)

// concatenate is safe because each part spells what fmt prints for its verb and
// its type, which is the same in every build, and runs no code that can panic or
// act. InOrder keeps the order of evaluation. Time and memory stay linear in the
// text, which is copied at most twice, as before.
//
// The result of fmt is always a copy. A concatenation is one unless just one
// operand is not empty, in which case it is that operand. So if a part is a string
// from elsewhere, another must never be empty.
func concatenate(c *rewrite.Change) error {
	at, ok := fmtparts.CallAround(c, func(call syntax.Cursor) bool {
		_, ok := c.PrintStyle(call.Node(), "Sprint")
		return ok || c.Callee(call.Node()) == "fmt.Errorf"
	})
	if !ok {
		return rewrite.ErrNoMatch
	}
	call := at.Node().(*ast.CallExpr)
	style, isString := c.PrintStyle(call, "Sprint")
	if !isString {
		style = "f"
	}
	parts, err := fmtparts.Printed(c.Package, call, style, 0)
	if err != nil {
		return err
	}
	if len(parts) == 0 {
		return rewrite.ErrNoMatch
	}
	if err := fmtparts.InOrder(c.Package, parts); err != nil {
		return err
	}
	if i := slices.IndexFunc(parts, func(p fmtparts.Part) bool { return p.Kind == fmtparts.StringPart }); i >= 0 && !slices.ContainsFunc(parts, fmtparts.Part.NeverEmpty) {
		return rewrite.Declinef("the result might no longer be a copy of %s", c.Brief(parts[i].Operand))
	}
	fmtparts.NameArrays(c, parts)
	var terms []string
	conversions := 0
	for _, p := range parts {
		terms = append(terms, fmtparts.AsString(c, p))
		if p.Kind == fmtparts.StrconvPart || p.Kind == fmtparts.HexPart {
			conversions++
		}
	}
	sum := strings.Join(terms, " + ")
	if conversions > maxConversions || len(sum) > maxSumWidth {
		return rewrite.Declinef("the text would be much harder to read without its format")
	}
	c.Describef("build the text without fmt")
	switch {
	case !isString:
		c.Replace(call, c.Std("errors", "New")+"("+sum+")")
	case at.ParentEdgeKind() == edge.BinaryExpr_Y && at.Parent().Node().(*ast.BinaryExpr).Op == token.ADD:
		c.Replace(call, sum)
	default:
		c.ReplaceExpr(at, sum)
	}
	return nil
}
