package flow

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/source"
)

// maxDerefs ends the walk around a structure that holds itself.
const maxDerefs = 8

// A ref is an expression whose value leads to the followed memory.
type ref struct {
	at source.Syntax
	// nth picks one value of a call that has several.
	nth int
	// derefs is how many pointers must be followed from the value to find a
	// pointer to the memory. At -1, the expression is the memory, or part of it.
	derefs int
	// location is the memory that the value points at directly, if that was
	// made in the function being walked.
	location *location
	// variable is what the expression is, or is a part of, if anything.
	variable types.Object
	steps    Path
}

// A location is memory that leads to the followed memory, or is it.
type location struct {
	allocated source.Syntax
	next      *location
}

func (r ref) moveTo(s source.Syntax) ref {
	r.at, r.nth = s, 0
	return r
}

func (r ref) up() ref { return r.moveTo(r.at.Up()) }

// addrOf returns the ref of a pointer to a copy of r's value, which is allocated at a node.
func (r ref) addrOf(allocated source.Syntax) ref {
	r.derefs, r.location, r.variable = r.derefs+1, &location{allocated, r.location}, nil
	return r
}

func (r ref) deref() ref {
	r.derefs, r.variable = r.derefs-1, nil
	if r.location != nil {
		r.location = r.location.next
	}
	return r
}

func (r ref) then(step Step) ref {
	if !step.Operand.Exists() {
		step.Operand = r.at
	}
	step.Indirect = r.derefs > 0
	r.steps = append(slices.Clip(r.steps), step)
	return r
}

func (r ref) valueType() types.Type {
	if tuple, ok := r.at.Type().(*types.Tuple); ok && r.nth < tuple.Len() {
		return tuple.At(r.nth).Type()
	}
	return r.at.Type()
}

// An exit is where a reference leaves the function being walked: for the heap,
// or into a callee that leaks it, or through a result.
type exit struct {
	steps  Path
	callee *calleeParam
	result *resultFlow
	// wrapped is set if the result points to memory that the function made.
	wrapped bool
}

// toHeap reports whether a callee's exit forces the heap. Memory that a
// function makes and returns is on the heap, unless the function is inlined.
func (e exit) toHeap(inlined bool) (exit, bool) {
	if e.result == nil || inlined || !e.wrapped {
		return e, e.result == nil
	}
	steps := slices.Clone(e.steps)
	steps[len(steps)-1].Move = StoreInResult
	return exit{steps: steps}, true
}

type visit struct {
	node        ast.Node
	variable    types.Object
	nth, derefs int
}

// A walk follows references within one function, and the callers that it was
// inlined into, nearest uses first.
type walk struct {
	*Tracer
	inlined []Inlining
	queue   []ref
	seen    map[visit]bool
	exits   []exit
}

func (t *Tracer) newWalk(inlined []Inlining) *walk {
	return &walk{Tracer: t, inlined: inlined, seen: map[visit]bool{}}
}

func (w *walk) first(v visit) bool {
	fresh := !w.seen[v]
	w.seen[v] = true
	return fresh
}

func (w *walk) push(r ref) {
	if r.derefs < -1 || r.derefs > maxDerefs || r.derefs >= 0 && !source.HasPointers(r.valueType()) {
		return
	}
	if w.first(visit{node: r.at.Node(), nth: r.nth, derefs: r.derefs}) {
		w.queue = append(w.queue, r)
	}
}

func (w *walk) end(r ref, step Step) { w.exits = append(w.exits, exit{steps: r.then(step).steps}) }

func (w *walk) finish() []exit {
	for ; len(w.queue) > 0; w.queue = w.queue[1:] {
		w.step(w.queue[0])
	}
	return w.exits
}

// address returns the ref of a pointer to the memory that r's expression is.
func (w *walk) address(r ref) ref {
	allocated := source.Syntax{}
	if r.variable != nil {
		allocated = r.at.File.Pkg.SyntaxAt(r.variable.Pos())
	}
	return r.addrOf(allocated)
}

// step looks at what the syntax around an expression does with it.
func (w *walk) step(r ref) {
	switch parent := r.at.Parent().Node().(type) {
	case *ast.ParenExpr:
		up := r.up()
		up.nth = r.nth
		w.push(up)
	case *ast.StarExpr:
		w.push(r.deref().up())
	case *ast.UnaryExpr:
		if parent.Op == token.AND {
			w.addressOf(r)
		}
	case *ast.SelectorExpr:
		w.selector(r, parent)
	case *ast.IndexExpr:
		w.index(r, parent)
	case *ast.SliceExpr:
		if r.at.Edge() == edge.SliceExpr_X && source.Is[*types.Array](r.valueType()) {
			w.push(w.address(r).up())
		} else if r.at.Edge() == edge.SliceExpr_X && r.derefs >= 0 {
			w.push(r.up())
		}
	case *ast.TypeAssertExpr:
		w.assertion(r, parent)
	case *ast.RangeStmt:
		w.rangeOver(r, parent)
	default:
		if r.derefs < 0 {
			return // only a copy of the memory goes on
		}
		if !source.FitsInterface(r.valueType()) && source.IsInterface(r.at.Destination(r.nth)) {
			r = r.addrOf(r.at)
		}
		w.deliver(r)
	}
}

func (w *walk) addressOf(r ref) {
	if _, isLiteral := ast.Unparen(r.at.Node().(ast.Expr)).(*ast.CompositeLit); isLiteral {
		w.push(r.addrOf(r.at).up())
	} else {
		w.push(w.address(r).up())
	}
}

