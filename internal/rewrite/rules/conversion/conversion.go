// Package conversion is a rule of unheap fix: drop a conversion between string, []byte and []rune.
package conversion

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

var Rule = &rewrite.Rule{
	Name:  "conversion",
	Title: "Drop a conversion between string, []byte and []rune",
	Manual: `A conversion copies its text. Most functions on text have a twin that takes the
other type, and the compiler copies nothing for a map look-up or a comparison.

	strings.Contains(string(b), "id=")   →  bytes.Contains(b, []byte("id="))
	re.Match([]byte(s))                  →  re.MatchString(s)
	string(bytes.TrimSpace([]byte(s)))   →  strings.Clone(strings.TrimSpace(s))
	[]byte(fmt.Sprintf("#%d", n))        →  fmt.Appendf(nil, "#%d", n)
	for _, r := range []rune(s)          →  for _, r := range s

A converted variable moves down to the code that needs the copy:

	key := string(b)
	if v, ok := cache[key]; ok {         →  if v, ok := cache[string(b)]; ok {
	    return v                                return v
	}                                       }
	cache[key] = load(key)                  key := string(b)
	                                        cache[key] = load(key)

It is declined if the bytes may change in between. A result that was a copy stays
one, unless it is only compared or looked up. Write becomes WriteString only on a
standard type, since another writer may treat the two differently.

A rune becomes a string through a small function, which allocates nothing for ASCII:

	string(r)                            →  runeString(r)

EqualFold is used only where it agrees on all input, which it does not for "yes":

	strings.ToLower(s) == "true"         →  strings.EqualFold(s, "true")`,
	Forms: []rewrite.Form{undoRoundTrip, appendInsteadOfConverting, useTwin, sinkConversion, compareFolded, convertRune},
}

// twinCall returns the call with the twin as its callee. The argument arg
// becomes raw, and the other texts must be conversions or constants: to
// convert a variable could copy far more than the call reads.
func twinCall(c *rewrite.Change, call *ast.CallExpr, arg ast.Node, raw string) (func() string, bool) {
	t, ok := stdlib.Twins[c.Callee(call)]
	sel, isSelector := call.Fun.(*ast.SelectorExpr)
	if !ok || !isSelector || len(call.Args) < t.Texts || c.Info.Types[sel.X].IsType() {
		return nil, false
	}
	// The outer type of an embedded field may have a method of the twin's name.
	if method := c.Info.Selections[sel]; method != nil && len(method.Index()) > 1 {
		return nil, false
	}
	args := make([]string, len(call.Args))
	for i, e := range call.Args {
		operand, kind := c.TextConversion(e)
		switch {
		case e == arg && i < t.Texts:
			args[i] = raw
		case e == arg || !c.Pure(e):
			return nil, false
		case i >= t.Texts:
			args[i] = c.Text(e)
		case kind != facts.NotText:
			args[i] = c.Text(operand)
		case facts.KindOfText(c.Info.TypeOf(e)) == facts.StringText && c.Info.Types[e].Value != nil && !c.Redeclared("byte"):
			args[i] = "[]byte(" + c.Text(e) + ")"
		default:
			return nil, false
		}
	}
	return func() string {
		dot := strings.LastIndex(t.Name, ".")
		callee := c.Text(sel.X) + t.Name[dot:]
		if t.Name[0] != '(' {
			callee = c.Std(t.Name[:dot], t.Name[dot+1:])
		}
		return callee + "(" + strings.Join(args, ", ") + ")"
	}, true
}

// undoRoundTrip handles string(bytes.F([]byte(s))) and its mirror image, from
// any of the three sites. The twins give the same text, also for invalid UTF-8, but
// may return a part of their input, so the last conversion's copy is made anew.
func undoRoundTrip(c *rewrite.Change) error {
	for at, up := c.At, 0; up < 3 && syntax.Is[*ast.CallExpr](at.Node()); at, up = at.Parent(), up+1 {
		inner, kind := c.TextConversion(at.Node())
		call, ok := inner.(*ast.CallExpr)
		if !ok || !stdlib.Twins[c.Callee(call)].YieldsText || syntax.Is[*types.Named](types.Unalias(c.Info.TypeOf(at.Node().(ast.Expr)))) {
			continue
		}
		original, between := c.TextConversion(call.Args[0])
		if between == facts.NotText || kind == facts.RuneText {
			continue
		}
		text, ok := twinCall(c, call, call.Args[0], c.Text(original))
		switch name := c.Callee(call); {
		case !ok:
			continue
		case kind == facts.StringText && strings.HasPrefix(name, "(*regexp.Regexp).Replace"):
			c.Replace(at.Node(), text()) // which is always new
		case kind == facts.StringText:
			c.Replace(at.Node(), cloned(c, at, text()))
		case strings.HasPrefix(name, "strings.Trim"):
			// The result is a copy, and never nil.
			c.Replace(at.Node(), c.Builtin("append")+"([]"+c.Builtin("byte")+"{}, "+text()+"...)")
		case strings.HasPrefix(name, "strings.To"):
			c.Needs("go1.21", "slices.Clip")
			c.Replace(at.Node(), c.Std("slices", "Clip")+"("+text()+")")
		default:
			return rewrite.Declinef("the twin of %s may return nil for empty text", name)
		}
		c.Describef("work on %s itself", c.Brief(original))
		return nil
	}
	return rewrite.ErrNoMatch
}

