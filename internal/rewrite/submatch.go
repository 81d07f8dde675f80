package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp/syntax"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
)

var submatchByIndex = &Rule{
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
	forms: []form{matchByIndex},
}

// matchByIndex is safe because FindStringSubmatch is FindStringSubmatchIndex followed
// by this same slicing: the groups share the input's memory as before, and an index
// out of range still panics. The input must have its old value where a group is read.
func matchByIndex(c *change) error {
	name := strings.TrimPrefix(c.callee(c.at.Node()), "(*regexp.Regexp).")
	all, onBytes := strings.HasPrefix(name, "FindAll"), !strings.Contains(name, "String")
	if !strings.HasPrefix(name, "Find") || !strings.HasSuffix(name, "Submatch") {
		return ErrNoMatch
	}
	call := c.at.Node().(*ast.CallExpr)
	method, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || c.info.Selections[method] == nil || c.info.Selections[method].Kind() != types.MethodVal || len(c.info.Selections[method].Index()) > 1 {
		return ErrNoMatch
	}
	m := &matching{change: c, input: call.Args[0], pattern: c.patternOf(method.X)}
	if test, matched, ok := c.matchTest(c.at); ok && !all {
		text := c.text(method.X) + ".Match" + strings.TrimSuffix(name[len("Find"):], "Submatch") + "(" + c.text(m.input) + ")"
		if !matched {
			text = "!" + text
		}
		c.replaceExpr(test, text)
		c.describef("ask only whether it matches")
		return nil
	}
	if !all && m.pattern != nil && m.pattern.MaxCap() < 2 {
		return ErrNoMatch // so few indexes stay on the stack already
	}
	from, ok := statementOf(c.at)
	lists := []cursor{c.at}
	if v, def, declared := c.soleDeclaration(c.at); declared {
		from, lists = def, c.uses(v)
	} else if !ok || role(c.at) != edge.RangeStmt_X && role(c.at) != edge.IndexExpr_X {
		return ErrNoMatch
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
	if onBytes && !types.Identical(c.info.TypeOf(m.input), byteSlice) {
		return ErrNoMatch
	}
	s := c.text(m.input)
	if !is[*ast.Ident](m.input) || slices.ContainsFunc(m.groups, func(group cursor) bool { return !m.inputAt(from, group) }) {
		stmt, ok := c.roomBefore(c.at, m.input)
		if !ok {
			return declinef("%s may change before a group is read", c.brief(m.input))
		}
		s = c.fresh("text", "input", "subject")
		c.insertBefore(stmt, s+" := "+c.text(m.input))
		c.replace(m.input, s)
	}
	c.replace(method.Sel, name+"Index")
	m.rewriteGroups(s, onBytes)
	c.describef("read the groups by index")
	return nil
}

// A matching collects the groups that are read from the result of one call.
type matching struct {
	*change
	input   ast.Expr
	pattern *syntax.Regexp // nil if it is not known
	groups  []cursor       // each m[k]
}

func (m *matching) inputAt(from, group cursor) bool {
	if loop, ok := from.Node().(*ast.RangeStmt); ok && funcOf(group) == funcOf(from) {
		return m.effects(m.input) == 0 && m.invariant(m.input, loop) && m.visibleAt(m.input, group.Node().Pos())
	}
	return m.sameAt(m.input, from, group)
}

// matchTest returns the comparison that asks whether the list at c is empty,
// and whether it is true for a match.
func (u unit) matchTest(c cursor) (test cursor, matched, ok bool) {
	length, counted := u.lengthCall(c)
	if counted {
		c = length
	}
	test = outer(c).Parent()
	e, ok := test.Node().(*ast.BinaryExpr)
	if !ok {
		return test, false, false
	}
	zero, constant := u.literalInt(e.Y)
	ok = (u.info.Types[e.Y].IsNil() || constant && zero == 0) && (e.Op == token.EQL || e.Op == token.NEQ || e.Op == token.GTR)
	return test, e.Op != token.EQL, ok
}

// readAll checks a use of the list of all matches.
func (m *matching) readAll(use cursor) error {
	_, counted := m.lengthCall(use)
	if _, _, tested := m.matchTest(use); tested || counted {
		return nil
	}
	if role(use) == edge.IndexExpr_X && m.accessAt(use.Parent()) == loaded {
		return m.readMatch(use.Parent())
	}
	loop, ok := use.Parent().Node().(*ast.RangeStmt)
	if !ok || role(use) != edge.RangeStmt_X || loop.Tok == token.ASSIGN {
		return declinef("%s needs the list of strings", m.brief(use.Parent().Node()))
	}
	if v := m.local(loop.Value); v != nil {
		for _, use := range m.uses(v) {
			if err := m.readMatch(use); err != nil {
				return err
			}
		}
	}
	return nil
}

// readMatch checks a use of one match.
func (m *matching) readMatch(use cursor) error {
	if _, _, ok := m.matchTest(use); ok {
		return nil
	}
	if length, ok := m.lengthCall(use); ok {
		if precedenceAround(length) > token.QUO.Precedence() {
			m.insert(length.Node().Pos(), "(")
			defer m.insert(length.Node().End(), ")")
		}
		m.insert(length.Node().End(), "/2")
		return nil
	}
	index, ok := use.Parent().Node().(*ast.IndexExpr)
	if !ok || role(use) != edge.IndexExpr_X || m.accessAt(use.Parent()) != loaded {
		return declinef("%s needs the list of strings", m.brief(use.Parent().Node()))
	}
	if _, ok := m.constInt(index.Index); !ok && m.callee(index.Index) != "(*regexp.Regexp).SubexpIndex" && !m.isCounter(index.Index) {
		return declinef("the group in %s is not fixed", m.brief(index))
	}
	m.groups = append(m.groups, use.Parent())
	return nil
}

// isCounter reports whether e is the int that a loop counts up from a literal,
// and so is too small to overflow when it is doubled.
func (u unit) isCounter(e ast.Expr) bool {
	v := u.local(e)
	if v == nil || !types.Identical(v.Type(), types.Typ[types.Int]) || u.volatile(v) {
		return false
	}
	def := u.definition(v)
	if loop, ok := def.Parent().Node().(*ast.RangeStmt); ok {
		return role(def) == edge.RangeStmt_Key && is[*types.Slice](u.under(loop.X)) && u.settled(v)
	}
	loop, ok := def.Parent().Parent().Node().(*ast.ForStmt)
	return ok && is[*ast.BasicLit](u.initializer(v)) && u.stepOf(loop.Post, v) == 1 && !u.assignedIn(v, loop.Body.Pos(), loop.Body.End())
}

func (m *matching) rewriteGroups(s string, onBytes bool) {
	// A slice expression suits a few groups that always take part, and have plain numbers.
	plain := len(m.groups) <= 3 && !slices.ContainsFunc(m.groups, func(group cursor) bool {
		index := group.Node().(*ast.IndexExpr)
		k, _ := m.constInt(index.Index)
		return !is[*ast.BasicLit](index.Index) || !is[*ast.Ident](index.X) || k != 0 && (m.pattern == nil || !alwaysCaptures(m.pattern, int(k)))
	})
	for _, group := range m.groups {
		index := group.Node().(*ast.IndexExpr)
		if k, _ := m.constInt(index.Index); plain {
			start, end := fmt.Sprintf("%s[%d]", m.text(index.X), 2*k), fmt.Sprintf("%s[%d]", m.text(index.X), 2*k+1)
			if onBytes {
				end += ":" + end
			}
			m.replace(index, s+"["+start+":"+end+"]")
			continue
		}
		text, none, end := m.builtin("string"), `""`, "loc[2*i+1]"
		if onBytes {
			text, none, end = "[]"+m.builtin("byte"), "nil", end+":"+end
		}
		name := m.helper("NAME returns group i of the match in s that loc describes, or "+none+" if the group took no part in it.",
			fmt.Sprintf("func NAME(s %[1]s, loc []%[2]s, i %[2]s) %[1]s {\nif loc[2*i] < 0 {\nreturn %[3]s\n}\nreturn s[loc[2*i]:%[4]s]\n}", text, m.builtin("int"), none, end),
			"submatch", camel("submatch", typeWord(m.info.TypeOf(m.input))))
		m.insert(index.Pos(), name+"("+s+", ")
		m.replaceRange(index.Lbrack, index.End(), ", "+m.text(index.Index)+")")
	}
}

// patternOf returns the pattern of a regexp that never changes, or nil.
func (u unit) patternOf(re ast.Expr) *syntax.Regexp {
	if v := u.variable(re); v != nil && v.Pkg() == u.pkg.Types && !constrained(u.fileOf(v.Pos())) {
		// Any other use could overwrite what the pointer points to.
		if slices.ContainsFunc(u.uses(v), func(use cursor) bool {
			return role(use) != edge.SelectorExpr_X || use.Parent().Node().(*ast.SelectorExpr).Sel.Name == "UnmarshalText"
		}) {
			return nil
		}
		re = u.onlyValue(v)
	}
	if u.callee(re) != "regexp.MustCompile" {
		return nil
	}
	text, ok := u.literalString(re.(*ast.CallExpr).Args[0])
	if pattern, err := syntax.Parse(text, syntax.Perl); ok && err == nil {
		return pattern
	}
	return nil
}

// alwaysCaptures reports whether group k takes part in every match.
func alwaysCaptures(re *syntax.Regexp, k int) bool {
	switch {
	case re.Op == syntax.OpCapture && re.Cap == k:
		return true
	case re.Op == syntax.OpCapture, re.Op == syntax.OpConcat, re.Op == syntax.OpPlus, re.Op == syntax.OpRepeat && re.Min > 0:
		return slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return alwaysCaptures(sub, k) })
	}
	return false
}
