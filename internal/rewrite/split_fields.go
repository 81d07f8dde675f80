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

var ordinals = []string{"first", "second", "third", "fourth"}

// A fieldSplit is a slice of parts that is only counted and picked from.
type fieldSplit struct {
	*change
	splitting
	parts   *types.Var
	def     cursor
	fields  [][]cursor // each parts[k], by k
	lasts   []cursor   // each parts[len(parts)-1]
	lengths []cursor   // every other len(parts)
}

// splitIntoFields replaces the slice with one variable for each field. That
// is safe because the slice is only counted and read at literal indexes that its
// length checks keep in range. The parts are found at the same moment as before, and
// no further into the text than Split looked.
func splitIntoFields(c *change) error {
	sp, ok := c.splitting()
	if !ok {
		return ErrNoMatch
	}
	v, def, ok := c.soleDeclaration(c.at)
	if !ok || !inBlock(def) && role(def) != edge.IfStmt_Init && role(def) != edge.SwitchStmt_Init {
		return ErrNoMatch
	}
	f := &fieldSplit{change: c, splitting: sp, parts: v, def: def}
	if err := f.collect(); err != nil {
		return err
	}
	if err := sp.cuttable(c.unit); err != nil {
		return err
	}
	// Split clips its parts, and Cut does not.
	if fate := c.deepFateOf(c.definition(v)); sp.pkg == "bytes" && (fate.escapes() != nil || fate.extended != nil || fate.compared != nil) {
		return declinef("a part of %s would gain capacity", v.Name())
	}
	code, ok := f.cutOnce()
	if !ok && f.limit > 0 && len(f.lengths) > 0 {
		return declinef("to count the parts would scan all of %s, where SplitN stops early", c.brief(sp.s))
	} else if !ok {
		code = f.cutRepeatedly()
	}
	if len(code) > 1 && !inBlock(def) {
		return declinef("there is no room for several statements at %s", c.brief(def.Node()))
	}
	c.replace(def.Node(), strings.Join(code, "\n"))
	c.describef("cut out the fields of %s", c.brief(sp.s))
	return nil
}

func (f *fieldSplit) suppose(length int64) supposition { return supposition{f.unit, f.parts, length} }

