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

	// shown holds the mentions that can tell its capacity. Any that is not
	// after the region is in a return statement.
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
	if declared && (s.creation != nil || !s.showsNil) && s.leadsStraightOn(decl) && c.sameSizeAt(k, decl) {
		k.before = decl
	}
	counted := c.measured(k)
	if counted == nil {
		return errUnknownSize
	}
	if s.creation != nil && c.callee(s.creation) == "make" {
		if args := s.creation.(*ast.CallExpr).Args; len(args) == 3 && c.info.Types[args[2]].Value == nil {
			return declinef("%s already has a capacity", c.brief(s.expr))
		}
	}
	c.describef("make %s with room for its elements", c.brief(s.expr))
	after, err := s.allocate(counted, decl)
	if err != nil {
		return err
	}
	return s.clip(counted.exact, after)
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
		if n, ok := s.constInt(creation.Args[1]); !ok || n != 0 {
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
		if defers(funcOf(s.at)) || slices.ContainsFunc(s.region.exits(), isBareReturn) {
			return declinef("the result %s can be returned before it is complete", s.v.Name())
		}
		s.showsNil = true
	}
	for _, use := range others {
		if err := s.classify(use); err != nil {
			return err
		}
	}
	return nil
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
	case s.asksForRoom(use, s.creation):
		return declinef("%s depends on the capacity", s.brief(parent.Node()))
	case role(use) == edge.RangeStmt_X && slices.ContainsFunc(s.appends, parent.Contains):
		return declinef("%s grows in a loop over itself", name)
	case itself:
		f = s.fateOf(use)
	}
	shows := f.escapes() != nil || f.extended != nil
	stmt, _ := statementOf(use)
	if !done && (shows || f.compared != nil || len(f.holders) > 0) {
		if !is[*ast.ReturnStmt](stmt.Node()) || !itself && use.Node().Pos() > s.region.Pos() || funcOf(use) != funcOf(s.at) {
			return declinef("%s can hold on to %s while it grows", s.brief(parent.Node()), name)
		}
		if use.Node().Pos() < s.region.Pos() {
			return nil
		}
		shows = true
	}
	s.showsNil = s.showsNil || shows || f.compared != nil
	if shows {
		s.shown = append(s.shown, use)
	}
	return nil
}

// asksForRoom reports whether a mention of a slice reads its capacity, or may
// reach into the room that it was made with.
func (u unit) asksForRoom(use cursor, creation ast.Expr) bool {
	parent := use.Parent().Node()
	made, ok := creation.(*ast.CallExpr)
	return u.callee(parent) == "cap" || ok && len(made.Args) == 3 && role(use) == edge.SliceExpr_X && u.fateOf(use).extended == parent
}

// leadsStraightOn reports whether the region always follows a declaration.
func (s *grownSlice) leadsStraightOn(decl cursor) bool {
	if _, alone := s.declaresOnly(decl, s.v); s.creation == nil && (!alone || s.field != "") {
		return false
	}
	for stmt, ok := decl.NextSibling(); ok && len(exitsOf(stmt)) == 0 || stmt == s.region[0]; stmt, ok = stmt.NextSibling() {
		if stmt == s.region[0] {
			return true
		}
	}
	return false
}

// appendWidths holds how many bytes some standard functions append. Those of
// strconv append at least one, and the number is a guess.
var appendWidths = map[string]int64{"AppendUint16": 2, "AppendUint32": 4, "AppendUint64": 8, "AppendInt": 8, "AppendUint": 8}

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
		if strings.HasPrefix(k.callee(call), "strconv.") {
			k.doubts++
		}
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