// cloned spells a copy of a string that takes the place of the expression at at,
// unless nothing there can keep it.
func cloned(c *rewrite.Change, at syntax.Cursor, text string) string {
	if onlyLookedAt(c.Package, syntax.Outer(at)) {
		return text
	}
	return c.Clone(text)
}

// appendInsteadOfConverting handles []byte(f()), where f builds a string that
// is never empty, so that the result is never nil either.
func appendInsteadOfConverting(c *rewrite.Change) error {
	at := c.At
	if _, kind := c.TextConversion(at.Node()); kind == facts.NotText {
		at = at.Parent()
	}
	operand, kind := c.TextConversion(at.Node())
	call, ok := operand.(*ast.CallExpr)
	if kind != facts.ByteText || !ok || !types.Identical(c.Info.TypeOf(at.Node().(ast.Expr)), syntax.ByteSlice) {
		return rewrite.ErrNoMatch
	}
	c.Describef("format straight into bytes")
	args := c.File.Between(call.Lparen+1, call.Rparen)
	switch name := c.Callee(call); name {
	case "strconv.Itoa":
		c.Replace(at.Node(), c.Std("strconv", "AppendInt")+"("+c.Builtin("nil")+", "+c.Builtin("int64")+"("+args+"), 10)")
		return nil
	case "strconv.FormatInt", "strconv.FormatUint", "strconv.FormatBool":
		c.Replace(at.Node(), c.Std("strconv", "Append"+strings.TrimPrefix(name, "strconv.Format"))+"("+c.Builtin("nil")+", "+args+")")
		return nil
	case "fmt.Sprintf":
	default:
		return rewrite.ErrNoMatch
	}
	format, _ := c.LiteralString(call.Args[0])
	literal, _, _ := strings.Cut(format, "%")
	if literal == "" && !strings.HasSuffix(format, "\n") && (!strings.HasPrefix(format, "%d") || len(call.Args) < 2 || !facts.PrintsPlainly(c.Info.TypeOf(call.Args[1]))) {
		return rewrite.Declinef("the text may be empty, and fmt.Appendf would then return nil")
	}
	c.Needs("go1.19", "fmt.Appendf")
	c.Replace(at.Node(), c.Std("fmt", "Appendf")+"("+c.Builtin("nil")+", "+args+")")
	return nil
}

// A sinking moves "v := T(operand)" down to the code that needs the copy. That
// is safe because nothing in between may write the bytes, or wait for code that does.
// Every use that could keep or change the text still gets a copy, made at most once.
type sinking struct {
	*rewrite.Change
	v       *types.Var
	def     syntax.Cursor
	operand ast.Expr
	kind    facts.TextKind
	raw     string // the operand, or the variable that now holds it
	// free holds the edits for the uses that need no copy, and costly the others.
	free   map[syntax.Cursor]func()
	costly []syntax.Cursor
	// lazy is set once a path that does not fail is known to do without the copy.
	lazy bool
}

