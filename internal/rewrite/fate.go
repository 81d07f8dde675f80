package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"
)

// A fate is what may happen to the memory that a slice, map or pointer refers
// to. Each node is the first code found that may do the thing, or nil. Where
// the analysis loses track, it sets them all.
type fate struct {
	// kept lets a reference outlive the function, or go where it is not followed.
	kept ast.Node
	// returned is a return statement that passes a reference on. It is not
	// counted in kept; see escapes.
	returned ast.Node
	// written changes the memory.
	written ast.Node
	// extended depends on a slice's capacity: append, cap, or a slice
	// expression with an upper bound.
	extended ast.Node
	// compared compares a reference, with nil or with another.
	compared ast.Node
	// holders are the local variables that may hold a reference.
	holders []*types.Var
}

// escapes returns the code through which a reference may outlive its function.
func (f fate) escapes() ast.Node {
	if f.kept != nil {
		return f.kept
	}
	return f.returned
}

// fateOf follows the value of the expression at c, or of the variable that is
// declared at c. References that are loaded from its elements are not followed.
func (u unit) fateOf(c cursor) fate { return u.track(c, false) }

// deepFateOf is fateOf for everything that can be reached from the value.
func (u unit) deepFateOf(c cursor) fate { return u.track(c, true) }

func (u unit) track(c cursor, deep bool) fate {
	t := &tracker{unit: u, deep: deep, plainFuncs: deep && u.spelledOut(c)}
	if id, ok := c.Node().(*ast.Ident); ok && u.info.Defs[id] != nil {
		t.store(id, id)
	} else {
		t.follow(c)
	}
	return t.fate
}

// spelledOut reports whether the value at c is a literal that makes no function
// by a call, or by binding a method.
func (u unit) spelledOut(c cursor) bool {
	plain := is[*ast.CompositeLit](c.Node())
	c.Inspect(nil, func(at cursor) bool {
		switch n := at.Node().(type) {
		case *ast.CallExpr:
			plain = plain && !hasReferences(u.info.TypeOf(n))
		case *ast.SelectorExpr:
			plain = plain && (u.info.Selections[n] == nil || u.info.Selections[n].Kind() != types.MethodVal)
		}
		return plain && !is[*ast.FuncLit](at.Node())
	})
	return plain
}

type tracker struct {
	unit
	fate
	deep  bool
	depth int // of calls followed
	// plainFuncs is set if no function in the value has state of its own.
	plainFuncs bool
}

const maxCallDepth = 4

func note(slot *ast.Node, n ast.Node) {
	if *slot == nil {
		*slot = n
	}
}

func (t *tracker) lose(n ast.Node) {
	for _, slot := range []*ast.Node{&t.kept, &t.written, &t.extended, &t.compared} {
		note(slot, n)
	}
}

// store follows a reference into the left side of an assignment.
func (t *tracker) store(lhs ast.Expr, stmt ast.Node) {
	if id, ok := lhs.(*ast.Ident); ok && id.Name == "_" {
		return
	}
	if v := t.local(lhs); v != nil && !types.IsInterface(v.Type()) {
		t.hold(v)
	} else {
		t.lose(stmt)
	}
}

func (t *tracker) hold(v *types.Var) {
	if slices.Contains(t.holders, v) {
		return
	}
	t.holders = append(t.holders, v)
	if v.Kind() == types.ResultVar {
		t.leave(t.definition(v))
	}
	for _, use := range t.uses(v) {
		switch how := t.accessAt(use); {
		// A pointer method of a slice or map can load the reference itself.
		case t.captured(use, v), how == addressed && (!t.isReceiver(use) || !t.deep && !is[*types.Struct](v.Type().Underlying())):
			t.lose(outer(use).Parent().Node())
		case how != assigned:
			t.follow(use)
		}
	}
}

func (t *tracker) isReceiver(c cursor) bool {
	c = outer(c)
	return role(c) == edge.SelectorExpr_X && role(c.Parent()) == edge.CallExpr_Fun
}

