// Package split is a rule of unheap fix: split text without a slice of the parts.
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
bytes that it splits.

Any other parts that stay in their function go to the stack, if there are up to eight:

	parts := strings.Split(s, ",")  →  parts := splitInto(make([]string, 8), s, ",", -1)`,
	Forms: []rewrite.Form{splitInLoop, splitInExpression, splitIntoFields, splitOnStack},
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

// nameCount replaces each len(parts) with a variable that def is to declare, and
// returns its name. If the code has given the length a name, that is the one.
func nameCount(c *rewrite.Change, parts *types.Var, def syntax.Cursor, lengths []syntax.Cursor) string {
	var name string
	if i := slices.IndexFunc(lengths, func(length syntax.Cursor) bool {
		v, stmt, ok := c.SoleDeclaration(length)
		return ok && stmt.Parent() == def.Parent() && syntax.InBlock(stmt) && types.Identical(v.Type(), types.Typ[types.Int]) &&
			c.AssignedOnce(v) && c.OnlyMeaning(v, c.Func.Cursor) && !syntax.HasGoto(syntax.FuncOf(stmt))
	}); i >= 0 {
		v, stmt, _ := c.SoleDeclaration(lengths[i])
		c.MergeInto(stmt.Node(), def)
		name, lengths = v.Name(), slices.Delete(slices.Clone(lengths), i, i+1)
	} else {
		name = c.Fresh("n", "count", rewrite.Camel(parts.Name(), "count"))
	}
	for _, length := range lengths {
		c.Replace(length.Node(), name)
	}
	return name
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
	parent := at.Parent()
	switch name := c.Callee(parent.Node()); {
	case name == "len" && sp.limit < 0 && sp.sep != nil:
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
	}
	return rewrite.ErrNoMatch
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
		c.Replace(def.Node(), setup+nameCount(c, v, def, lengths)+" := "+sp.count(c, s))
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
