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

// A fieldSplit is a slice of parts that is only counted and picked from.
type fieldSplit struct {
	*rewrite.Change
	splitting
	parts   *types.Var
	def     syntax.Cursor
	fields  [][]syntax.Cursor // each parts[k], by k
	lasts   []syntax.Cursor   // each parts[len(parts)-1]
	lengths []syntax.Cursor   // every other len(parts)
}

// splitIntoFields replaces the slice with one variable for each field. That
// is safe because the slice is only counted and read at literal indexes that its
// length checks keep in range. The parts are found at the same moment as before, and
// no further into the text than Split looked.
func splitIntoFields(c *rewrite.Change) error {
	sp, ok := findSplitting(c)
	if !ok {
		return rewrite.ErrNoMatch
	}
	v, def, ok := c.SoleDeclaration(c.At)
	if !ok || !syntax.InBlock(def) && def.ParentEdgeKind() != edge.IfStmt_Init && def.ParentEdgeKind() != edge.SwitchStmt_Init {
		return rewrite.ErrNoMatch
	}
	f := &fieldSplit{Change: c, splitting: sp, parts: v, def: def}
	if err := f.collect(); err != nil {
		return err
	}
	if err := sp.cuttable(c.Package); err != nil {
		return err
	}
	// Split clips its parts, and Cut does not.
	if aliasing := c.DeepAliasingOf(c.Definition(v)); sp.pkg == "bytes" && (aliasing.Escapes() != nil || aliasing.Extended != nil || aliasing.Compared != nil) {
		return rewrite.Declinef("a part of %s would gain capacity", v.Name())
	}
	c.Describef("cut out the fields of %s", c.Brief(sp.s))
	if f.onlyLastIsRead() {
		stmt, _ := def.NextSibling()
		c.MergeInto(def.Node(), stmt)
		c.Replace(f.lasts[0].Node(), f.lastOf(c.Text(sp.s)))
		return nil
	}
	code, ok := f.cutOnce()
	if !ok && f.limit > 0 && len(f.lengths) > 0 {
		return rewrite.Declinef("to count the parts would scan all of %s, where SplitN stops early", c.Brief(sp.s))
	} else if !ok {
		code = f.cutRepeatedly()
	}
	if len(code) > 1 && !syntax.InBlock(def) {
		return rewrite.Declinef("there is no room for several statements at %s", c.Brief(def.Node()))
	}
	c.Replace(def.Node(), strings.Join(code, "\n"))
	return nil
}

// onlyLastIsRead reports whether the one use is of the last part, in the next
// statement, so that the part needs no name.
func (f *fieldSplit) onlyLastIsRead() bool {
	next, ok := f.def.NextSibling()
	return len(f.lasts) == 1 && len(f.fields)+len(f.lengths) == 0 && ok && syntax.InBlock(f.def) && next.Contains(f.lasts[0]) && f.pkg == "strings" &&
		syntax.Is[*ast.Ident](f.s) && !syntax.Repeats(f.lasts[0], f.parts.Pos()) && f.SameAt(f.s, f.def, f.lasts[0])
}

// lastOf spells the last part of s, for a separator of one byte.
func (f *fieldSplit) lastOf(s string) string {
	return fmt.Sprintf("%s[%s(%s, %s)+1:]", syntax.Parenthesize(s, token.HighestPrec), f.Std(f.pkg, "LastIndex"), s, f.Text(f.sep))
}

func (f *fieldSplit) suppose(length int64) facts.Assumption {
	return facts.Assumption{Package: f.Package, Var: f.parts, Length: length}
}

