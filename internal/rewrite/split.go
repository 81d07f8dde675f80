package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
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

	for _, p := range strings.Split(s, ",")   for p := range strings.SplitSeq(s, ",")
	kv := strings.SplitN(s, "=", 2)           key, value, found := strings.Cut(s, "=")
	host := strings.Split(s, ":")[0]          host, _, _ := strings.Cut(s, ":")
	len(strings.Split(s, "\n"))               strings.Count(s, "\n") + 1
	strings.Join(strings.Split(s, "-"), "_")  strings.ReplaceAll(s, "-", "_")

A loop that needs its index, or whose module is older than Go 1.24, calls Cut in
each round instead. Up to six fixed fields become a chain of Cut calls.

It is declined if the slice is kept or changed, if an index could be out of range
(the panic would be lost), or if a loop may change the bytes that it splits.
Every form but the iterator needs a separator that is constant and not empty.`,
	forms: []form{splitInLoop, splitInExpression, splitIntoFields},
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
	c.needs("go1.18", sp.pkg+".Cut")
	return fmt.Sprintf("%s(%s, %s)", c.std(sp.pkg, "Cut"), s, c.text(sp.sep))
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
	parent := at.Parent()
	switch name := c.callee(parent.Node()); {
	case name == "len" && sp.fn == "Fields":
		stmt, ok := c.roomBefore(parent, sp.call)
		if !ok {
			return declinef("there is no room for a loop before %s", c.brief(parent.Node()))
		}
		n := c.fresh("n", "count", "fields")
		c.insertBefore(stmt, fmt.Sprintf("%[1]s := 0\nfor range %[2]s {\n%[1]s++\n}", n, sp.sequence(c)))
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
		case *ast.IfStmt:
			if role(c) != edge.IfStmt_Cond || parent.Init != nil {
				return stmt, false
			}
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

// splitInLoop handles parts that are walked through once, and perhaps counted.
func splitInLoop(c *change) error {
	sp, ok := c.splitting()
	if !ok || sp.limit > 0 {
		return ErrNoMatch
	}
	if at := outer(c.at); role(at) == edge.RangeStmt_X {
		return c.walkParts(sp, at.Parent(), nil, "")
	}
	v, def, ok := c.soleDeclaration(c.at)
	if !ok || !inBlock(def) {
		return ErrNoMatch
	}
	uses := c.uses(v)
	i := slices.IndexFunc(uses, func(use cursor) bool { return role(use) == edge.RangeStmt_X })
	if i < 0 {
		return ErrNoMatch
	}
	ranged, loop := uses[i], uses[i].Parent()
	var lengths, elements []cursor
	for _, use := range slices.Delete(uses, i, i+1) {
		if length, ok := c.lengthCall(use); ok {
			lengths = append(lengths, length)
		} else if c.currentElement(use, loop.Node().(*ast.RangeStmt)) {
			elements = append(elements, use.Parent())
		} else {
			return declinef("%s needs the whole slice", c.brief(use.Parent().Node()))
		}
	}
	if repeats(ranged, v.Pos()) {
		return declinef("%s is walked through more than once", v.Name())
	}
	if sp.pkg == "bytes" {
		if n := c.writerIn(types.Typ[types.Byte], c.between(def, ranged)...); n != nil {
			return declinef("%s may change the bytes before they are split", c.brief(n))
		}
	}
	next, _ := def.NextSibling()
	unchanged := !slices.ContainsFunc(sp.call.Args, func(arg ast.Expr) bool { return !c.sameAt(arg, def, ranged) })
	switch {
	case len(lengths) > 0:
		if err := sp.cuttable(c.unit); err != nil {
			return err
		}
		setup, s := "", c.text(sp.s)
		if !unchanged {
			s = c.fresh("text", "input")
			setup = s + " := " + c.text(sp.s) + "\n"
		}
		n := c.fresh("n", "count", camel(v.Name(), "count"))
		c.replace(def.Node(), setup+n+" := "+sp.count(c, s))
		for _, length := range lengths {
			c.replace(length.Node(), n)
		}
		return c.walkParts(sp, loop, elements, s)
	case unchanged || next == loop:
		c.remove(def.Node())
		return c.walkParts(sp, loop, elements, "")
	case sp.sep != nil && c.info.Types[sp.sep].Value == nil, sp.fn == "FieldsFunc":
		return declinef("the arguments of %s may change before the loop", c.brief(sp.call.Fun))
	}
	s := c.fresh("text", "input")
	c.replace(def.Node(), s+" := "+c.text(sp.s))
	return c.walkParts(sp, loop, elements, s)
}

// currentElement reports whether use is the parts of a parts[i] that is read in
// "for i := range parts".
func (u unit) currentElement(use cursor, loop *ast.RangeStmt) bool {
	index, ok := use.Parent().Node().(*ast.IndexExpr)
	if !ok || loop.Key == nil || loop.Value != nil || loop.Tok != token.DEFINE || u.accessAt(use.Parent()) != loaded {
		return false
	}
	i := u.local(loop.Key)
	return i != nil && u.local(index.Index) == i && !u.reassigned(i) && !u.captured(use, i)
}

// walkParts rewrites a range loop over the parts of s, or of the call's own
// operand if s is "". The elements are expressions for the current part.
func (c *change) walkParts(sp splitting, at cursor, elements []cursor, s string) error {
	loop := at.Node().(*ast.RangeStmt)
	if loop.Tok == token.ASSIGN {
		return declinef("the loop assigns to variables outside it")
	}
	var index *types.Var
	if loop.Key != nil && c.local(loop.Key) != nil && len(c.uses(c.local(loop.Key))) > len(elements) {
		index = c.local(loop.Key)
	}
	part := "_"
	if loop.Value != nil {
		part = c.text(loop.Value)
	} else if len(elements) > 0 {
		part = c.fresh("part", "field", "piece")
	}
	for _, element := range elements {
		c.replace(element.Node(), part)
	}
	if s == "" {
		s = c.text(sp.s)
	}
	if sp.pkg == "bytes" {
		if n := c.writerIn(types.Typ[types.Byte], loop.Body); n != nil {
			return declinef("%s may change the bytes while they are split", c.brief(n))
		}
	}
	if sp.fn == "FieldsFunc" && !c.plainPredicate(sp.call.Args[1]) {
		return declinef("%s would be called at other times", c.brief(sp.call.Args[1]))
	}
	if index == nil && !c.seesCallers(loop.Body) && (c.allows("go1.24") || sp.fn != "Split" || sp.pkg == "bytes") {
		header := strings.Replace(sp.sequence(c), "("+c.text(sp.s), "("+s, 1)
		c.replaceRange(loop.Pos(), loop.X.End(), "for "+strings.TrimPrefix(part+" := ", "_ := ")+"range "+header)
		c.describef("walk through the parts with %sSeq", sp.fn)
		return nil
	}
	if sp.fn != "Split" || sp.pkg == "bytes" {
		return declinef("the loop needs its index, or its place on the stack")
	}
	return c.cutInLoop(sp, loop, index, part, s)
}

// plainPredicate reports whether a function depends on its argument alone.
func (u unit) plainPredicate(e ast.Expr) bool {
	if literal, ok := e.(*ast.FuncLit); ok {
		for _, id := range nodes[*ast.Ident](u.cursorOf(literal)) {
			if v := u.local(id); v != nil && !within(v.Pos(), literal) {
				return false
			}
		}
		return u.effects(literal.Body) == 0
	}
	call := &ast.CallExpr{Fun: e}
	if fn := u.declarationOf(call); fn != nil && fn.Decl.Recv == nil {
		return u.effects(fn.Decl.Body) == 0
	}
	return strings.HasPrefix(u.callee(call), "unicode.Is")
}

func (c *change) cutInLoop(sp splitting, loop *ast.RangeStmt, index *types.Var, part, s string) error {
	if err := sp.cuttable(c.unit); err != nil {
		return err
	}
	// Before Go 1.22 the rounds share their variables, and they would not now.
	for _, e := range []ast.Expr{loop.Key, loop.Value} {
		if v := c.local(e); v != nil && (c.volatile(v) || slices.ContainsFunc(c.uses(v), func(use cursor) bool { return c.captured(use, v) }) || v == index && c.reassigned(v)) {
			return declinef("the loop changes or shares %s", v.Name())
		}
	}
	if !c.visibleAt(sp.sep, loop.Body.Pos()) || c.info.Scopes[loop.Body].Lookup(part) != nil {
		return declinef("the loop gives a name another meaning")
	}
	rest, more := c.fresh("rest", "remaining"), c.fresh("more", "found")
	header := fmt.Sprintf("for %s, %s := %s, %s; %[2]s; {", rest, more, s, c.builtin("true"))
	if index != nil {
		header = fmt.Sprintf("for %s, %s, %s := 0, %s, true; %[3]s; %[1]s++ {", index.Name(), rest, more, s)
	}
	c.replaceRange(loop.Pos(), loop.Body.Lbrace+1, header)
	code := fmt.Sprintf("%s, %s, %s = %s", part, rest, more, sp.cut(c, rest))
	if part != "_" {
		code = "var " + part + " " + c.builtin("string") + "\n" + code
	}
	if len(loop.Body.List) == 0 {
		return ErrNoMatch
	}
	c.insertBefore(c.cursorOf(loop.Body.List[0]), code)
	c.describef("cut off one part in each round")
	return nil
}