func sinkConversion(c *rewrite.Change) error {
	operand, kind := c.TextConversion(c.At.Node())
	if kind == facts.NotText {
		return rewrite.ErrNoMatch
	}
	// The twin of a function that trims gives a part of the same bytes.
	value, spell := c.At, func() string { return c.Text(operand) }
	if call, ok := c.At.Parent().Node().(*ast.CallExpr); ok && kind == facts.StringText && strings.HasPrefix(c.Callee(call), "strings.Trim") && call.Args[0] == c.At.Node() {
		if spell, ok = twinCall(c, call, c.At.Node(), c.Text(operand)); !ok {
			return rewrite.ErrNoMatch
		}
		value = c.At.Parent()
	}
	v, def, ok := c.SoleDeclaration(value)
	if !ok || !syntax.InBlock(def) || syntax.HasGoto(syntax.FuncOf(def)) {
		return rewrite.ErrNoMatch
	}
	s := &sinking{Change: c, v: v, def: def, operand: operand, kind: kind, raw: c.Text(operand), free: map[syntax.Cursor]func(){}}
	uses := c.Uses(v)
	if value == c.At && syntax.Is[*ast.Ident](operand) && !slices.ContainsFunc(uses, func(use syntax.Cursor) bool { return !c.SameAt(operand, def, use) }) {
		first, _ := def.NextSibling()
		for !first.Contains(uses[0]) {
			first, _ = first.NextSibling()
		}
		c.MergeInto(def.Node(), first)
	} else {
		s.raw = c.Fresh("raw", rewrite.Camel("raw", v.Name()))
		c.Replace(def.Node(), s.raw+" := "+spell())
	}
	for _, use := range uses {
		apply, _ := withoutCopy(c, syntax.Outer(use), operand, s.raw, kind)
		if apply == nil || c.Captured(use, v) || s.changedBefore(use) != nil {
			s.costly = append(s.costly, use)
		} else {
			s.free[use] = apply
		}
	}
	_, i := def.ParentEdge()
	if err := s.place(def.Parent(), i+1); err != nil {
		return err
	}
	if !s.lazy {
		return rewrite.ErrNoMatch
	}
	for _, use := range uses {
		if apply := s.free[use]; apply != nil {
			apply()
		}
	}
	c.Describef("convert %s only where a copy is needed", c.Brief(operand))
	return nil
}

// changedBefore returns code that may change the operand's bytes before at.
func (s *sinking) changedBefore(at syntax.Cursor) ast.Node {
	if s.kind != facts.StringText {
		return nil
	}
	return s.WriterIn(types.Typ[types.Byte], s.Between(s.def, at)...)
}

// place converts, within the statements of a block from index i on, as late as it can.
func (s *sinking) place(block syntax.Cursor, i int) error {
	for _, stmt := range syntax.StatementsOf(block.Node())[i:] {
		at := s.CursorOf(stmt)
		if !slices.ContainsFunc(s.costly, func(use syntax.Cursor) bool { return syntax.Within(use.Node().Pos(), stmt) }) {
			s.lazy = s.lazy || slices.ContainsFunc(syntax.ExitsOf(at), func(exit syntax.Cursor) bool {
				return syntax.Is[*ast.ReturnStmt](exit.Node()) && !s.Fails(exit.Node()) || syntax.JumpsPast(exit, at)
			})
			continue
		}
		arms, ok := s.armsOf(at)
		if !ok {
			return s.convertBefore(at)
		}
		for _, arm := range arms {
			if err := s.place(arm, 0); err != nil {
				return err
			}
		}
		s.lazy = true
	}
	s.lazy = true
	return nil
}

// armsOf returns the branches of a statement that hold its costly uses, if each
// can have a copy of its own because no later code would share it.
func (s *sinking) armsOf(stmt syntax.Cursor) ([]syntax.Cursor, bool) {
	var arms []syntax.Cursor
	for _, use := range s.costly {
		if !syntax.Within(use.Node().Pos(), stmt.Node()) {
			continue
		}
		around := syntax.BranchesAround(use, stmt.Node().Pos())
		if len(around) == 0 {
			return nil, false
		}
		arm := around[len(around)-1]
		if syntax.Repeats(arm, s.v.Pos()) || !s.DeadAfter(s.v, arm) || s.Info.Scopes[arm.Node()].Lookup(s.v.Name()) != nil {
			return nil, false
		}
		if !slices.Contains(arms, arm) {
			arms = append(arms, arm)
		}
	}
	return arms, true
}

// convertBefore makes the copy that the rest of a statement's block uses.
func (s *sinking) convertBefore(stmt syntax.Cursor) error {
	var served []syntax.Cursor
	for _, use := range s.Uses(s.v) {
		if pos := use.Node().Pos(); stmt.Node().Pos() <= pos && pos < stmt.Parent().Node().End() {
			served = append(served, use)
			delete(s.free, use)
		}
	}
	if n := s.changedBefore(stmt); n != nil {
		return rewrite.Declinef("%s may change %s before the copy is needed", s.Brief(n), s.Brief(s.operand))
	}
	copied := s.TypeText(s.v.Type(), served[0].Node().Pos()) + "(" + s.raw + ")"
	if use := served[0]; len(served) == 1 && s.AccessAt(use) == facts.Loaded && !syntax.Repeats(use, s.v.Pos()) && s.changedBefore(use) == nil {
		s.Replace(use.Node(), copied)
		return nil
	}
	if s.raw == s.Text(s.operand) && !s.SameAt(s.operand, s.def, stmt) {
		return rewrite.Declinef("%s has another meaning where the copy is needed", s.raw)
	}
	s.InsertBefore(stmt, s.v.Name()+" := "+copied)
	return nil
}