// allocate makes the slice. It returns any statement that must follow the region.
func (s *grownSlice) allocate(k *counter, decl cursor) (after string, err error) {
	name, total := s.text(s.expr), k.total
	made := s.builtin("make") + "(" + s.typeOf(k) + ", 0, " + total.String() + ")"
	assign := name + " = " + made
	nilMatters := s.creation == nil && s.showsNil
	plain := len(total.guards) == 0 && !nilMatters
	returnsEarly := len(s.shown) > 0 && s.shown[0].Node().Pos() < s.region.End()
	only := s.selfGrowth(s.appends[0].Node())
	switch {
	case len(s.elems) > 0:
		if !plain || k.before != decl {
			return "", errUnknownSize
		}
		k.emit(decl)
		lit := s.creation.(*ast.CompositeLit)
		s.replace(lit, s.builtin("append")+"("+made+", "+s.elementList(lit)+")")
	case plain && k.before == decl && s.creation != nil:
		k.emit(decl)
		s.replace(s.creation, made)
	case plain && k.before == decl:
		k.emit(decl)
		s.replace(decl.Node(), name+" := "+made)
	case plain && s.field == "" && s.v.Kind() == types.LocalVar && k.redeclare(s.v, made):
	case !nilMatters:
		k.emit(s.region[0], total.guarded(assign))
	case k.exact && !returnsEarly && total.positive:
		k.emit(s.region[0], total.guarded(assign))
	case k.exact && !returnsEarly:
		k.emit(s.region[0], total.guardedBy(total.String()+" > 0").guarded(assign))
	case len(s.appends) == 1 && only.Ellipsis == token.NoPos && len(only.Args) > 1 && k.stable && !k.rereads && s.meansTheSameAt(total, s.appends[0]):
		k.emit(s.region[0])
		s.insertBefore(s.appends[0], total.guarded(assign, name+" == nil"))
	case returnsEarly:
		return "", declinef("%s could be returned empty where it was nil", name)
	default:
		if len(total.guards) > 0 || s.field != "" || s.v.Kind() != types.LocalVar || !k.redeclare(s.v, made) {
			k.emit(s.region[0], total.guarded(assign))
		}
		after = "if " + s.builtin("len") + "(" + name + ") == 0 {\n" + name + " = nil\n}"
	}
	return after, nil
}

// meansTheSameAt reports whether no name in a size is hidden at a statement.
func (s *grownSlice) meansTheSameAt(total size, stmt cursor) bool {
	code := []byte(total.guarded(total.String()))
	for _, id := range nodes[*ast.Ident](funcOf(stmt)) {
		if within(id.Pos(), s.region) && s.info.Defs[id] != nil && mentions(code, id.Name) {
			return false
		}
	}
	return inBlock(stmt)
}

// clip takes away the capacity that an upper bound leaves, wherever it shows.
func (s *grownSlice) clip(exact bool, after string) error {
	name := s.text(s.expr)
	clipped := func() string {
		if s.allows("go1.21") {
			return s.std("slices", "Clip") + "(" + name + ")"
		}
		length := s.builtin("len") + "(" + name + ")"
		return name + "[:" + length + ":" + length + "]"
	}
	once := !exact && (s.v.Kind() == types.ResultVar || slices.ContainsFunc(s.shown, func(use cursor) bool {
		stmt, _ := statementOf(use)
		return !is[*ast.ReturnStmt](stmt.Node()) || !s.samePath(use.Node().(ast.Expr), s.expr) || s.accessAt(use) != loaded || funcOf(use) != funcOf(s.at)
	}))
	for _, use := range s.shown {
		if use.Node().Pos() < s.region.End() || !exact && !once {
			s.replace(use.Node(), clipped())
		}
	}
	if once && after != "" {
		after += "\n"
	}
	if once {
		after += name + " = " + clipped()
	}
	if after == "" {
		return nil
	}
	if slices.ContainsFunc(s.region.exits(), func(exit cursor) bool { return is[*ast.BranchStmt](exit.Node()) }) {
		return declinef("the loop can be left by a jump past its end")
	}
	s.insertAfter(s.region[len(s.region)-1], after)
	return nil
}
