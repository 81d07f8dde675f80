package flow

import (
	"go/ast"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/explain/escape"
)

// call handles a value that is the function or an argument of a call.
func (w *walk) call(r ref, call source.Syntax, index int) {
	e, info := call.Node().(*ast.CallExpr), call.Info()
	switch name := source.Builtin(info, e); {
	case r.at.Edge() == edge.CallExpr_Fun:
		w.goOrDefer(r, call)
	case info.Types[e.Fun].IsType():
		w.conversion(r, call)
	case name != "":
		w.builtin(r, call, name, index)
	default:
		sig, ok := source.Under(info.TypeOf(e.Fun)).(*types.Signature)
		if !ok {
			return // the code has an error
		}
		if last := sig.Params().Len() - 1; sig.Variadic() && index >= last && !e.Ellipsis.IsValid() {
			r, index = r.addrOf(call), last
		}
		w.argument(r, call, index)
	}
}

// goOrDefer ends the path if the call runs after its statement.
func (w *walk) goOrDefer(r ref, call source.Syntax) bool {
	target := call.File.Brief(call.Node().(*ast.CallExpr).Fun)
	switch {
	case call.Edge() == edge.GoStmt_Call:
		w.end(r, Step{Move: Go, Target: target})
	case call.Edge() == edge.DeferStmt_Call && len(call.Loops()) > 0:
		w.end(r, Step{Move: DeferInLoop, Target: target})
	default:
		return false
	}
	return true
}

func (w *walk) conversion(r ref, call source.Syntax) {
	from, to := r.valueType(), call.Type()
	switch {
	case source.IsInterface(to):
	case source.IsString(from) != source.IsString(to):
		return // the bytes are copied
	case source.Is[*types.Slice](from) && source.Is[*types.Array](to):
		r = r.deref()
	}
	r.variable = nil
	if r.derefs >= 0 {
		w.push(r.moveTo(call))
	}
}

func (w *walk) builtin(r ref, call source.Syntax, name string, index int) {
	e := call.Node().(*ast.CallExpr)
	elementsCopied := func() {
		if r.derefs > 0 && source.HasPointers(source.Elem(r.valueType())) && !source.IsString(r.valueType()) {
			w.end(r, Step{Move: Append, Target: call.File.Brief(e.Args[0])})
		}
	}
	r.variable = nil
	switch {
	case name == "append" && index == 0:
		w.push(r.moveTo(call))
		elementsCopied()
	case name == "append" && !e.Ellipsis.IsValid():
		w.end(r, Step{Move: Append, Target: call.File.Brief(e.Args[0])})
	case name == "append", name == "copy" && index == 1:
		elementsCopied()
	case name == "panic":
		w.end(r, Step{Move: Panic})
	case name == "new":
		w.push(r.addrOf(call).moveTo(call))
	case name == "min", name == "max", index == 0 && strings.Contains(" Add Slice SliceData String StringData ", " "+name+" "):
		w.push(r.moveTo(call))
	}
}

// iterate passes the body of a range loop to the function that it ranges over.
// The compiler can see into that function only if it is declared or inlined.
func (w *walk) iterate(r ref, loop source.Syntax) {
	seq := w.StaticValue(loop.Find(loop.Node().(*ast.RangeStmt).X))
	if call, ok := seq.Node().(*ast.CallExpr); ok && w.notes.Has(seq.File, call.Lparen, escape.Inlined) {
		r = r.then(Step{Move: Pass, Operand: seq, Target: seq.Brief(), Param: "yield", inlined: true})
	}
	fn, _ := typeutil.Callee(seq.Info(), &ast.CallExpr{Fun: seq.Node().(ast.Expr)}).(*types.Func)
	if _, isLiteral := seq.Node().(*ast.FuncLit); !isLiteral {
		seq = loop.Find(loop.Node().(*ast.RangeStmt).X)
		if r = r.moveTo(seq); fn == nil {
			w.end(r, Step{Move: CallFunc, Target: seq.Brief()})
		} else {
			w.enterCallee(r, loop, Step{Target: seq.Brief(), Callee: fn}, 0)
		}
	}
}

// A callee is what a call runs. With neither field, only the running program knows.
type callee struct {
	declared *types.Func
	literal  source.Syntax
}

// argument passes r's value as a parameter of a call. The receiver is -1.
func (w *walk) argument(r ref, call source.Syntax, param int) {
	if w.goOrDefer(r, call) {
		return
	}
	e, info := call.Node().(*ast.CallExpr), call.Info()
	fun := w.StaticValue(call.With(call.ChildAt(edge.CallExpr_Fun, -1)))
	var target callee
	if _, isLiteral := fun.Node().(*ast.FuncLit); isLiteral {
		target.literal = fun
	} else if fn, ok := typeutil.Callee(info, &ast.CallExpr{Fun: fun.Node().(ast.Expr)}).(*types.Func); ok {
		target.declared = fn
	}
	if sel, ok := fun.Node().(*ast.SelectorExpr); ok && info.Selections[sel] != nil {
		switch kind := info.Selections[sel].Kind(); {
		case kind == types.MethodExpr:
			param--
		case kind == types.MethodVal && fun.Node() != ast.Unparen(e.Fun):
			target = callee{} // the compiler does not look through a method value
		}
	}
	w.invoke(r, call, target, param)
}

