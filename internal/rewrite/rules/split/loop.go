package split

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

// splitInLoop handles parts that are walked through once, and perhaps counted. The
// loop sees the same parts, though it finds them later, because a string cannot
// change, nothing in between may write bytes, and a predicate has no state. A range
// over a function turns the body into a closure, which nothing in it must see.
func splitInLoop(c *rewrite.Change) error {
	sp, ok := findSplitting(c)
	if !ok || sp.limit > 0 {
		return rewrite.ErrNoMatch
	}
	if at := syntax.Outer(c.At); at.ParentEdgeKind() == edge.RangeStmt_X {
		return walkParts(c, sp, at.Parent(), nil, "")
	}
	v, def, ok := c.SoleDeclaration(c.At)
	if !ok || !syntax.InBlock(def) {
		return rewrite.ErrNoMatch
	}
	uses := c.Uses(v)
	i := slices.IndexFunc(uses, func(use syntax.Cursor) bool { return use.ParentEdgeKind() == edge.RangeStmt_X })
	if i < 0 {
		return rewrite.ErrNoMatch
	}
	ranged, loop := uses[i], uses[i].Parent()
	var lengths, elements []syntax.Cursor
	for _, use := range slices.Delete(uses, i, i+1) {
		if length, ok := c.LengthCall(use); ok {
			lengths = append(lengths, length)
		} else if currentElement(c.Package, use, loop.Node().(*ast.RangeStmt)) {
			elements = append(elements, use.Parent())
		} else {
			return rewrite.Declinef("%s needs the whole slice", c.Brief(use.Parent().Node()))
		}
	}
	if syntax.Repeats(ranged, v.Pos()) {
		return rewrite.Declinef("%s is walked through more than once", v.Name())
	}
	if sp.pkg == "bytes" {
		if n := c.WriterIn(types.Typ[types.Byte], c.Between(def, ranged)...); n != nil {
			return rewrite.Declinef("%s may change the bytes before they are split", c.Brief(n))
		}
	}
	next, _ := def.NextSibling()
	unchanged := !slices.ContainsFunc(sp.call.Args, func(arg ast.Expr) bool { return !c.SameAt(arg, def, ranged) })
	switch {
	case len(lengths) > 0:
		if err := sp.cuttable(c.Package); err != nil {
			return err
		}
		setup, s := "", c.Text(sp.s)
		if !unchanged {
			s = c.Fresh("text", "input")
			setup = s + " := " + c.Text(sp.s) + "\n"
		}
		n := c.Fresh("n", "count", rewrite.Camel(v.Name(), "count"))
		c.Replace(def.Node(), setup+n+" := "+sp.count(c, s))
		for _, length := range lengths {
			c.Replace(length.Node(), n)
		}
		return walkParts(c, sp, loop, elements, s)
	case unchanged || next == loop:
		c.MergeInto(def.Node(), loop)
		return walkParts(c, sp, loop, elements, "")
	case sp.sep != nil && c.Info.Types[sp.sep].Value == nil, sp.fn == "FieldsFunc":
		return rewrite.Declinef("the arguments of %s may change before the loop", c.Brief(sp.call.Fun))
	}
	s := c.Fresh("text", "input")
	c.Replace(def.Node(), s+" := "+c.Text(sp.s))
	return walkParts(c, sp, loop, elements, s)
}

// currentElement reports whether use is the parts of a parts[i] that is read in
// "for i := range parts".
func currentElement(p facts.Package, use syntax.Cursor, loop *ast.RangeStmt) bool {
	index, ok := use.Parent().Node().(*ast.IndexExpr)
	if !ok || loop.Key == nil || loop.Value != nil || loop.Tok != token.DEFINE || p.AccessAt(use.Parent()) != facts.Loaded {
		return false
	}
	i := p.Local(loop.Key)
	return i != nil && p.Local(index.Index) == i && !p.Reassigned(i) && !p.Captured(use, i)
}

