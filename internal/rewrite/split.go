package rewrite

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
)

var splitLazily = &Rule{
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
	forms: []form{splitInLoop, splitInExpression, splitIntoFields},
	// No slice on the heap points into the text any more.
	unescapes: true,
}

// A splitting is a call of Split, Fields or one of their variants.
type splitting struct {
	call     *ast.CallExpr
	pkg, fn  string
	s, sep   ast.Expr // sep is nil for Fields
	limit    int64    // SplitN's, or -1
	sepBytes int      // the length of a constant separator, or 0
}

func (c *change) splitting() (splitting, bool) {
	pkg, fn, _ := strings.Cut(c.callee(c.at.Node()), ".")
	call, _ := c.at.Node().(*ast.CallExpr)
	arity := map[string]int{"Split": 2, "SplitAfter": 2, "SplitN": 3, "Fields": 1, "FieldsFunc": 2}[fn]
	if pkg != "strings" && pkg != "bytes" || arity == 0 || len(call.Args) != arity {
		return splitting{}, false
	}
	sp := splitting{call: call, pkg: pkg, fn: fn, s: call.Args[0], limit: -1}
	if fn == "SplitN" {
		n, ok := c.literalInt(call.Args[2])
		if !ok || n == 0 || n == 1 {
			return sp, false
		}
		sp.fn, sp.limit = "Split", max(n, -1)
	}
	if strings.HasPrefix(fn, "Split") {
		sp.sep = call.Args[1]
		sep := sp.sep
		if operand, ok := c.conversion(sep); ok && pkg == "bytes" {
			sep = operand
		}
		text, _ := c.constString(sep)
		sp.sepBytes = len(text)
		if literal, ok := sep.(*ast.CompositeLit); ok && !slices.ContainsFunc(literal.Elts, func(e ast.Expr) bool { return c.info.Types[e].Value == nil }) {
			sp.sepBytes = len(literal.Elts)
		}
	}
	return sp, true
}

// cuttable says why Cut and Count cannot stand in for the call.
func (sp splitting) cuttable(u unit) error {
	switch {
	case sp.fn != "Split":
		return declinef("%s has no counterpart that picks out one part", sp.fn)
	case sp.sepBytes == 0:
		return declinef("the separator %s may be empty", u.brief(sp.sep))
	}
	return nil
}

// count returns an expression for the number of parts of s, without any limit.
func (sp splitting) count(c *change, s string) string {
	return fmt.Sprintf("%s(%s, %s) + 1", c.std(sp.pkg, "Count"), s, c.text(sp.sep))
}

func (sp splitting) cut(c *change, s string) string {
	var name string
	if c.allows("go1.18") || sp.pkg == "bytes" {
		c.needs("go1.18", "bytes.Cut")
		name = c.std(sp.pkg, "Cut")
	} else {
		name = c.helper("NAME is strings.Cut, which needs Go 1.18.", `func NAME(s, sep `+c.builtin("string")+`) (before, after string, found `+c.builtin("bool")+`) {
			i := `+c.std("strings", "Index")+`(s, sep)
			if i < 0 {
				return s, "", `+c.builtin("false")+`
			}
			return s[:i], s[i+`+c.builtin("len")+`(sep):], `+c.builtin("true")+`
		}`, "cut", "cutString")
	}
	return name + "(" + s + ", " + c.text(sp.sep) + ")"
}

func (sp splitting) sequence(c *change) string {
	c.needs("go1.24", sp.pkg+"."+sp.fn+"Seq")
	return c.std(sp.pkg, sp.fn+"Seq") + "(" + c.argumentList(sp.call.Args[:min(2, len(sp.call.Args))]...) + ")"
}

// lengthCall returns the len(x) around the x at c.
func (u unit) lengthCall(c cursor) (cursor, bool) {
	c = outer(c).Parent()
	return c, u.callee(c.Node()) == "len"
}

