package preallocate

import (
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

// A grownSlice is a local slice, or a field of a local struct, that starts
// new and is filled by appending to itself.
type grownSlice struct {
	*rewrite.Change
	expr  ast.Expr
	v     *types.Var
	field string

	creation ast.Expr   // nil for the zero value
	elems    []ast.Expr // of a literal that it starts as
	appends  []syntax.Cursor
	region   region

	// shown holds the mentions that can tell its capacity, all after the region.
	shown []syntax.Cursor
	// showsNil is set if anything can tell nil from empty.
	showsNil bool
}

func presizeSlice(c *rewrite.Change) error {
	call := selfGrowth(c.Package, c.At.Parent().Node())
	if call == nil || call != c.At.Node() {
		return rewrite.ErrNoMatch
	}
	s := &grownSlice{Change: c, expr: call.Args[0]}
	if err := s.findStart(); err != nil {
		return err
	}
	if err := s.findUses(); err != nil {
		return err
	}
	k := counter{region: s.region, before: s.region[0], adds: s.appends, amount: (*counter).appendedBy, total: literalSize(int64(len(s.elems)))}
	k.element = elementsOf(c.Under(s.expr))
	decl, declared := syntax.StatementOf(c.Definition(s.v))
	_, alone := s.DeclaresOnly(decl, s.v)
	if declared && (s.creation != nil || !s.showsNil && alone && s.field == "") && decl.Parent() == s.region[0].Parent() && sameSizeAt(c, k, decl) {
		k.before = decl
	}
	if early := measured(&rewrite.Change{Target: c.Target}, k); early != nil && len(early.total.guards) > 0 {
		k.before = s.region[0] // where a guarded make must stand
	}
	counted := measured(c, k)
	if counted == nil {
		return errUnknownSize
	}
	// With an exact size the slice ends in the smallest array that holds it. So it
	// never gains capacity, through which two appends could overwrite each other.
	if !counted.exact && (len(s.shown) > 0 || s.v.Kind() == types.ResultVar) {
		return rewrite.Declinef("only part of its size is sure, and other code could tell its capacity")
	}
	if n, fixed := counted.total.constant(); fixed {
		// A constant capacity puts the array in the frame, if it does not escape.
		bytes, known := sizeOfAll(c.Package, k.element)
		if most := c.StackAllowance(); !known {
			return rewrite.ErrElementSize
		} else if n*bytes > most && n*bytes <= 2*rewrite.MaxImplicitStack { // a 32-bit platform may halve it
			return rewrite.TooLargeForStack(n*bytes, most)
		}
	}
	c.Describef("make %s with room for its elements", c.Brief(s.expr))
	return s.allocate(counted, decl)
}

func (s *grownSlice) findStart() error {
	s.v, s.field = s.RootOf(s.expr)
	notOurs := rewrite.Declinef("%s is not made in this function", s.Brief(s.expr))
	if s.v == nil || s.v.Kind() != types.LocalVar && s.v.Kind() != types.ResultVar || s.Captured(s.At, s.v) {
		return notOurs
	}
	var ok bool
	if s.creation, ok = creationOf(s.Package, s.v, s.field); !ok {
		return notOurs
	}
	if operand, ok := s.Conversion(s.creation); ok && s.Info.Types[operand].IsNil() || s.Info.Types[s.creation].IsNil() {
		s.creation = nil
	}
	switch creation := s.creation.(type) {
	case nil:
	case *ast.CompositeLit:
		s.elems = creation.Elts
		if slices.ContainsFunc(s.elems, func(e ast.Expr) bool { return syntax.Is[*ast.KeyValueExpr](e) }) {
			return notOurs
		}
	case *ast.CallExpr:
		if s.Callee(creation) != "make" {
			return notOurs
		}
		if len(creation.Args) == 3 {
			return rewrite.Declinef("%s already has a capacity", s.Brief(s.expr))
		}
		if s.Text(creation.Args[1]) != "0" {
			return rewrite.Declinef("%s does not start empty", s.Brief(s.expr))
		}
	default:
		return notOurs
	}
	return nil
}

// mentionsOf returns the mentions of the slice, and of the whole struct that holds it.
func (s *grownSlice) mentionsOf() []syntax.Cursor {
	var found []syntax.Cursor
	for _, use := range s.Uses(s.v) {
		sel, ok := use.Parent().Node().(*ast.SelectorExpr)
		if s.field == "" || !ok || s.Info.Selections[sel].Kind() != types.FieldVal || s.Captured(use, s.v) {
			found = append(found, use)
		} else if sel.Sel.Name == s.field {
			found = append(found, use.Parent())
		}
	}
	return found
}

func (s *grownSlice) findUses() error {
	var others []syntax.Cursor
	for _, use := range s.mentionsOf() {
		e := use.Node().(ast.Expr)
		switch own := s.SamePath(e, s.expr) && syntax.FuncOf(use) == syntax.FuncOf(s.At); {
		case own && use.ParentEdgeKind() == edge.AssignStmt_Lhs && selfGrowth(s.Package, use.Parent().Node()) != nil:
			s.appends = append(s.appends, use.Parent())
		case own && len(s.appends) > 0 && selfGrowth(s.Package, s.appends[len(s.appends)-1].Node()).Args[0] == e:
		default:
			others = append(others, use)
		}
	}
	var ok bool
	if s.region, ok = regionOf(s.appends, s.v); !ok || syntax.HasGoto(syntax.FuncOf(s.At)) {
		return errUnknownSize
	}
	if s.v.Kind() == types.ResultVar {
		if syntax.Defers(syntax.FuncOf(s.At)) || slices.ContainsFunc(s.region, func(stmt syntax.Cursor) bool { return slices.ContainsFunc(syntax.ExitsOf(stmt), syntax.IsBareReturn) }) {
			return rewrite.Declinef("the result %s can be returned before it is complete", s.v.Name())
		}
		s.showsNil = true
	}
	for _, use := range others {
		if err := s.classify(use); err != nil {
			return err
		}
	}
	if s.v.Kind() == types.ResultVar {
		return s.KeepsCapacity(append(s.shown, s.Definition(s.v))...)
	}
	return s.KeepsCapacity(s.shown...)
}

func (s *grownSlice) classify(use syntax.Cursor) error {
	name, how, parent := s.Brief(s.expr), s.AccessAt(use), use.Parent()
	done := use.Node().Pos() >= s.region.End()
	itself := s.SamePath(use.Node().(ast.Expr), s.expr) && how != facts.Addressed && syntax.FuncOf(use) == syntax.FuncOf(s.At)
	f := facts.Aliasing{Leaked: parent.Node()}
	switch {
	case itself && how == facts.Assigned && done:
		return nil
	case how == facts.Assigned && !done:
		return rewrite.Declinef("%s is also assigned another way", name)
	case s.Callee(parent.Node()) == "cap":
		return rewrite.Declinef("%s depends on the capacity", s.Brief(parent.Node()))
	case use.ParentEdgeKind() == edge.RangeStmt_X && slices.ContainsFunc(s.appends, parent.Contains):
		return rewrite.Declinef("%s grows in a loop over itself", name)
	case itself:
		f = s.AliasingOf(use)
	}
	shows := f.Escapes() != nil || f.Extended != nil
	stmt, _ := syntax.StatementOf(use)
	if !done && (shows || f.Compared != nil || len(f.Aliases) > 0) {
		if syntax.Is[*ast.ReturnStmt](stmt.Node()) && use.Node().Pos() < s.region.Pos() && syntax.FuncOf(use) == syntax.FuncOf(s.At) {
			return nil
		}
		return rewrite.Declinef("%s can hold on to %s while it grows", s.Brief(parent.Node()), name)
	}
	s.showsNil = s.showsNil || shows || f.Compared != nil
	if shows {
		s.shown = append(s.shown, use)
	}
	return nil
}

// appendWidths holds how many bytes some functions of encoding/binary append.
var appendWidths = map[string]int64{"AppendUint16": 2, "AppendUint32": 4, "AppendUint64": 8}

func appendWidth(p facts.Package, call ast.Node) int64 {
	name := p.Callee(call)
	return appendWidths[name[strings.LastIndex(name, ".")+1:]]
}

// selfGrowth is SelfAppend that also takes the functions of appendWidths.
func selfGrowth(p facts.Package, n ast.Node) *ast.CallExpr {
	if assign, ok := n.(*ast.AssignStmt); ok && assign.Tok == token.ASSIGN && len(assign.Lhs) == 1 && appendWidth(p, assign.Rhs[0]) > 0 {
		if grown := p.GrownBy(assign.Rhs[0]); grown != nil && p.SamePath(assign.Lhs[0], grown) {
			return assign.Rhs[0].(*ast.CallExpr)
		}
	}
	return p.SelfAppend(n)
}

// appendedBy returns how many elements a statement appends.
func (k *counter) appendedBy(add syntax.Cursor) (size, bool) {
	call := selfGrowth(k.Package, add.Node())
	if width := appendWidth(k.Package, call); width > 0 {
		return literalSize(width), true
	}
	if call.Ellipsis == token.NoPos {
		return literalSize(int64(len(call.Args) - 1)), true
	}
	if v, _ := k.RootOf(call.Args[0]); k.RefersTo(call.Args[1], v) {
		return size{}, false
	}
	return k.length(call.Args[1], false)
}

func (s *grownSlice) typeOf(k *counter) string {
	switch creation := s.creation.(type) {
	case *ast.CompositeLit:
		return s.Text(creation.Type)
	case *ast.CallExpr:
		return s.Text(creation.Args[0])
	}
	if spec, ok := s.Definition(s.v).Parent().Node().(*ast.ValueSpec); ok && s.field == "" && spec.Type != nil && s.VisibleAt(spec.Type, k.before.Node().Pos()) {
		return s.Text(spec.Type)
	}
	return s.TypeTextOf(s.expr, k.before.Node().Pos())
}

// allocate makes the slice. A size above zero means that something is appended, so
// a slice that stayed nil still does.
func (s *grownSlice) allocate(k *counter, decl syntax.Cursor) error {
	name, total := s.Text(s.expr), k.total
	made := s.Builtin("make") + "(" + s.typeOf(k) + ", 0, " + total.String() + ")"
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
		if s.FileOf(lit.Pos()).Line(lit.Lbrace) != s.FileOf(lit.Pos()).Line(lit.Rbrace) {
			return rewrite.Declinef("its literal of several lines would become one call")
		}
		s.Replace(lit, s.Builtin("append")+"("+made+", "+s.ElementList(lit)+")")
	case total.weight == facts.Unbounded && token.IsIdentifier(strings.Trim(strings.TrimPrefix(total.String(), "int("), ")")):
		// If inlining shows that the variable holds a constant, the compiler puts
		// the array of a make in the caller's frame, however large.
		s.Needs("go1.21", "slices.Grow")
		k.emit(s.region[0], total.guarded(name+" = "+s.Std("slices", "Grow")+"("+name+", "+total.String()+")"))
		return nil
	case plain && k.before == decl && s.creation != nil:
		k.emit(decl)
		s.Replace(s.creation, made)
	case plain && k.before == decl:
		k.emit(decl)
		s.Replace(decl.Node(), name+" := "+made)
	case plain && s.field == "" && s.v.Kind() == types.LocalVar && k.redeclare(s.v, made):
	default:
		k.emit(s.region[0], total.guarded(name+" = "+made))
	}
	return nil
}