func (w *walk) selector(r ref, e *ast.SelectorExpr) {
	sel := r.at.Info().Selections[e]
	if sel == nil || sel.Kind() == types.MethodExpr {
		return
	}
	t, indices := r.valueType(), sel.Index()
	if sel.Kind() == types.MethodVal {
		indices = indices[:len(indices)-1]
	}
	for _, i := range indices {
		if source.Is[*types.Pointer](t) {
			r, t = r.deref(), source.Elem(t)
		}
		fields, ok := source.Under(t).(*types.Struct)
		if !ok || r.derefs < -1 {
			return
		}
		t = fields.Field(i).Type()
	}
	if sel.Kind() == types.FieldVal {
		w.push(r.up())
		return
	}

	recv := sel.Obj().(*types.Func).Signature().Recv()
	if recv != nil && !types.IsInterface(t) {
		switch wants, has := source.Is[*types.Pointer](recv.Type()), source.Is[*types.Pointer](t); {
		case wants && !has:
			r, t = w.address(r), recv.Type()
		case has && !wants:
			r, t = r.deref(), recv.Type()
		}
	}
	method := r.at.Up().Outer()
	switch {
	case r.derefs < 0 || !source.HasPointers(t):
	case method.Edge() == edge.CallExpr_Fun:
		w.argument(r, method.Up(), -1)
	default:
		bound := r.then(Step{Move: Bind, Target: method.Brief()})
		w.push(bound.addrOf(method).moveTo(method))
		w.invoke(bound, r.at.Up(), callee{declared: sel.Obj().(*types.Func)}, -1)
	}
}

func (w *walk) index(r ref, e *ast.IndexExpr) {
	container := r.at.Info().TypeOf(e.X)
	switch {
	case r.at.Edge() == edge.IndexExpr_Index:
		written := r.at.Up().Outer().Edge() == edge.AssignStmt_Lhs || r.at.Up().Outer().Edge() == edge.IncDecStmt_X
		if written && r.derefs >= 0 && source.Is[*types.Map](container) {
			w.end(r, Step{Move: StoreMap, Target: r.at.File.Brief(e.X)})
		}
	case source.Is[*types.Array](container):
		w.push(r.up())
	case source.Is[*types.Slice](container), source.Is[*types.Pointer](container):
		w.push(r.deref().up())
	}
	// What a map holds is on the heap already.
}

func (w *walk) assertion(r ref, e *ast.TypeAssertExpr) {
	if r.derefs < 0 {
		return
	}
	unboxed := func(t types.Type) ref {
		if source.FitsInterface(t) {
			return r
		}
		return r.deref()
	}
	if e.Type != nil {
		w.push(unboxed(r.at.Info().TypeOf(e.Type)).up())
		return
	}
	for c := range r.at.Enclosing((*ast.TypeSwitchStmt)(nil)) {
		for _, clause := range c.Node().(*ast.TypeSwitchStmt).Body.List {
			if v := r.at.Info().Implicits[clause]; v != nil && unboxed(v.Type()).derefs >= 0 {
				w.variable(unboxed(v.Type()), v)
			}
		}
		return
	}
}

func (w *walk) rangeOver(r ref, loop *ast.RangeStmt) {
	if r.at.Edge() != edge.RangeStmt_X {
		return
	}
	if t := r.valueType(); source.Is[*types.Slice](t) || source.Is[*types.Pointer](t) || source.Is[*types.Map](t) {
		r = r.deref()
	} else if !source.Is[*types.Array](t) {
		return
	}
	if loop.Value != nil && r.derefs >= 0 && source.HasPointers(r.at.Info().TypeOf(loop.Value)) {
		w.assign(r, r.at.Up().Find(loop.Value))
	}
}

// deliver hands a value, converted already, to whatever takes it.
func (w *walk) deliver(r ref) {
	parent, index := r.at.Up(), r.at.ParentEdgeIndex()+r.nth
	switch n := parent.Node().(type) {
	case *ast.AssignStmt:
		if r.at.Edge() == edge.AssignStmt_Rhs && index < len(n.Lhs) && (n.Tok == token.ASSIGN || n.Tok == token.DEFINE) &&
			!selfAssignment(r.at.Info(), n.Lhs[index], r.at.Node().(ast.Expr)) {
			w.assign(r, parent.With(parent.ChildAt(edge.AssignStmt_Lhs, index)))
		}
	case *ast.ValueSpec:
		if r.at.Edge() == edge.ValueSpec_Values && index < len(n.Names) {
			w.assign(r, parent.With(parent.ChildAt(edge.ValueSpec_Names, index)))
		}
	case *ast.ReturnStmt:
		w.leave(r, r.at.Function(), index)
	case *ast.SendStmt:
		if r.at.Edge() == edge.SendStmt_Value {
			w.end(r, Step{Move: Send, Target: r.at.File.Brief(n.Chan)})
		}
	case *ast.KeyValueExpr:
		if lit := parent.Up(); r.at.Edge() == edge.KeyValueExpr_Value || source.Is[*types.Map](lit.Type()) {
			w.element(r, lit)
		}
	case *ast.CompositeLit:
		w.element(r, parent)
	case *ast.CallExpr:
		w.call(r, parent, index)
	case *ast.IndexExpr:
		w.index(r, n)
	}
}

func (w *walk) element(r ref, lit source.Syntax) {
	t := source.LiteralType(lit.Info(), lit.Node().(*ast.CompositeLit))
	if source.Is[*types.Map](t) {
		w.end(r, Step{Move: StoreMap, Target: lit.Brief()})
		return
	}
	r = r.then(Step{Move: Wrap, Target: lit.Brief()})
	r.variable = nil
	if source.Is[*types.Slice](t) {
		r = r.addrOf(lit)
	}
	if t != lit.Type() { // an elided &
		r = r.addrOf(lit)
	}
	w.push(r.moveTo(lit))
}