// walkParts rewrites a range loop over the parts of s, or of the call's own
// operand if s is "". The elements are expressions for the current part.
func walkParts(c *rewrite.Change, sp splitting, at syntax.Cursor, elements []syntax.Cursor, s string) error {
	loop := at.Node().(*ast.RangeStmt)
	if loop.Tok == token.ASSIGN {
		return rewrite.Declinef("the loop assigns to variables outside it")
	}
	var index *types.Var
	if loop.Key != nil && c.Local(loop.Key) != nil && len(c.Uses(c.Local(loop.Key))) > len(elements) {
		index = c.Local(loop.Key)
	}
	part := "_"
	if loop.Value != nil {
		part = c.Text(loop.Value)
	} else if len(elements) > 0 {
		part = c.Fresh("part", "field", "piece")
	}
	for _, element := range elements {
		c.Replace(element.Node(), part)
	}
	if s == "" {
		s = c.Text(sp.s)
	}
	if sp.pkg == "bytes" {
		if n := c.WriterIn(types.Typ[types.Byte], loop.Body); n != nil {
			return rewrite.Declinef("%s may change the bytes while they are split", c.Brief(n))
		}
		// Split leaves its last part the spare capacity of the input, and SplitSeq does not.
		if v := c.Local(loop.Value); v != nil {
			elements = c.Uses(v)
		}
		for _, element := range elements {
			if f := c.AliasingOf(element); sp.sep != nil && (c.AccessAt(element) == facts.Addressed || syntax.FuncOf(element) != syntax.FuncOf(at) || f.Escapes() != nil || f.Extended != nil) {
				return rewrite.Declinef("the last part would lose its capacity")
			}
		}
	}
	if sp.fn == "FieldsFunc" && !plainPredicate(c.Package, sp.call.Args[1]) {
		return rewrite.Declinef("%s would be called at other times", c.Brief(sp.call.Args[1]))
	}
	if index == nil && !c.SeesCallers(loop.Body) && (c.Allows("go1.24") || sp.fn != "Split" || sp.pkg == "bytes") {
		header := strings.Replace(sp.sequence(c), "("+c.Text(sp.s), "("+s, 1)
		c.ReplaceRange(loop.Pos(), loop.X.End(), "for "+strings.TrimPrefix(part+" := ", "_ := ")+"range "+header)
		c.Describef("walk through the parts with %sSeq", sp.fn)
		return nil
	}
	if sp.fn != "Split" || sp.pkg == "bytes" {
		return rewrite.Declinef("the loop needs its index, or makes a call that could look at the stack")
	}
	return cutInLoop(c, sp, loop, index, part, s)
}

// plainPredicate reports whether a function depends on its argument alone.
func plainPredicate(p facts.Package, e ast.Expr) bool {
	if literal, ok := e.(*ast.FuncLit); ok {
		for _, id := range syntax.Nodes[*ast.Ident](p.CursorOf(literal)) {
			if v := p.Local(id); v != nil && !syntax.Within(v.Pos(), literal) {
				return false
			}
		}
		return p.Effects(literal.Body) == 0
	}
	call := &ast.CallExpr{Fun: e}
	if fn := p.DeclarationOf(call); fn != nil && fn.Decl.Recv == nil {
		return p.Effects(fn.Decl.Body) == 0
	}
	return strings.HasPrefix(p.Callee(call), "unicode.Is")
}

func cutInLoop(c *rewrite.Change, sp splitting, loop *ast.RangeStmt, index *types.Var, part, s string) error {
	if err := sp.cuttable(c.Package); err != nil {
		return err
	}
	// Before Go 1.22 the rounds share their variables, and they would not now.
	for _, e := range []ast.Expr{loop.Key, loop.Value} {
		if v := c.Local(e); v != nil && (c.Volatile(v) || slices.ContainsFunc(c.Uses(v), func(use syntax.Cursor) bool { return c.Captured(use, v) }) || v == index && c.Reassigned(v)) {
			return rewrite.Declinef("the loop changes or shares %s", v.Name())
		}
	}
	if !c.VisibleAt(sp.sep, loop.Body.Pos()) || c.Info.Scopes[loop.Body].Lookup(part) != nil {
		return rewrite.Declinef("the loop gives a name another meaning")
	}
	rest, more := c.Fresh("rest", "remaining"), c.Fresh("more", "found")
	header := fmt.Sprintf("for %s, %s := %s, %s; %[2]s; {", rest, more, s, c.Builtin("true"))
	if index != nil {
		header = fmt.Sprintf("for %s, %s, %s := 0, %s, true; %[3]s; %[1]s++ {", index.Name(), rest, more, s)
	}
	c.ReplaceRange(loop.Pos(), loop.Body.Lbrace+1, header)
	code := fmt.Sprintf("%s, %s, %s = %s", part, rest, more, sp.cut(c, rest))
	if part != "_" {
		code = "var " + part + " " + c.Builtin("string") + "\n" + code
	}
	if len(loop.Body.List) == 0 {
		return rewrite.ErrNoMatch
	}
	c.InsertBefore(c.CursorOf(loop.Body.List[0]), code)
	c.Describef("cut off one part in each round")
	return nil
}
