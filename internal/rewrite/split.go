package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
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

A loop that needs its index, or whose module is older than Go 1.24, calls Cut in
each round instead. Up to six fixed fields become a chain of Cut calls.

Any other slice of parts that stays in its function is collected on the stack,
with room for the measured number of parts:

	f := slices.AppendSeq(make([]string, 0, 8), strings.FieldsSeq(line))

Where the go line is too old for Cut or for the iterators, a small function is
added in their place.

Cut is not used if an index could be out of range (the panic would be lost), or if
the separator is not a constant. A lazy loop is declined if it may change the
bytes that it splits.`,
	forms: []form{splitInLoop, splitInExpression, splitIntoFields, splitOntoStack},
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
		n, ok := c.constInt(call.Args[2])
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

// splitInExpression handles a call whose result is used at once.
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
	if k, ok := c.constInt(index.Node().(*ast.IndexExpr).Index); !ok || k != 0 || c.accessAt(index) != loaded {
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
// c, can be evaluated instead.
func (u unit) roomBefore(c cursor, e ast.Expr) (cursor, bool) {
	stmt, ok := statementOf(c)
	if !ok || u.effects(e) == 0 {
		return stmt, ok && u.invariant(e, stmt.Node())
	}
	// Otherwise e must be the first thing that the statement does.
	for ; c != stmt; c = c.Parent() {
		switch parent := c.Parent().Node().(type) {
		case *ast.BinaryExpr:
			if role(c) == edge.BinaryExpr_Y && (parent.Op == token.LAND || parent.Op == token.LOR) {
				return stmt, false
			}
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

// splitOntoStack keeps the slice, and gives it a constant capacity. The parts
// are found at the same moment as before, so nothing else need hold.
func splitOntoStack(c *change) error {
	sp, ok := c.splitting()
	if !ok || sp.fn == "FieldsFunc" && !c.plainPredicate(sp.call.Args[1]) {
		return ErrNoMatch
	}
	// SplitN may leave spare capacity, which the code could reach.
	fate, iterates := c.fateOf(c.at), sp.limit < 0 && c.allows("go1.24")
	if fate.escapes() != nil || sp.limit > 0 && fate.extended != nil || !iterates && (sp.pkg == "bytes" || sp.cuttable(c.unit) != nil) {
		return ErrNoMatch
	}
	t := c.info.TypeOf(sp.call)
	room, err := c.stackCapacity(t, 8)
	if 0 < sp.limit && sp.limit <= 8 {
		room = strconv.FormatInt(sp.limit, 10)
	} else if err != nil {
		return err
	}
	text := c.builtin("make") + "(" + c.typeText(t, sp.call.Pos()) + ", 0, " + room + ")"
	if iterates {
		text = c.std("slices", "AppendSeq") + "(" + text + ", " + sp.sequence(c) + ")"
	} else {
		text = fmt.Sprintf("%s(%s, %s, %d)", c.appendSplit(), text, c.argumentList(sp.s, sp.sep), sp.limit)
	}
	if fate.extended != nil {
		c.needs("go1.21", "slices.Clip")
		text = c.std("slices", "Clip") + "(" + text + ")"
	}
	c.replace(sp.call, text)
	c.describef("collect up to %s parts on the stack", room)
	return nil
}

// appendSplit returns the name of a SplitN that fills its caller's slice.
func (c *change) appendSplit() string {
	return c.helper("NAME appends to dst what strings.SplitN returns for a separator that is not empty.",
		`func NAME(dst []`+c.builtin("string")+`, s, sep string, n `+c.builtin("int")+`) []string {
			for ; n != 1; n-- {
				i := `+c.std("strings", "Index")+`(s, sep)
				if i < 0 {
					break
				}
				dst, s = `+c.builtin("append")+`(dst, s[:i]), s[i+`+c.builtin("len")+`(sep):]
			}
			return append(dst, s)
		}`, "appendSplit", "appendParts")
}