func (f *fieldSplit) collect() error {
	for _, use := range f.Uses(f.parts) {
		if length, ok := f.LengthCall(use); ok {
			if !slices.ContainsFunc(f.lasts, func(last syntax.Cursor) bool { return syntax.Within(use.Node().Pos(), last.Node()) }) {
				f.lengths = append(f.lengths, length)
			}
			continue
		}
		index, ok := use.Parent().Node().(*ast.IndexExpr)
		if !ok || f.AccessAt(use.Parent()) != facts.Loaded {
			if f.AliasingOf(f.Definition(f.parts)).Returned != nil {
				return rewrite.ErrNoMatch
			}
			return rewrite.Declinef("%s needs the whole slice", f.Brief(use.Parent().Node()))
		}
		if strings.ReplaceAll(f.Text(index.Index), " ", "") == "len("+f.parts.Name()+")-1" && !f.Redeclared("len") && f.limit < 0 && f.sepBytes == 1 && !f.NamesConstant(f.sep) {
			f.lasts = append(f.lasts, use.Parent())
			continue
		}
		k, ok := f.LiteralInt(index.Index)
		if !ok || k >= int64(len(rewrite.Ordinals)) || f.limit > 0 && k >= f.limit {
			return rewrite.Declinef("%s is not one of the first few fields, by a literal index", f.Brief(index))
		}
		for length := range k {
			if !f.suppose(length + 1).RulesOut(use) {
				return rewrite.Declinef("%s may panic, and Cut would not", f.Brief(index))
			}
		}
		for int64(len(f.fields)) <= k {
			f.fields = append(f.fields, nil)
		}
		f.fields[k] = append(f.fields[k], use.Parent())
	}
	return nil
}

// outcomes returns the results of the comparison around a len(parts) for one
// part, two, and any more, as in "FTF". It is "" if more parts make a difference.
func (f *fieldSplit) outcomes(length syntax.Cursor) string {
	test, ok := syntax.Outer(length).Parent().Node().(*ast.BinaryExpr)
	if !ok || f.LiteralOf(test.X) == nil && f.LiteralOf(test.Y) == nil {
		return ""
	}
	var results string
	for _, n := range []int64{1, 2, 3, 1 << 62} {
		if f.limit > 0 {
			n = min(n, f.limit)
		}
		if s := f.suppose(n); s.Decides(test, true) {
			results += "T"
		} else if s.Decides(test, false) {
			results += "F"
		}
	}
	for _, operand := range []ast.Expr{test.X, test.Y} {
		if n, _ := f.ConstInt(operand); n > 3 || len(results) < 4 || results[2] != results[3] {
			return ""
		}
	}
	return results[:3]
}

// cutOnce handles two fields, where the checks only ask whether there are two.
func (f *fieldSplit) cutOnce() ([]string, bool) {
	if len(f.fields) == 0 || len(f.fields) > 2 || len(f.lasts) > 0 {
		return nil, false
	}
	needsRest, exact := len(f.fields) == 2, false
	for _, length := range f.lengths {
		switch f.outcomes(length) {
		case "FTT", "TFF":
		case "FTF", "TFT":
			needsRest, exact = true, true
		default:
			return nil, false
		}
	}
	if len(f.fields) == 2 && f.limit != 2 {
		// What follows the first separator is the second field only if it is the last.
		if !exact || slices.ContainsFunc(f.fields[1], func(use syntax.Cursor) bool { return !f.onlyWithTwo(use) }) {
			return nil, false
		}
	}
	if exact && (f.pkg == "bytes" || slices.ContainsFunc(f.lengths, func(length syntax.Cursor) bool {
		// Each check scans the rest, so it must not be in a loop.
		return !f.VisibleAt(f.sep, length.Node().Pos()) || syntax.Repeats(length, f.parts.Pos())
	})) {
		return nil, false
	}
	names := f.nameFields([]string{"before", "after"}, !exact)
	after, found := "_", "_"
	if len(names) == 2 {
		after = names[1]
	} else if needsRest {
		after = f.Fresh("after")
	}
	if len(f.lengths) > 0 {
		found = f.Fresh("found", "ok", "hasSep")
	}
	for _, length := range f.lengths {
		text := found
		switch more := "(" + after + ", " + f.Text(f.sep) + ")"; f.outcomes(length) {
		case "TFF":
			text = "!" + found
		case "FTF":
			text = found + " && !" + f.Std("strings", "Contains") + more
		case "TFT":
			text = "!" + found + " || " + f.Std("strings", "Contains") + more
		}
		test := syntax.Outer(length).Parent()
		if around, ok := test.Parent().Node().(*ast.BinaryExpr); ok && (around.Op == token.LAND || around.Op == token.LOR) && syntax.PrecedenceOf(text) == around.Op.Precedence() {
			f.Replace(test.Node(), text)
		} else {
			f.ReplaceExpr(test, text)
		}
	}
	return []string{names[0] + ", " + after + ", " + found + " := " + f.cut(f.Change, f.Text(f.s))}, true
}

