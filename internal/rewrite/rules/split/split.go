// Package split is a rule of unheap fix: split text without a slice of the parts.
package split

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

var Rule = &rewrite.Rule{
	Name:  "split",
	Title: "Split text without a slice of the parts",
	Manual: `Split and Fields allocate a slice, which most callers only walk through, count
or pick from.

	for _, p := range strings.Split(s, ",")   →  for p := range strings.SplitSeq(s, ",")
	kv := strings.SplitN(s, "=", 2)           →  key, value, found := strings.Cut(s, "=")
	host := strings.Split(s, ":")[0]          →  host, _, _ := strings.Cut(s, ":")
	len(strings.Split(s, "\n"))               →  strings.Count(s, "\n") + 1
	strings.Join(strings.Split(s, "-"), "_")  →  strings.ReplaceAll(s, "-", "_")

A loop calls Cut in each round instead if it needs its index, if it makes a call
that could look at the stack, or if its module is older than Go 1.24. Up to four
fixed fields become a chain of Cut calls. Before Go 1.18, a small function is
added in place of Cut.

Cut is not used if an index could be out of range (the panic would be lost), or if
the separator is not a constant. A lazy loop is declined if it may change the
bytes that it splits.`,
	Forms: []rewrite.Form{splitInLoop, splitInExpression, splitIntoFields},
	// No slice on the heap points into the text any more.
	Unescapes: true,
}

// A splitting is a call of Split, Fields or one of their variants.
type splitting struct {
	call     *ast.CallExpr
	pkg, fn  string
	s, sep   ast.Expr // sep is nil for Fields
	limit    int64    // SplitN's, or -1
	sepBytes int      // the length of a constant separator, or 0
}

func findSplitting(c *rewrite.Change) (splitting, bool) {
	pkg, fn, _ := strings.Cut(c.Callee(c.At.Node()), ".")
	call, _ := c.At.Node().(*ast.CallExpr)
	arity := map[string]int{"Split": 2, "SplitAfter": 2, "SplitN": 3, "Fields": 1, "FieldsFunc": 2}[fn]
	if pkg != "strings" && pkg != "bytes" || arity == 0 || len(call.Args) != arity {
		return splitting{}, false
	}
	sp := splitting{call: call, pkg: pkg, fn: fn, s: call.Args[0], limit: -1}
	if fn == "SplitN" {
		n, ok := c.LiteralInt(call.Args[2])
		if !ok || n == 0 || n == 1 {
			return sp, false
		}
		sp.fn, sp.limit = "Split", max(n, -1)
	}
	if strings.HasPrefix(fn, "Split") {
		sp.sep = call.Args[1]
		sep := sp.sep
		if operand, ok := c.Conversion(sep); ok && pkg == "bytes" {
			sep = operand
		}
		text, _ := c.ConstString(sep)
		sp.sepBytes = len(text)
		if literal, ok := sep.(*ast.CompositeLit); ok && !slices.ContainsFunc(literal.Elts, func(e ast.Expr) bool { return c.Info.Types[e].Value == nil }) {
			sp.sepBytes = len(literal.Elts)
		}
	}
	return sp, true
}

// cuttable says why Cut and Count cannot stand in for the call.
func (sp splitting) cuttable(p facts.Package) error {
	switch {
	case sp.fn != "Split":
		return rewrite.Declinef("%s has no counterpart that picks out one part", sp.fn)
	case sp.sepBytes == 0:
		return rewrite.Declinef("the separator %s may be empty", p.Brief(sp.sep))
	}
	return nil
}

// count returns an expression for the number of parts of s, without any limit.
func (sp splitting) count(c *rewrite.Change, s string) string {
	return fmt.Sprintf("%s(%s, %s) + 1", c.Std(sp.pkg, "Count"), s, c.Text(sp.sep))
}

func (sp splitting) cut(c *rewrite.Change, s string) string {
	var name string
	if c.Allows("go1.18") || sp.pkg == "bytes" {
		c.Needs("go1.18", "bytes.Cut")
		name = c.Std(sp.pkg, "Cut")
	} else {
		name = c.Helper("NAME is strings.Cut, which needs Go 1.18.", `func NAME(s, sep `+c.Builtin("string")+`) (before, after string, found `+c.Builtin("bool")+`) {
			i := `+c.Std("strings", "Index")+`(s, sep)
			if i < 0 {
				return s, "", `+c.Builtin("false")+`
			}
			return s[:i], s[i+`+c.Builtin("len")+`(sep):], `+c.Builtin("true")+`
		}`, "cut", "cutString")
	}
	return name + "(" + s + ", " + c.Text(sp.sep) + ")"
}