// leave notes that a reference is a result of the function around c.
func (t *tracker) leave(c cursor) {
	if is[*ast.FuncLit](funcOf(c).Node()) {
		t.lose(c.Node())
	}
	note(&t.returned, c.Node())
}

// follow looks at what is done with the reference that the expression at c yields.
func (t *tracker) follow(c cursor) {
	if t.plainFuncs && is[*types.Signature](t.under(exprAt(c))) {
		return
	}
	c = outer(c)
	parent := c.Parent()
	switch n := parent.Node(); role(c) {
	case edge.ExprStmt_X:
	case edge.AssignStmt_Rhs, edge.ValueSpec_Values:
		t.assign(c)
	case edge.ReturnStmt_Results:
		// A caller's analysis does not follow the errors that it gets.
		if t.depth > 0 && types.AssignableTo(t.info.TypeOf(exprAt(c)), errorType) {
			t.lose(n)
		}
		t.leave(parent)
	case edge.BinaryExpr_X, edge.BinaryExpr_Y:
		note(&t.compared, n)
	case edge.SliceExpr_X:
		if slice := n.(*ast.SliceExpr); slice.High != nil {
			if high, ok := t.constInt(slice.High); !ok || high != 0 || slice.Max != nil {
				note(&t.extended, n)
			}
		}
		t.follow(parent)
	case edge.IndexExpr_X, edge.StarExpr_X:
		t.element(parent)
	case edge.SelectorExpr_X:
		switch sel := t.info.Selections[n.(*ast.SelectorExpr)]; {
		case sel.Kind() == types.FieldVal:
			t.element(parent)
		case role(parent) == edge.CallExpr_Fun && len(sel.Index()) == 1:
			t.call(parent.Parent(), receiver)
		default:
			t.lose(n)
		}
	case edge.RangeStmt_X:
		loop := n.(*ast.RangeStmt)
		if is[*types.Signature](t.under(loop.X)) {
			t.lose(loop.X)
		}
		for _, e := range []ast.Expr{loop.Key, loop.Value} {
			if e != nil && t.deep && t.info.TypeOf(e) != nil && hasReferences(t.info.TypeOf(e)) {
				t.store(e, e)
			}
		}
	case edge.CallExpr_Args:
		_, i := c.ParentEdge()
		t.call(parent, i)
	default:
		t.lose(n)
	}
}

func (t *tracker) assign(c cursor) {
	stmt := c.Parent().Node()
	if lhs, ok := assignedTo(c); ok {
		t.store(lhs, stmt)
	} else if assign, ok := stmt.(*ast.AssignStmt); ok {
		// A call's error holds no reference, or the callee's analysis has lost it.
		fromCall := is[*ast.CallExpr](ast.Unparen(exprAt(c)))
		for _, lhs := range assign.Lhs {
			if typ := t.info.TypeOf(lhs); typ != nil && hasReferences(typ) && (typ != errorType || !fromCall) {
				t.store(lhs, stmt)
			}
		}
	} else {
		t.lose(stmt)
	}
}

// element looks at an expression that denotes part of the memory.
func (t *tracker) element(c cursor) {
	switch t.accessAt(c) {
	case assigned:
		note(&t.written, c.Node())
	case addressed:
		if c = outer(c); role(c) == edge.SliceExpr_X || t.isReceiver(c) {
			t.follow(c)
		} else if role(c) == edge.UnaryExpr_X {
			t.follow(c.Parent())
		} else {
			t.lose(c.Parent().Node())
		}
	case loaded:
		if t.deep && hasReferences(t.info.TypeOf(c.Node().(ast.Expr))) {
			t.follow(c)
		}
	}
}