func (f *fieldSplit) collect() error {
	for _, use := range f.uses(f.parts) {
		if length, ok := f.lengthCall(use); ok {
			if !slices.ContainsFunc(f.lasts, func(last cursor) bool { return within(use.Node().Pos(), last.Node()) }) {
				f.lengths = append(f.lengths, length)
			}
			continue
		}
		index, ok := use.Parent().Node().(*ast.IndexExpr)
		if !ok || f.accessAt(use.Parent()) != loaded {
			if f.fateOf(f.definition(f.parts)).returned != nil {
				return ErrNoMatch
			}
			return declinef("%s needs the whole slice", f.brief(use.Parent().Node()))
		}
		if strings.ReplaceAll(f.text(index.Index), " ", "") == "len("+f.parts.Name()+")-1" && !f.redeclared("len") && f.limit < 0 && f.sepBytes == 1 && !f.namesConstant(f.sep) {
			f.lasts = append(f.lasts, use.Parent())
			continue
		}
		k, ok := f.literalInt(index.Index)
		if !ok || k >= int64(len(ordinals)) || f.limit > 0 && k >= f.limit {
			return declinef("%s is not one of the first few fields, by a literal index", f.brief(index))
		}
		for length := range k {
			if !f.suppose(length + 1).rulesOut(use) {
				return declinef("%s may panic, and Cut would not", f.brief(index))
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
func (f *fieldSplit) outcomes(length cursor) string {
	test, ok := outer(length).Parent().Node().(*ast.BinaryExpr)
	if !ok || f.literalOf(test.X) == nil && f.literalOf(test.Y) == nil {
		return ""
	}
	var results string
	for _, n := range []int64{1, 2, 3, 1 << 62} {
		if f.limit > 0 {
			n = min(n, f.limit)
		}
		if s := f.suppose(n); s.decides(test, true) {
			results += "T"
		} else if s.decides(test, false) {
			results += "F"
		}
	}
	for _, operand := range []ast.Expr{test.X, test.Y} {
		if n, _ := f.constInt(operand); n > 3 || len(results) < 4 || results[2] != results[3] {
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
		if !exact || slices.ContainsFunc(f.fields[1], func(use cursor) bool { return !f.onlyWithTwo(use) }) {
			return nil, false
		}
	}
	if exact && (f.pkg == "bytes" || slices.ContainsFunc(f.lengths, func(length cursor) bool {
		// Each check scans the rest, so it must not be in a loop.
		return !f.visibleAt(f.sep, length.Node().Pos()) || repeats(length, f.parts.Pos())
	})) {
		return nil, false
	}
	names := f.nameFields([]string{"before", "after"}, !exact)
	after, found := "_", "_"
	if len(names) == 2 {
		after = names[1]
	} else if needsRest {
		after = f.fresh("after")
	}
	if len(f.lengths) > 0 {
		found = f.fresh("found", "ok", "hasSep")
	}
	for _, length := range f.lengths {
		text := found
		switch more := "(" + after + ", " + f.text(f.sep) + ")"; f.outcomes(length) {
		case "TFF":
			text = "!" + found
		case "FTF":
			text = found + " && !" + f.std("strings", "Contains") + more
		case "TFT":
			text = "!" + found + " || " + f.std("strings", "Contains") + more
		}
		test := outer(length).Parent()
		if around, ok := test.Parent().Node().(*ast.BinaryExpr); ok && (around.Op == token.LAND || around.Op == token.LOR) && precedenceOf(text) == around.Op.Precedence() {
			f.replace(test.Node(), text)
		} else {
			f.replaceExpr(test, text)
		}
	}
	return []string{names[0] + ", " + after + ", " + found + " := " + f.cut(f.change, f.text(f.s))}, true
}

// onlyWithTwo reports whether code cannot run if there are more than two parts.
// Every check of the length is known to treat three parts like any more.
func (f *fieldSplit) onlyWithTwo(use cursor) bool { return f.suppose(3).rulesOut(use) }

func (f *fieldSplit) cutRepeatedly() []string {
	var code []string
	s, rest := f.text(f.s), f.fresh("rest", "remaining")
	// Only a plain name or field is worth spelling out twice.
	plain := !strings.ContainsAny(s, "([+<")
	declared := !plain && (len(f.lasts) > 0 || len(f.lengths) > 0 && len(f.fields) > 0)
	if declared {
		code, s = append(code, rest+" := "+s), rest
	}
	if len(f.lengths) > 0 {
		n := f.fresh("n", "count", camel(f.parts.Name(), "count"))
		code = append(code, n+" := "+f.count(f.change, s))
		for _, length := range f.lengths {
			f.replace(length.Node(), n)
		}
	}
	if len(f.lasts) > 0 {
		last := f.nameField(f.lasts, "last", map[ast.Node]bool{})
		code = append(code, fmt.Sprintf("%s := %s[%s(%s, %s)+1:]", last, bind(s, token.HighestPrec), f.std(f.pkg, "LastIndex"), s, f.text(f.sep)))
	}
	names := f.nameFields(ordinals, true)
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
		code = append(code, name+", "+tail+", _"+operator+f.cut(f.change, s))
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
				stmt, _ := statementOf(f.def)
				f.mergeInto(assign, stmt)
			}
		}
	}
	names := make([]string, len(f.fields))
	for k, uses := range f.fields {
		names[k] = f.nameField(uses, wishes[k], adopted)
	}
	return names
}

func (f *fieldSplit) nameField(uses []cursor, wish string, adopted map[ast.Node]bool) string {
	if len(uses) == 0 {
		return "_"
	}
	if lhs, _ := assignedTo(uses[0]); adopted[uses[0].Parent().Node()] {
		return f.text(lhs)
	}
	name := f.fresh(wish, wish+"Part")
	for _, use := range uses {
		f.replace(use.Node(), name)
	}
	return name
}

// adoptable reports whether a statement such as "k, v := parts[0], parts[1]"
// can go, because Cut can declare its variables instead.
func (f *fieldSplit) adoptable(stmt cursor, mayChange bool) bool {
	assign := stmt.Node().(*ast.AssignStmt)
	if assign.Tok != token.DEFINE || !inBlock(stmt) || repeats(stmt, f.parts.Pos()) || hasGoto(funcOf(stmt)) {
		return false
	}
	for i, lhs := range assign.Lhs {
		v := f.local(lhs)
		sole := slices.ContainsFunc(f.fields, func(uses []cursor) bool { return len(uses) == 1 && uses[0].Node() == assign.Rhs[i] })
		if !sole || v == nil || v.Pos() != lhs.Pos() || !mayChange && f.reassigned(v) {
			return false
		}
		for _, id := range nodes[*ast.Ident](f.change.fn.Cursor) {
			if obj := f.info.ObjectOf(id); id.Name == v.Name() && obj != v && (obj == nil || obj.Parent() != nil) {
				return false
			}
		}
	}
	return true
}
