// Package submatch is a rule of unheap fix: read a regexp's submatches by index.
package submatch

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	resyntax "regexp/syntax"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/rewrite"
)

var Rule = &rewrite.Rule{
	Name:  "submatch",
	Title: "Read a regexp's submatches by index",
	Manual: `FindStringSubmatch finds the indexes of the groups, and then allocates a second
slice for their text. Code that only reads a few groups can slice the input.

	m := re.FindStringSubmatch(s)        →  m := re.FindStringSubmatchIndex(s)
	if m != nil {                           if m != nil {
	    return m[1]                             return s[m[2]:m[3]]
	}                                       }

If many groups are read, or one may take no part in a match, a small function
is added that slices the input or gives "". A loop over
FindAllStringSubmatch is covered too, as are the twins for bytes. A list that is
only compared with nil becomes MatchString.

It is declined if the list is kept, changed or passed on, or if the input may
change before a group is read.`,
	Forms: []rewrite.Form{matchByIndex},
	Keeps: func(s *result.Site) bool {
		return !strings.HasSuffix(s.Type, "[]string") && !strings.HasSuffix(s.Type, "[][]byte")
	},
}

// matchByIndex is safe because FindStringSubmatch is FindStringSubmatchIndex followed
// by this same slicing: the groups share the input's memory as before, and an index
// out of range still panics. The input must have its old value where a group is read.
func matchByIndex(c *rewrite.Change) error {
	name := strings.TrimPrefix(c.Callee(c.At.Node()), "(*regexp.Regexp).")
	all, onBytes := strings.HasPrefix(name, "FindAll"), !strings.Contains(name, "String")
	if !strings.HasPrefix(name, "Find") || !strings.HasSuffix(name, "Submatch") {
		return rewrite.ErrNoMatch
	}
	call := c.At.Node().(*ast.CallExpr)
	method, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || c.Info.Selections[method] == nil || c.Info.Selections[method].Kind() != types.MethodVal || len(c.Info.Selections[method].Index()) > 1 {
		return rewrite.ErrNoMatch
	}
	m := &matching{Change: c, input: call.Args[0], pattern: patternOf(c.Package, method.X)}
	if test, matched, ok := matchTest(c.Package, c.At); ok && !all {
		text := c.Text(method.X) + ".Match" + strings.TrimSuffix(name[len("Find"):], "Submatch") + "(" + c.Text(m.input) + ")"
		if !matched {
			text = "!" + text
		}
		c.ReplaceExpr(test, text)
		c.Describef("ask only whether it matches")
		return nil
	}
	if !all && m.pattern != nil && m.pattern.MaxCap() < 2 {
		return rewrite.ErrNoMatch // so few indexes stay on the stack already
	}
	from, ok := syntax.StatementOf(c.At)
	lists := []syntax.Cursor{c.At}
	if v, def, declared := c.SoleDeclaration(c.At); declared {
		from, lists = def, c.Uses(v)
	} else if !ok || c.At.ParentEdgeKind() != edge.RangeStmt_X && c.At.ParentEdgeKind() != edge.IndexExpr_X {
		return rewrite.ErrNoMatch
	}
	for _, list := range lists {
		read := m.readMatch
		if all {
			read = m.readAll
		}
		if err := read(list); err != nil {
			return err
		}
	}
	if onBytes && !types.Identical(c.Info.TypeOf(m.input), syntax.ByteSlice) {
		return rewrite.ErrNoMatch
	}
	s := c.Text(m.input)
	if !syntax.Is[*ast.Ident](m.input) || slices.ContainsFunc(m.groups, func(group syntax.Cursor) bool { return !m.inputAt(from, group) }) {
		stmt, ok := c.RoomBefore(c.At, m.input)
		if !ok {
			return rewrite.Declinef("%s may change before a group is read", c.Brief(m.input))
		}
		s = c.Fresh("text", "input", "subject")
		c.InsertBefore(stmt, s+" := "+c.Text(m.input))
		c.Replace(m.input, s)
	}
	c.Replace(method.Sel, name+"Index")
	m.rewriteGroups(s, onBytes)
	c.Describef("read the groups by index")
	return nil
}