// call follows a reference that is operand i of the call at c.
func (t *tracker) call(c cursor, i int) {
	call := c.Node().(*ast.CallExpr)
	if runsLater(c) {
		t.lose(call)
		return
	}
	if _, ok := t.conversion(call); ok {
		switch t.under(call).(type) {
		case *types.Slice, *types.Map, *types.Pointer:
			t.follow(c)
		default:
			if hasReferences(t.under(call)) {
				t.lose(call)
			}
		}
		return
	}
	if is[*types.Builtin](typeutil.Callee(t.info, call)) {
		t.builtinCall(c, i)
		return
	}
	if i != receiver && is[*types.Tuple](t.info.TypeOf(call.Args[i])) {
		t.lose(call)
	} else if known, ok := t.contractOf(call); ok {
		if slices.Contains(known.writes, i) {
			note(&t.written, call)
		}
		if known.keepsNil {
			note(&t.compared, call)
		}
		if slices.Contains(known.shares, i) {
			note(&t.extended, call)
			t.followResult(c)
		}
	} else {
		t.enter(c, i)
	}
}

// followResult follows a call's result, which may hold the reference at any depth.
func (t *tracker) followResult(c cursor) {
	if slice, ok := t.under(c.Node().(ast.Expr)).(*types.Slice); ok && !hasReferences(slice.Elem()) || t.deep {
		t.follow(c)
		return
	}
	// Variables already seen must be seen again, now with their elements.
	deeper := &tracker{unit: t.unit, fate: t.fate, deep: true, depth: t.depth}
	deeper.holders = nil
	deeper.follow(c)
	for _, v := range t.holders {
		if !slices.Contains(deeper.holders, v) {
			deeper.holders = append(deeper.holders, v)
		}
	}
	t.fate = deeper.fate
}

func (t *tracker) builtinCall(c cursor, i int) {
	call := c.Node().(*ast.CallExpr)
	// Copying elements out copies the references in them.
	slice, isSlice := t.under(call.Args[i]).(*types.Slice)
	flat := !t.deep || isSlice && !hasReferences(slice.Elem())
	switch name := t.callee(call); {
	case name == "len":
	case name == "cap":
		note(&t.extended, call)
	case name == "append" && i == 0:
		note(&t.extended, call)
		note(&t.written, call)
		t.follow(c)
	case i == 0 && (name == "copy" || name == "clear" || name == "delete"):
		note(&t.written, call)
	case flat && (name == "copy" || name == "append" && call.Ellipsis != token.NoPos):
	default:
		t.lose(call)
	}
}

// enter follows a reference into the body of the function that receives it.
func (t *tracker) enter(c cursor, i int) {
	call := c.Node().(*ast.CallExpr)
	fn := t.program.Declaration(typeutil.StaticCallee(t.info, call))
	if fn == nil || fn.Decl.Body == nil || fn.File.Pkg.Err != nil || t.depth == maxCallDepth || fn.File.Owner.Standard {
		t.lose(call)
		return
	}
	sig := fn.Signature()
	sel, isSelector := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	spread := sig.Variadic() && i >= sig.Params().Len()-1 && call.Ellipsis == token.NoPos
	if spread || isSelector && t.info.Types[sel.X].IsType() || t.program.Listed(fn.File.Owner.ImportPath()) == nil {
		t.lose(call)
		return
	}
	param := sig.Recv()
	if i != receiver {
		param = sig.Params().At(i)
	}
	// Another build may have another body for the function.
	callee := &tracker{unit: newUnit(t.program, fn.File.Pkg), deep: t.deep, depth: t.depth + 1}
	if types.IsInterface(param.Type()) || constrained(fn.File) {
		t.lose(call)
		return
	}
	if param.Name() != "" && param.Name() != "_" {
		callee.hold(param)
	}
	for slot, found := range map[*ast.Node]ast.Node{&t.kept: callee.kept, &t.written: callee.written, &t.extended: callee.extended, &t.compared: callee.compared} {
		if found != nil {
			note(slot, call)
		}
	}
	if callee.returned != nil {
		for v := range sig.Results().Variables() {
			if types.IsInterface(v.Type()) && v.Type() != errorType || sig.Results().Len() == 1 && types.IsInterface(v.Type()) {
				t.lose(call)
			}
		}
		t.followResult(c)
	}
}
