package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
)

// A grownSlice is a local slice, or a field of a local struct, that starts
// new and is filled by appending to itself.
type grownSlice struct {
	*change
	expr  ast.Expr
	v     *types.Var
	field string

	creation ast.Expr   // nil for the zero value
	elems    []ast.Expr // of a literal that it starts as
	appends  []cursor
	region   region

	// shown holds the mentions that can tell its capacity, all after the region.
	shown []cursor
	// showsNil is set if anything can tell nil from empty.
	showsNil bool
}

func presizeSlice(c *change) error {
	call := c.selfGrowth(c.at.Parent().Node())
	if call == nil || call != c.at.Node() {
		return ErrNoMatch
	}
	s := &grownSlice{change: c, expr: call.Args[0]}
	if err := s.findStart(); err != nil {
		return err
	}
	if err := s.findUses(); err != nil {
		return err
	}
	k := counter{region: s.region, before: s.region[0], adds: s.appends, amount: (*counter).appendedBy, total: literalSize(int64(len(s.elems)))}
	k.element = elementsOf(c.under(s.expr))
	decl, declared := statementOf(c.definition(s.v))
	_, alone := s.declaresOnly(decl, s.v)
	if declared && (s.creation != nil || !s.showsNil && alone && s.field == "") && decl.Parent() == s.region[0].Parent() && c.sameSizeAt(k, decl) {
		k.before = decl
	}
	if early := (&change{target: c.target}).measured(k); early != nil && len(early.total.guards) > 0 {
		k.before = s.region[0] // where a guarded make must stand
	}
	counted := c.measured(k)
	if counted == nil {
		return errUnknownSize
	}
	// With an exact size the slice ends in the smallest array that holds it. So it
	// never gains capacity, through which two appends could overwrite each other.
	if !counted.exact && (len(s.shown) > 0 || s.v.Kind() == types.ResultVar) {
		return declinef("only part of its size is sure, and other code could tell its capacity")
	}
	if n, fixed := counted.total.constant(); fixed {
		// A constant capacity puts the array in the frame, if it does not escape.
		bytes, known := c.sizeOfAll(k.element)
		if most := c.stackAllowance(); !known {
			return errElementSize
		} else if n*bytes > most && n*bytes <= 2*maxImplicitStack { // a 32-bit platform may halve it
			return tooLargeForStack(n*bytes, most)
		}
	}
	c.describef("make %s with room for its elements", c.brief(s.expr))
	return s.allocate(counted, decl)
}

func (s *grownSlice) findStart() error {
	s.v, s.field = s.rootOf(s.expr)
	notOurs := declinef("%s is not made in this function", s.brief(s.expr))
	if s.v == nil || s.v.Kind() != types.LocalVar && s.v.Kind() != types.ResultVar || s.captured(s.at, s.v) {
		return notOurs
	}
	var ok bool
	if s.creation, ok = s.creationOf(s.v, s.field); !ok {
		return notOurs
	}
	if operand, ok := s.conversion(s.creation); ok && s.info.Types[operand].IsNil() || s.info.Types[s.creation].IsNil() {
		s.creation = nil
	}
	switch creation := s.creation.(type) {
	case nil:
	case *ast.CompositeLit:
		s.elems = creation.Elts
		if slices.ContainsFunc(s.elems, func(e ast.Expr) bool { return is[*ast.KeyValueExpr](e) }) {
			return notOurs
		}
	case *ast.CallExpr:
		if s.callee(creation) != "make" {
			return notOurs
		}
		if s.asksForRoom(creation) {
			return declinef("%s already has a capacity", s.brief(s.expr))
		}
		if s.text(creation.Args[1]) != "0" {
			return declinef("%s does not start empty", s.brief(s.expr))
		}
	default:
		return notOurs
	}
	return nil
}

// mentionsOf returns the mentions of the slice, and of the whole struct that holds it.
func (s *grownSlice) mentionsOf() []cursor {
	var found []cursor
	for _, use := range s.uses(s.v) {
		sel, ok := use.Parent().Node().(*ast.SelectorExpr)
		if s.field == "" || !ok || s.info.Selections[sel].Kind() != types.FieldVal || s.captured(use, s.v) {
			found = append(found, use)
		} else if sel.Sel.Name == s.field {
			found = append(found, use.Parent())
		}
	}
	return found
}

func (s *grownSlice) findUses() error {
	var others []cursor
	for _, use := range s.mentionsOf() {
		e := use.Node().(ast.Expr)
		switch own := s.samePath(e, s.expr) && funcOf(use) == funcOf(s.at); {
		case own && role(use) == edge.AssignStmt_Lhs && s.selfGrowth(use.Parent().Node()) != nil:
			s.appends = append(s.appends, use.Parent())
		case own && len(s.appends) > 0 && s.selfGrowth(s.appends[len(s.appends)-1].Node()).Args[0] == e:
		default:
			others = append(others, use)
		}
	}
	var ok bool
	if s.region, ok = regionOf(s.appends, s.v); !ok || hasGoto(funcOf(s.at)) {
		return errUnknownSize
	}
	if s.v.Kind() == types.ResultVar {
		if defers(funcOf(s.at)) || slices.ContainsFunc(s.region, func(stmt cursor) bool { return slices.ContainsFunc(exitsOf(stmt), isBareReturn) }) {
			return declinef("the result %s can be returned before it is complete", s.v.Name())
		}
		s.showsNil = true
	}
	for _, use := range others {
		if err := s.classify(use); err != nil {
			return err
		}
	}
	if s.v.Kind() == types.ResultVar {
		return s.keepsRoom(append(s.shown, s.definition(s.v))...)
	}
	return s.keepsRoom(s.shown...)
}