// A matching collects the groups that are read from the result of one call.
type matching struct {
	*rewrite.Change
	input   ast.Expr
	pattern *resyntax.Regexp // nil if it is not known
	groups  []syntax.Cursor  // each m[k]
}

func (m *matching) inputAt(from, group syntax.Cursor) bool {
	if loop, ok := from.Node().(*ast.RangeStmt); ok && syntax.FuncOf(group) == syntax.FuncOf(from) {
		return m.Effects(m.input) == 0 && m.Invariant(m.input, loop) && m.VisibleAt(m.input, group.Node().Pos())
	}
	return m.SameAt(m.input, from, group)
}

// matchTest returns the comparison that asks whether the list at c is empty,
// and whether it is true for a match.
func matchTest(p facts.Package, c syntax.Cursor) (test syntax.Cursor, matched, ok bool) {
	length, counted := p.LengthCall(c)
	if counted {
		c = length
	}
	test = syntax.Outer(c).Parent()
	e, ok := test.Node().(*ast.BinaryExpr)
	if !ok {
		return test, false, false
	}
	zero, constant := p.LiteralInt(e.Y)
	ok = (p.Info.Types[e.Y].IsNil() || constant && zero == 0) && (e.Op == token.EQL || e.Op == token.NEQ || e.Op == token.GTR)
	return test, e.Op != token.EQL, ok
}

// readAll checks a use of the list of all matches.
func (m *matching) readAll(use syntax.Cursor) error {
	_, counted := m.LengthCall(use)
	if _, _, tested := matchTest(m.Package, use); tested || counted {
		return nil
	}
	if use.ParentEdgeKind() == edge.IndexExpr_X && m.AccessAt(use.Parent()) == facts.Loaded {
		return m.readMatch(use.Parent())
	}
	loop, ok := use.Parent().Node().(*ast.RangeStmt)
	if !ok || use.ParentEdgeKind() != edge.RangeStmt_X || loop.Tok == token.ASSIGN {
		return rewrite.Declinef("%s needs the list of strings", m.Brief(use.Parent().Node()))
	}
	if v := m.Local(loop.Value); v != nil {
		for _, use := range m.Uses(v) {
			if err := m.readMatch(use); err != nil {
				return err
			}
		}
	}
	return nil
}

// readMatch checks a use of one match.
func (m *matching) readMatch(use syntax.Cursor) error {
	if _, _, ok := matchTest(m.Package, use); ok {
		return nil
	}
	if length, ok := m.LengthCall(use); ok {
		// There are two indexes for each group.
		if test, ok := length.Parent().Node().(*ast.BinaryExpr); ok && test.Op.Precedence() == token.EQL.Precedence() {
			if n, ok := m.LiteralInt(test.Y); ok {
				m.Replace(test.Y, fmt.Sprint(2*n))
				return nil
			}
		}
		if rewrite.PrecedenceAround(length) > token.QUO.Precedence() {
			m.Insert(length.Node().Pos(), "(")
			defer m.Insert(length.Node().End(), ")")
		}
		m.Insert(length.Node().End(), "/2")
		return nil
	}
	index, ok := use.Parent().Node().(*ast.IndexExpr)
	if !ok || use.ParentEdgeKind() != edge.IndexExpr_X || m.AccessAt(use.Parent()) != facts.Loaded {
		return rewrite.Declinef("%s needs the list of strings", m.Brief(use.Parent().Node()))
	}
	if _, ok := m.ConstInt(index.Index); !ok && m.Callee(index.Index) != "(*regexp.Regexp).SubexpIndex" && !isCounter(m.Package, index.Index) {
		return rewrite.Declinef("the group in %s is not fixed", m.Brief(index))
	}
	m.groups = append(m.groups, use.Parent())
	return nil
}