// splitInExpression handles a call whose result is used at once. Each replacement
// gives the same value for a separator that is not empty, in one pass over the text.
func splitInExpression(c *change) error {
	sp, ok := c.splitting()
	if !ok {
		return ErrNoMatch
	}
	at := outer(c.at)
	if v, def, ok := c.soleDeclaration(c.at); ok && inBlock(def) && sp.fn == "Fields" {
		return c.countFields(sp, v, def)
	}
	parent := at.Parent()
	switch name := c.callee(parent.Node()); {
	case name == "len" && sp.fn == "Fields":
		stmt, ok := c.roomBefore(parent, sp.call)
		if !ok {
			return declinef("there is no room for a loop before %s", c.brief(parent.Node()))
		}
		n := c.fresh("n", "count", "fields")
		c.insertBefore(stmt, sp.countingLoop(c, n))
		c.replace(parent.Node(), n)
		c.describef("count the fields without a slice")
	case name == "len" && sp.limit < 0:
		c.replaceExpr(parent, sp.count(c, c.text(sp.s)))
		c.describef("count the separators")
		return sp.cuttable(c.unit)
	case name == "strings.Join" && sp.limit < 0 && sp.fn == "Split":
		// Join copies the parts, but ReplaceAll returns its input if the two separators are equal.
		sep, _ := c.constString(sp.sep)
		if joint, ok := c.constString(parent.Node().(*ast.CallExpr).Args[1]); !ok || joint == sep {
			return declinef("the result might no longer be a copy of %s", c.brief(sp.s))
		}
		c.replace(parent.Node(), c.std("strings", "ReplaceAll")+"("+c.argumentList(sp.s, sp.sep, parent.Node().(*ast.CallExpr).Args[1])+")")
		c.needs("go1.12", "strings.ReplaceAll")
		c.describef("replace the separators")
		return sp.cuttable(c.unit)
	case role(at) == edge.IndexExpr_X && sp.pkg == "strings":
		return c.cutFirst(sp, parent)
	default:
		return ErrNoMatch
	}
	return nil
}

func (sp splitting) countingLoop(c *change, n string) string {
	return fmt.Sprintf("%[1]s := 0\nfor range %[2]s {\n%[1]s++\n}", n, sp.sequence(c))
}

// countFields handles a variable of fields that is only asked for its length.
func (c *change) countFields(sp splitting, v *types.Var, def cursor) error {
	for _, use := range c.uses(v) {
		length, ok := c.lengthCall(use)
		if !ok {
			return ErrNoMatch
		}
		c.replace(length.Node(), v.Name())
	}
	if !c.visibleAt(sp.call, def.Node().End()) {
		return ErrNoMatch
	}
	c.replace(def.Node(), sp.countingLoop(c, v.Name()))
	c.describef("count the fields without a slice")
	return nil
}

// cutFirst handles Split(s, sep)[0].
func (c *change) cutFirst(sp splitting, index cursor) error {
	if err := sp.cuttable(c.unit); err != nil {
		return err
	}
	if k, ok := c.literalInt(index.Node().(*ast.IndexExpr).Index); !ok || k != 0 || c.accessAt(index) != loaded {
		return declinef("%s may panic, and Cut would not", c.brief(index.Node()))
	}
	c.describef("cut at the first separator")
	if lhs, ok := assignedTo(index); ok {
		if assign, ok := index.Parent().Node().(*ast.AssignStmt); ok && len(assign.Lhs) == 1 {
			c.insert(lhs.End(), ", _, _")
			c.replace(index.Node(), sp.cut(c, c.text(sp.s)))
			return nil
		}
	}
	stmt, ok := c.roomBefore(index, sp.call)
	if !ok {
		return declinef("%s cannot move to a statement of its own", c.brief(sp.call))
	}
	name := c.fresh("first", "head", "before")
	c.insertBefore(stmt, name+", _, _ := "+sp.cut(c, c.text(sp.s)))
	c.replace(index.Node(), name)
	return nil
}

// roomBefore returns the statement before which e, a part of the expression at
// c, can be evaluated instead. It never leaves a condition that guards it.
func (u unit) roomBefore(c cursor, e ast.Expr) (cursor, bool) {
	stmt, ok := statementOf(c)
	if !ok || !alwaysEvaluated(c, stmt) {
		return stmt, false
	}
	if u.effects(e) == 0 {
		return stmt, u.invariant(e, stmt.Node())
	}
	// Otherwise e must be the first thing that the statement does.
	for ; c != stmt; c = c.Parent() {
		switch parent := c.Parent().Node().(type) {
		case *ast.IfStmt, *ast.RangeStmt:
			first := role(c) == edge.RangeStmt_X || role(c) == edge.IfStmt_Init || role(c) == edge.IfStmt_Cond && parent.(*ast.IfStmt).Init == nil
			return stmt, first && c.Parent() == stmt
		case ast.Expr, *ast.ReturnStmt, *ast.AssignStmt, *ast.ExprStmt:
		default:
			return stmt, false
		}
		for sibling := range c.Parent().Children() {
			if sibling != c && is[ast.Expr](sibling.Node()) && u.effects(sibling.Node()) != 0 {
				return stmt, false
			}
		}
	}
	return stmt, true
}