func (s *grownSlice) classify(use cursor) error {
	name, how, parent := s.brief(s.expr), s.accessAt(use), use.Parent()
	done := use.Node().Pos() >= s.region.End()
	itself := s.samePath(use.Node().(ast.Expr), s.expr) && how != addressed && funcOf(use) == funcOf(s.at)
	f := fate{kept: parent.Node()}
	switch {
	case itself && how == assigned && done:
		return nil
	case how == assigned && !done:
		return declinef("%s is also assigned another way", name)
	case s.callee(parent.Node()) == "cap":
		return declinef("%s depends on the capacity", s.brief(parent.Node()))
	case role(use) == edge.RangeStmt_X && slices.ContainsFunc(s.appends, parent.Contains):
		return declinef("%s grows in a loop over itself", name)
	case itself:
		f = s.fateOf(use)
	}
	shows := f.escapes() != nil || f.extended != nil
	stmt, _ := statementOf(use)
	if !done && (shows || f.compared != nil || len(f.holders) > 0) {
		if is[*ast.ReturnStmt](stmt.Node()) && use.Node().Pos() < s.region.Pos() && funcOf(use) == funcOf(s.at) {
			return nil
		}
		return declinef("%s can hold on to %s while it grows", s.brief(parent.Node()), name)
	}
	s.showsNil = s.showsNil || shows || f.compared != nil
	if shows {
		s.shown = append(s.shown, use)
	}
	return nil
}

// appendWidths holds how many bytes some functions of encoding/binary append.
var appendWidths = map[string]int64{"AppendUint16": 2, "AppendUint32": 4, "AppendUint64": 8}

func (u unit) appendWidth(call ast.Node) int64 {
	name := u.callee(call)
	return appendWidths[name[strings.LastIndex(name, ".")+1:]]
}

// selfGrowth is selfAppend that also takes the functions of appendWidths.
func (u unit) selfGrowth(n ast.Node) *ast.CallExpr {
	if assign, ok := n.(*ast.AssignStmt); ok && assign.Tok == token.ASSIGN && len(assign.Lhs) == 1 && u.appendWidth(assign.Rhs[0]) > 0 {
		if grown := u.grownBy(assign.Rhs[0]); grown != nil && u.samePath(assign.Lhs[0], grown) {
			return assign.Rhs[0].(*ast.CallExpr)
		}
	}
	return u.selfAppend(n)
}

// appendedBy returns how many elements a statement appends.
func (k *counter) appendedBy(add cursor) (size, bool) {
	call := k.selfGrowth(add.Node())
	if width := k.appendWidth(call); width > 0 {
		return literalSize(width), true
	}
	if call.Ellipsis == token.NoPos {
		return literalSize(int64(len(call.Args) - 1)), true
	}
	if v, _ := k.rootOf(call.Args[0]); k.refersTo(call.Args[1], v) {
		return size{}, false
	}
	return k.length(call.Args[1], false)
}

func (s *grownSlice) typeOf(k *counter) string {
	switch creation := s.creation.(type) {
	case *ast.CompositeLit:
		return s.text(creation.Type)
	case *ast.CallExpr:
		return s.text(creation.Args[0])
	}
	if spec, ok := s.definition(s.v).Parent().Node().(*ast.ValueSpec); ok && s.field == "" && spec.Type != nil && s.visibleAt(spec.Type, k.before.Node().Pos()) {
		return s.text(spec.Type)
	}
	return s.typeText(s.info.TypeOf(s.expr), k.before.Node().Pos())
}

// allocate makes the slice. A size above zero means that something is appended, so
// a slice that stayed nil still does.
func (s *grownSlice) allocate(k *counter, decl cursor) error {
	name, total := s.text(s.expr), k.total
	made := s.builtin("make") + "(" + s.typeOf(k) + ", 0, " + total.String() + ")"
	if s.creation == nil && s.showsNil && !total.positive {
		total = total.guardedBy(total.String() + " > 0")
	}
	plain := len(total.guards) == 0
	switch {
	case len(s.elems) > 0:
		if !plain || k.before != decl {
			return errUnknownSize
		}
		k.emit(decl)
		lit := s.creation.(*ast.CompositeLit)
		if s.fileOf(lit.Pos()).Line(lit.Lbrace) != s.fileOf(lit.Pos()).Line(lit.Rbrace) {
			return declinef("its literal of several lines would become one call")
		}
		s.replace(lit, s.builtin("append")+"("+made+", "+s.elementList(lit)+")")
	case total.weight == unbounded && token.IsIdentifier(strings.Trim(strings.TrimPrefix(total.String(), "int("), ")")):
		// If inlining shows that the variable holds a constant, the compiler puts
		// the array of a make in the caller's frame, however large.
		s.needs("go1.21", "slices.Grow")
		k.emit(s.region[0], total.guarded(name+" = "+s.std("slices", "Grow")+"("+name+", "+total.String()+")"))
	case plain && k.before == decl && s.creation != nil:
		k.emit(decl)
		s.replace(s.creation, made)
	case plain && k.before == decl:
		k.emit(decl)
		s.replace(decl.Node(), name+" := "+made)
	case plain && s.field == "" && s.v.Kind() == types.LocalVar && k.redeclare(s.v, made):
	default:
		k.emit(s.region[0], total.guarded(name+" = "+made))
	}
	return nil
}