// isCounter reports whether e is the int that a loop counts up from a literal,
// and so is too small to overflow when it is doubled.
func isCounter(p facts.Package, e ast.Expr) bool {
	v := p.Local(e)
	if v == nil || !types.Identical(v.Type(), types.Typ[types.Int]) || p.Volatile(v) {
		return false
	}
	def := p.Definition(v)
	if loop, ok := def.Parent().Node().(*ast.RangeStmt); ok {
		return def.ParentEdgeKind() == edge.RangeStmt_Key && syntax.Is[*types.Slice](p.Under(loop.X)) && p.AssignedOnce(v)
	}
	loop, ok := def.Parent().Parent().Node().(*ast.ForStmt)
	return ok && syntax.Is[*ast.BasicLit](p.Initializer(v)) && p.StepOf(loop.Post, v) == 1 && !p.AssignedIn(v, loop.Body.Pos(), loop.Body.End())
}

func (m *matching) rewriteGroups(s string, onBytes bool) {
	// A slice expression suits a few groups that always take part, and have plain numbers.
	plain := len(m.groups) <= 3 && !slices.ContainsFunc(m.groups, func(group syntax.Cursor) bool {
		index := group.Node().(*ast.IndexExpr)
		k, _ := m.ConstInt(index.Index)
		return !syntax.Is[*ast.BasicLit](index.Index) || !syntax.Is[*ast.Ident](index.X) || k != 0 && (m.pattern == nil || !alwaysCaptures(m.pattern, int(k)))
	})
	for _, group := range m.groups {
		index := group.Node().(*ast.IndexExpr)
		if k, _ := m.ConstInt(index.Index); plain {
			start, end := fmt.Sprintf("%s[%d]", m.Text(index.X), 2*k), fmt.Sprintf("%s[%d]", m.Text(index.X), 2*k+1)
			if onBytes {
				end += ":" + end
			}
			m.Replace(index, s+"["+start+":"+end+"]")
			continue
		}
		text, none, end := m.Builtin("string"), `""`, "loc[2*i+1]"
		if onBytes {
			text, none, end = "[]"+m.Builtin("byte"), "nil", end+":"+end
		}
		name := m.Helper("NAME returns group i of the match in s that loc describes, or "+none+" if the group took no part in it.",
			fmt.Sprintf("func NAME(s %[1]s, loc []%[2]s, i %[2]s) %[1]s {\nif loc[2*i] < 0 {\nreturn %[3]s\n}\nreturn s[loc[2*i]:%[4]s]\n}", text, m.Builtin("int"), none, end),
			"submatch", rewrite.Camel("submatch", rewrite.TypeWord(m.Info.TypeOf(m.input))))
		m.Insert(index.Pos(), name+"("+s+", ")
		m.ReplaceRange(index.Lbrack, index.End(), ", "+m.Text(index.Index)+")")
	}
}

// patternOf returns the pattern of a regexp that never changes, or nil.
func patternOf(p facts.Package, re ast.Expr) *resyntax.Regexp {
	if v := p.Variable(re); v != nil && v.Pkg() == p.Pkg.Types && !facts.Constrained(p.FileOf(v.Pos())) {
		// Any other use could overwrite what the pointer points to.
		if slices.ContainsFunc(p.Uses(v), func(use syntax.Cursor) bool {
			return use.ParentEdgeKind() != edge.SelectorExpr_X || use.Parent().Node().(*ast.SelectorExpr).Sel.Name == "UnmarshalText"
		}) {
			return nil
		}
		re = p.OnlyValue(v)
	}
	if p.Callee(re) != "regexp.MustCompile" {
		return nil
	}
	text, ok := p.LiteralString(re.(*ast.CallExpr).Args[0])
	if pattern, err := resyntax.Parse(text, resyntax.Perl); ok && err == nil {
		return pattern
	}
	return nil
}

// alwaysCaptures reports whether group k takes part in every match.
func alwaysCaptures(re *resyntax.Regexp, k int) bool {
	switch {
	case re.Op == resyntax.OpCapture && re.Cap == k:
		return true
	case re.Op == resyntax.OpCapture, re.Op == resyntax.OpConcat, re.Op == resyntax.OpPlus, re.Op == resyntax.OpRepeat && re.Min > 0:
		return slices.ContainsFunc(re.Sub, func(sub *resyntax.Regexp) bool { return alwaysCaptures(sub, k) })
	}
	return false
}
