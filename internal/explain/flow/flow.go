// Package flow follows a reference from where it is made to every step that
// forces it onto the heap, through callees and across packages.
//
// The compiler prints one such path, and stops at the first call. This package
// walks the typed syntax by the compiler's rules, which ignore the order of
// statements and tell no field from another, and takes the compiler's word on
// which parameters leak.
package flow

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/explain/escape"
	"github.com/unheap/unheap/internal/explain/operation"
)

// A Move is what happens to a reference in one step.
type Move uint8

// The moves. Each says what a step's Target is.
const (
	Assign        Move = iota // to the local variable Target
	Pass                      // to the function Target, as its parameter Param
	Through                   // the function Target, which returns it
	Wrap                      // in the composite literal Target
	Capture                   // by a function literal
	Bind                      // as the receiver of the method value Target
	ReturnInlined             // as a result of Target, to the caller that it is inlined in

	// The rest end a path.

	Return         // from the function Target
	StoreGlobal    // in the package-level variable Target
	StoreIndirect  // in Target, through a pointer or in a slice
	StoreMap       // in the map Target
	StoreInResult  // in an object that the function Target makes and returns
	StoreOuterLoop // in Target, which is declared outside the loop
	StoreOuterFunc // in Target, which is declared outside the closure
	Recurse        // as an argument of Target, the function that it is in, from within a loop
	Append         // to the slice Target, or copied with it
	CallInterface  // as the receiver or an argument of the method Target of Interface
	CallFunc       // as an argument of the func value Target
	CallOpaque     // as an argument of Target, which has no Go body
	CallC          // as an argument of the C function Target
	CallGeneric    // as an argument of Target, which is inlined from another package and calls a generic function
	Send           // on the channel Target
	Go             // to the goroutine that runs Target
	DeferInLoop    // to the deferred call of Target
	Panic
	Untraced // in the function Target, whose parameter leaks by a path that was not found
)

// A Step is one move.
type Step struct {
	Move Move
	// Operand is the syntax that holds the reference when it moves.
	Operand source.Syntax
	// Target is source text. It is empty where there is none to give, as for a
	// function literal that returns, or a store by sync/atomic.
	Target, Param string
	Interface     types.Type
	// Callee is the function of a Pass, Through or CallOpaque.
	Callee *types.Func
	// Receiver is set if the operand is the receiver of the call.
	Receiver bool
	// Indirect is set if the operand holds the reference behind further pointers.
	Indirect bool
	// Own is set if the operand is in the user's code.
	Own bool
	// inlined is set for a Pass whose call the compiler inlined.
	inlined bool
}

// A Path is a series of steps, of which the last forces the heap.
type Path []Step

// Last returns the step that is to blame.
func (w Path) Last() Step { return w[len(w)-1] }

// Has reports whether one of the steps is such a move.
func (w Path) Has(moves ...Move) bool {
	return slices.ContainsFunc(w, func(s Step) bool { return slices.Contains(moves, s.Move) })
}

// MayBeDevirtualized reports whether the path ends in an indirect call that inlining may
// have shown the compiler the target of.
func (w Path) MayBeDevirtualized() bool {
	if !w.Has(CallInterface, CallFunc) || !w.Has(Pass) {
		return false
	}
	return !slices.ContainsFunc(w, func(s Step) bool { return s.Move == Pass && !s.inlined })
}

// An Inlining says that the body of a function was compiled into a call.
type Inlining struct {
	Function ast.Node // a declaration or literal
	Call     source.Syntax
}

// A Tracer follows references through one program.
type Tracer struct {
	program *source.Program
	notes   *escape.Notes
	// own reports whether a file is the user's. Every path through such code
	// is found, but only one through a library.
	own func(*source.Location) bool

	uses      syntax.Uses
	summaries map[calleeParam][]exit
}

// NewTracer returns a tracer for the program.
func NewTracer(program *source.Program, notes *escape.Notes, own func(*source.Location) bool) *Tracer {
	return &Tracer{
		program: program, notes: notes, own: own,
		uses: syntax.Uses{}, summaries: map[calleeParam][]exit{},
	}
}

// Trace returns the paths of the memory that an operation makes. inlined lists
// the calls that its function was inlined into, innermost first.
func (t *Tracer) Trace(op *operation.Op, inlined []Inlining) []Path {
	w, r := t.newWalk(inlined), ref{at: op.Syntax, location: &location{allocated: op.Syntax}}
	switch op.Kind {
	case operation.Variable:
		w.variable(ref{at: op.Syntax, derefs: -1}, op.Variable)
	case operation.Box:
		r.at, r.nth = op.Outer(), op.Nth
		w.deliver(r)
	case operation.Variadic:
		call := op.Node().(*ast.CallExpr)
		last := source.Under(op.Info().TypeOf(call.Fun)).(*types.Signature).Params().Len() - 1
		w.argument(r.moveTo(op.Find(call.Args[last])), op.Syntax, last)
	case operation.LoopBody, operation.LoopState:
		w.iterate(r, op.Syntax)
	case operation.Append, operation.MapInsert, operation.MakeChannel, operation.Go, operation.Defer, operation.Call:
		// These allocate wherever the value goes.
	default:
		if stmt, isUpdate := op.Node().(*ast.AssignStmt); isUpdate {
			w.assign(r.moveTo(op.Find(stmt.Lhs[0])), op.Find(stmt.Lhs[0]))
		} else {
			w.push(r)
		}
	}
	return w.paths()
}

// Result returns the paths of what a call's nth result refers to.
func (t *Tracer) Result(call source.Syntax, nth int) []Path {
	w := t.newWalk(nil)
	w.push(ref{at: call, nth: nth, location: &location{allocated: call}})
	return w.paths()
}

// Held returns the paths of what a local variable refers to, and of what a struct
// there does, as a buffer does to its array. name mentions the variable.
func (t *Tracer) Held(name source.Syntax, v *types.Var) []Path {
	w := t.newWalk(nil)
	w.variable(ref{at: name, location: &location{allocated: name.File.Pkg.SyntaxAt(v.Pos())}}, v)
	if pointsToStruct(v.Type()) {
		w.variable(ref{at: name, derefs: 1}, v)
	}
	return w.paths()
}

func pointsToStruct(t types.Type) bool {
	return source.Is[*types.Pointer](t) && source.Is[*types.Struct](source.Elem(t))
}

// Parameter returns the paths to the heap of what a function's parameter points
// to, derefs pointers further on. The receiver is parameter -1.
func (t *Tracer) Parameter(fn *source.Func, param, derefs int) []Path {
	var paths []Path
	for _, e := range t.summary(calleeParam{fn: fn, param: param, derefs: derefs}) {
		if e, heap := e.toHeap(false); heap {
			paths = append(paths, t.resolve(e)...)
		}
	}
	return paths
}

func (w *walk) paths() (paths []Path) {
	for _, e := range w.finish() {
		paths = append(paths, w.resolve(e)...)
	}
	return paths
}