func (w *walk) invoke(r ref, call source.Syntax, target callee, param int) {
	name := call.Brief()
	e, isCall := call.Node().(*ast.CallExpr)
	if isCall {
		name = call.File.Brief(e.Fun)
	}
	step := Step{Target: name, Callee: target.declared, Receiver: param < 0}
	switch fn := target.declared; {
	case target.literal.Exists():
		if sig := target.literal.Signature(); sig != nil && param < sig.Params().Len() {
			step.Move, step.Param = Pass, sig.Params().At(param).Name()
			w.variable(r.then(step), sig.Params().At(param))
		}
	case fn == nil:
		step.Move = CallFunc
		w.end(r, step)
	case call.File.Pkg.CKeeps(fn):
		step.Move = CallC
		w.end(r, step)
	case fn.Signature().Recv() == nil || !types.IsInterface(fn.Signature().Recv().Type()):
		w.enterCallee(r, call, step, param)
	case isCall && w.notes.Has(call.File, e.Lparen, escape.Devirtualized):
		if step.Callee = w.concreteMethod(call, fn); step.Callee != nil {
			if param < 0 && !source.FitsInterface(step.Callee.Signature().Recv().Type()) {
				r = r.deref()
			}
			if r.derefs >= 0 {
				w.enterCallee(r, call, step, param)
			}
		}
	default:
		step.Move, step.Interface = CallInterface, fn.Signature().Recv().Type()
		if isCall {
			if sel, ok := ast.Unparen(e.Fun).(*ast.SelectorExpr); ok && types.IsInterface(call.Info().TypeOf(sel.X)) {
				step.Interface = call.Info().TypeOf(sel.X)
			}
		}
		w.end(r, step)
	}
}

// concreteMethod returns the method that a devirtualized call runs, or nil.
// The compiler names its type as *pkg.T, or as *T within its own package.
func (w *walk) concreteMethod(call source.Syntax, method *types.Func) *types.Func {
	fact := w.notes.At(call.File, call.Node().(*ast.CallExpr).Lparen, escape.Devirtualized)[0]
	name, _, _ := strings.Cut(strings.TrimPrefix(fact.Target, "*"), "[")
	packages := []*source.Package{call.File.Pkg}
	if qualifier, plain, ok := strings.Cut(name, "."); ok {
		name, packages = plain, nil
		for _, listed := range w.program.Graph.Closure(call.File.Owner) {
			if listed.Name == qualifier {
				packages = append(packages, w.program.Package(listed))
			}
		}
	}
	for _, pkg := range packages {
		if t := pkg.Types.Scope().Lookup(name); t != nil {
			if fn := syntax.Method(t.Type(), pkg.Types, method.Name()); fn != nil {
				return fn
			}
		}
	}
	return nil
}

func (w *walk) enterCallee(r ref, call source.Syntax, step Step, param int) {
	fn := w.program.Declaration(step.Callee)
	v := Param(fn, param)
	if v == nil {
		return
	}
	if fn.Decl == call.Declaration().Node() {
		if _, outlives := w.outlives(fn.File.Pkg.SyntaxAt(v.Pos()), r.location); outlives {
			step.Move = Recurse
			w.end(r, step)
			return
		}
	}
	e, isCall := call.Node().(*ast.CallExpr)
	step.Move, step.Param = Pass, v.Name()
	step.inlined = isCall && w.notes.Has(call.File, e.Lparen, escape.Inlined)
	in := calleeParam{fn, param, r.derefs, step.inlined}
	heap, results := w.effect(in)
	if heap && fn.Decl.Body == nil {
		if step.Move = CallOpaque; step.Callee.Pkg().Path() == "sync/atomic" {
			step.Move, step.Target = StoreIndirect, ""
		}
		w.end(r, step)
	} else if heap {
		w.exits = append(w.exits, exit{steps: r.then(step).steps, callee: &in})
	}
	for _, result := range results {
		if !isCall {
			w.end(r, Step{Move: Return, Target: step.Target})
			return
		}
		step.Move = Through
		next := r.then(step).moveTo(call)
		for next.derefs > result.derefs {
			next = next.deref()
		}
		for next.derefs < result.derefs {
			next = next.addrOf(call)
		}
		next.nth, next.variable = result.nth, nil
		w.push(next)
	}
}