// onlyWithTwo reports whether code cannot run if there are more than two parts.
// Every check of the length is known to treat three parts like any more.
func (f *fieldSplit) onlyWithTwo(use syntax.Cursor) bool { return f.suppose(3).RulesOut(use) }

func (f *fieldSplit) cutRepeatedly() []string {
	var code []string
	s, rest := f.Text(f.s), f.Fresh("rest", "remaining")
	// Only a plain name or field is worth spelling out twice.
	plain := !strings.ContainsAny(s, "([+<")
	declared := !plain && (len(f.lasts) > 0 || len(f.lengths) > 0 && len(f.fields) > 0)
	if declared {
		code, s = append(code, rest+" := "+s), rest
	}
	if len(f.lengths) > 0 {
		code = append(code, nameCount(f.Change, f.parts, f.def, f.lengths)+" := "+f.count(f.Change, s))
	}
	if len(f.lasts) > 0 {
		last := f.nameField(f.lasts, "last", map[ast.Node]bool{})
		code = append(code, last+" := "+f.lastOf(s))
	}
	names := f.nameFields(rewrite.Ordinals, true)
	for k := 0; k < len(names); k++ {
		name, tail := names[k], rest
		if k == len(names)-1 {
			tail = "_"
		} else if int64(k) == f.limit-2 {
			k++
			tail = names[k]
		}
		operator := " = "
		if name != "_" || tail != rest || !declared {
			operator = " := "
		}
		code = append(code, name+", "+tail+", _"+operator+f.cut(f.Change, s))
		s, declared = rest, true
	}
	return code
}

// nameFields replaces each parts[k] with a variable, and returns their names.
func (f *fieldSplit) nameFields(wishes []string, mayChange bool) []string {
	adopted := map[ast.Node]bool{}
	for _, uses := range f.fields {
		for _, use := range uses {
			if assign, ok := use.Parent().Node().(*ast.AssignStmt); ok && !adopted[assign] && f.adoptable(use.Parent(), mayChange) {
				adopted[assign] = true
				stmt, _ := syntax.StatementOf(f.def)
				f.MergeInto(assign, stmt)
			}
		}
	}
	names := make([]string, len(f.fields))
	for k, uses := range f.fields {
		names[k] = f.nameField(uses, wishes[k], adopted)
	}
	return names
}

func (f *fieldSplit) nameField(uses []syntax.Cursor, wish string, adopted map[ast.Node]bool) string {
	if len(uses) == 0 {
		return "_"
	}
	if lhs, _ := syntax.AssignedTo(uses[0]); adopted[uses[0].Parent().Node()] {
		return f.Text(lhs)
	}
	name := f.Fresh(wish, wish+"Part")
	for _, use := range uses {
		f.Replace(use.Node(), name)
	}
	return name
}

// adoptable reports whether a statement such as "k, v := parts[0], parts[1]"
// can go, because Cut can declare its variables instead.
func (f *fieldSplit) adoptable(stmt syntax.Cursor, mayChange bool) bool {
	assign := stmt.Node().(*ast.AssignStmt)
	if assign.Tok != token.DEFINE || !syntax.InBlock(stmt) || syntax.Repeats(stmt, f.parts.Pos()) || syntax.HasGoto(syntax.FuncOf(stmt)) {
		return false
	}
	for i, lhs := range assign.Lhs {
		v := f.Local(lhs)
		sole := slices.ContainsFunc(f.fields, func(uses []syntax.Cursor) bool { return len(uses) == 1 && uses[0].Node() == assign.Rhs[i] })
		if !sole || v == nil || v.Pos() != lhs.Pos() || !mayChange && f.Reassigned(v) || !f.OnlyMeaning(v, f.Func.Cursor) {
			return false
		}
	}
	return true
}
