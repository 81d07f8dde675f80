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

// splitInLoop handles parts that are walked through once, and perhaps counted. The
// loop sees the same parts, though it finds them later, because a string cannot
// change, nothing in between may write bytes, and a predicate has no state. A range
// over a function turns the body into a closure, which nothing in it must see.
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
		c.mergeInto(def.Node(), loop)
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
		// Split leaves its last part the spare capacity of the input, and SplitSeq does not.
		if v := c.local(loop.Value); v != nil {
			elements = c.uses(v)
		}
		for _, element := range elements {
			if f := c.fateOf(element); sp.sep != nil && (c.accessAt(element) == addressed || funcOf(element) != funcOf(at) || f.escapes() != nil || f.extended != nil) {
				return declinef("the last part would lose its capacity")
			}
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
		return declinef("the loop needs its index, or makes a call that could look at the stack")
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