func (sp splitting) sequence(c *rewrite.Change) string {
	c.Needs("go1.24", sp.pkg+"."+sp.fn+"Seq")
	return c.Std(sp.pkg, sp.fn+"Seq") + "(" + c.ArgumentList(sp.call.Args[:min(2, len(sp.call.Args))]...) + ")"
}

// splitInExpression handles a call whose result is used at once. Each replacement
// gives the same value for a separator that is not empty, in one pass over the text.
func splitInExpression(c *rewrite.Change) error {
	sp, ok := findSplitting(c)
	if !ok {
		return rewrite.ErrNoMatch
	}
	at := syntax.Outer(c.At)
	if v, def, ok := c.SoleDeclaration(c.At); ok && syntax.InBlock(def) && sp.fn == "Fields" {
		return countFields(c, sp, v, def)
	}
	parent := at.Parent()
	switch name := c.Callee(parent.Node()); {
	case name == "len" && sp.fn == "Fields":
		stmt, ok := c.RoomBefore(parent, sp.call)
		if !ok {
			return rewrite.Declinef("there is no room for a loop before %s", c.Brief(parent.Node()))
		}
		n := c.Fresh("n", "count", "fields")
		c.InsertBefore(stmt, sp.countingLoop(c, n))
		c.Replace(parent.Node(), n)
		c.Describef("count the fields without a slice")
	case name == "len" && sp.limit < 0:
		c.ReplaceExpr(parent, sp.count(c, c.Text(sp.s)))
		c.Describef("count the separators")
		return sp.cuttable(c.Package)
	case name == "strings.Join" && sp.limit < 0 && sp.fn == "Split":
		// Join copies the parts, but ReplaceAll returns its input if the two separators are equal.
		sep, _ := c.ConstString(sp.sep)
		if joint, ok := c.ConstString(parent.Node().(*ast.CallExpr).Args[1]); !ok || joint == sep {
			return rewrite.Declinef("the result might no longer be a copy of %s", c.Brief(sp.s))
		}
		c.Replace(parent.Node(), c.Std("strings", "ReplaceAll")+"("+c.ArgumentList(sp.s, sp.sep, parent.Node().(*ast.CallExpr).Args[1])+")")
		c.Needs("go1.12", "strings.ReplaceAll")
		c.Describef("replace the separators")
		return sp.cuttable(c.Package)
	case at.ParentEdgeKind() == edge.IndexExpr_X && sp.pkg == "strings":
		return cutFirst(c, sp, parent)
	default:
		return rewrite.ErrNoMatch
	}
	return nil
}

func (sp splitting) countingLoop(c *rewrite.Change, n string) string {
	return fmt.Sprintf("%[1]s := 0\nfor range %[2]s {\n%[1]s++\n}", n, sp.sequence(c))
}

// countFields handles a variable of fields that is only asked for its length.
func countFields(c *rewrite.Change, sp splitting, v *types.Var, def syntax.Cursor) error {
	for _, use := range c.Uses(v) {
		length, ok := c.LengthCall(use)
		if !ok {
			return rewrite.ErrNoMatch
		}
		c.Replace(length.Node(), v.Name())
	}
	if !c.VisibleAt(sp.call, def.Node().End()) {
		return rewrite.ErrNoMatch
	}
	c.Replace(def.Node(), sp.countingLoop(c, v.Name()))
	c.Describef("count the fields without a slice")
	return nil
}

// cutFirst handles Split(s, sep)[0].
func cutFirst(c *rewrite.Change, sp splitting, index syntax.Cursor) error {
	if err := sp.cuttable(c.Package); err != nil {
		return err
	}
	if k, ok := c.LiteralInt(index.Node().(*ast.IndexExpr).Index); !ok || k != 0 || c.AccessAt(index) != facts.Loaded {
		return rewrite.Declinef("%s may panic, and Cut would not", c.Brief(index.Node()))
	}
	c.Describef("cut at the first separator")
	if lhs, ok := syntax.AssignedTo(index); ok {
		if assign, ok := index.Parent().Node().(*ast.AssignStmt); ok && len(assign.Lhs) == 1 {
			c.Insert(lhs.End(), ", _, _")
			c.Replace(index.Node(), sp.cut(c, c.Text(sp.s)))
			return nil
		}
	}
	stmt, ok := c.RoomBefore(index, sp.call)
	if !ok {
		return rewrite.Declinef("%s cannot move to a statement of its own", c.Brief(sp.call))
	}
	name := c.Fresh("first", "head", "before")
	c.InsertBefore(stmt, name+", _, _ := "+sp.cut(c, c.Text(sp.s)))
	c.Replace(index.Node(), name)
	return nil
}
