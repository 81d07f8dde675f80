package explain

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain/escape"
	"github.com/unheap/unheap/internal/explain/flow"
	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/result"
)

// A diagnosis is all that is known of a site apart from its counts.
type diagnosis struct {
	// site has its place, type, cause, because and via.
	site result.Site
	// stack is the first that led here. It is nil when nothing was run.
	stack *stack
	// at is the user's syntax, if it was found.
	at source.Syntax
	// op is the operation that allocates. It may lie in an inlined library.
	op      *operation.Op
	inlined []flow.Inlining
	// paths is ordered, the one to blame first.
	paths []*escapePath
	// origin is where a growing slice, map or buffer was made.
	origin origin
	// candidates holds the operations that fit, when more than one does.
	candidates []*operation.Op
}

// identity is equal for the diagnoses that make one site.
func (d *diagnosis) identity() string {
	s := &d.site
	return fmt.Sprint(s.Key, s.Place, s.Type, s.Cause, s.Because, s.Via)
}

func (e *Explainer) diagnose(s *stack) *diagnosis {
	d := &diagnosis{stack: s}
	d.site.Via = s.via()
	switch {
	case s.user < 0:
		d.site.Cause = result.Library
		d.nameByVia()
	case s.user == 0 && s.entry != runtimeInternal && s.entry != runtimeAPI:
		e.direct(d)
	default:
		e.indirect(d)
	}
	if d.site.Type == "" {
		d.site.Type, d.site.ElemSize = e.libraryType(d)
	}
	if d.at.Exists() && d.at.File.Owner.InMainModule() {
		if fn := d.at.File.FuncAround(d.at.Cursor); fn != nil {
			verdict := e.notes.Inlining(fn)
			d.site.NeverInlined = verdict != nil && verdict.Kind == escape.CannotInline
		}
	}
	switch {
	case s.entry == runtimeInternal:
		d.site.Cause, d.site.Because = result.Runtime, d.site.Place
	case s.pool >= 0:
		d.site.Cause, d.site.Because = result.PoolMiss, e.poolPlace(d)
	}
	return d
}

// nameByVia names a site that has no frame of the user's.
func (d *diagnosis) nameByVia() {
	d.site.Function = "runtime"
	if via := d.site.Via; len(via) > 0 {
		d.site.Function = via[len(via)-1].Function
	}
	d.site.Key = d.site.Function
}

// direct diagnoses an allocation that the user's own code made.
func (e *Explainer) direct(d *diagnosis) {
	s := d.stack
	ops := e.allocatingOps(s)
	if len(ops) == 0 {
		e.placeOnLine(d, s.frames[0])
		d.site.Cause = causeOfEntry(s.entry)
		return
	}
	d.place(ops[0])
	e.findCause(d, ops[0], e.inlinedCalls(s, ops[0]))
	if len(ops) == 1 {
		return
	}
	d.candidates = ops
	for _, op := range ops[1:] {
		other := &diagnosis{stack: s}
		other.place(op)
		e.findCause(other, op, d.inlined)
		if other.site.Type != d.site.Type {
			d.site.Type = ""
		}
		if other.site.Cause != d.site.Cause {
			d.site.Cause, d.paths, d.origin = result.Unknown, nil, origin{}
		}
	}
	blamesItself := d.site.Because == d.site.Place || d.site.Cause == result.Unknown
	d.placeOnStatement(ops[0].Syntax)
	if blamesItself {
		d.site.Because = d.site.Place
	}
}

// indirect diagnoses an allocation made below one of the user's calls.
func (e *Explainer) indirect(d *diagnosis) {
	s := d.stack
	found := e.callsAt(s, s.user)
	if s.user == 0 && s.entry == runtimeInternal {
		found = slices.DeleteFunc(found, func(op *operation.Op) bool { return op.Anchor != op.File.Pos(s.frames[0].Line, s.frames[0].column) })
	}
	switch len(found) {
	case 0:
		e.placeOnLine(d, s.frames[s.user])
	case 1:
		d.place(found[0])
	default:
		d.place(found[0])
		d.candidates = found
		d.placeOnStatement(found[0].Syntax)
	}
	d.site.Cause, d.site.Because = result.Library, d.site.Place
	if s.user == 0 || s.entry == runtimeInternal || !d.at.Exists() {
		return
	}
	if s.physical(0) >= s.user && slices.Contains([]entry{newObject, makeSlice, unrecorded}, s.entry) {
		if ops := e.allocatingOps(s); len(ops) > 0 && e.escapesInCaller(d, ops[0], e.inlinedCalls(s, ops[0])) {
			return
		}
	}
	if d.origin = e.bufferOrigin(d); d.origin.at.Exists() {
		d.site.Because = d.origin.at.Place()
	}
}

// escapesInCaller diagnoses an operation of an inlined function, if it would stay
// on the stack but for what the user's code does with the result.
func (e *Explainer) escapesInCaller(d *diagnosis, op *operation.Op, inlined []flow.Inlining) bool {
	if op.Kind&(operation.Objects|operation.MakeSlice) == 0 || op.Kind == operation.Box || op.VariableSize() {
		return false
	}
	trial := *d
	e.findCause(&trial, op, inlined)
	delivered := func(w *escapePath) bool {
		return slices.ContainsFunc(w.steps, func(step flow.Step) bool { return step.Operand.Declaration() == d.at.Declaration() })
	}
	if len(trial.paths) == 0 || trial.site.Cause == result.TooLarge || slices.ContainsFunc(trial.paths, func(w *escapePath) bool { return !delivered(w) }) {
		return false
	}
	*d = trial
	return true
}

// findCause finds the cause of an operation's allocation.
func (e *Explainer) findCause(d *diagnosis, op *operation.Op, inlined []flow.Inlining) {
	d.op, d.inlined = op, inlined
	d.site.Type, d.site.Because = source.TypeName(op.Allocates), d.site.Place
	if source.Is[*types.Slice](op.Allocates) && op.Kind&(operation.Append|operation.MakeSlice) != 0 {
		if d.site.ElemSize = max(op.File.Pkg.Sizeof(source.Elem(op.Allocates)), 0); d.site.ElemSize == 0 && d.stack != nil {
			d.site.ElemSize = d.stack.TypeSize // the element is a type parameter
		}
	}
	d.paths = e.pathsOf(d)
	d.site.Cause = causeOfKind(op.Kind)
	switch {
	case op.Kind == operation.Append || op.Kind == operation.MapInsert:
		if d.origin = e.growthOrigin(d); d.origin.at.Exists() {
			d.site.Because = d.origin.at.Place()
		}
	case op.Kind == operation.Box && len(d.paths) > 0:
		d.site.Because = d.paths[0].because
	case d.site.Cause != result.Unknown && op.Kind&closures == 0:
		// The operation is the cause, and the place to change.
	case e.tooLarge(op):
		d.site.Cause = result.TooLarge
	case len(d.paths) > 0:
		d.site.Cause, d.site.Because = d.paths[0].cause, d.paths[0].because
	case op.VariableSize():
		d.site.Cause = result.VariableSize
	}
}

// closures are the operations that make a func value, or a hidden part of one.
const closures = operation.Closure | operation.MethodValue | operation.Instance | operation.LoopBody | operation.LoopState

func causeOfKind(kind operation.Kind) result.Cause {
	switch kind {
	case operation.Append:
		return result.AppendGrowth
	case operation.MakeMap, operation.MapInsert:
		return result.Map
	case operation.MakeChannel:
		return result.Channel
	case operation.Concat:
		return result.StringConcat
	case operation.Conversion:
		return result.StringConversion
	case operation.Box:
		return result.Boxed
	case operation.Go:
		return result.Goroutine
	case operation.Closure, operation.MethodValue, operation.Instance, operation.LoopBody, operation.LoopState, operation.Defer:
		return result.Captured
	default:
		return result.Unknown
	}
}

// causeOfEntry is what the entry alone tells, where the syntax is not found.
func causeOfEntry(en entry) result.Cause {
	if en == mapWork {
		return result.Map
	}
	return causeOfKind(en.kinds())
}

// The compiler's limits on what may lie on the stack.
const (
	largestVariable = 128 << 10
	largestObject   = 64 << 10
	// smallBuffer is the stack space for a string, or a slice of variable size.
	smallBuffer = 32
)

func stackLimit(op *operation.Op) int64 {
	if op.Kind == operation.Variable {
		return largestVariable
	}
	return largestObject
}

func (e *Explainer) tooLarge(op *operation.Op) bool {
	fact := e.fact(op, escape.Flows)
	return fact != nil && fact.TooLarge() || op.Size() > stackLimit(op)
}

// poolPlace returns the user's call that found a pool empty.
func (e *Explainer) poolPlace(d *diagnosis) result.Place {
	user := d.stack.poolUser()
	if user == nil || user == d.stack.frames[d.stack.user] {
		return d.site.Place
	}
	if found := e.callsAt(d.stack, slices.Index(d.stack.frames, user)); len(found) > 0 {
		return found[0].Place()
	}
	return user.Place()
}

// place puts the site at an operation of the user's.
func (d *diagnosis) place(op *operation.Op) {
	d.name(op.Syntax, op.Label())
	d.site.Place, d.site.Expr = op.Place(), op.File.Text(op.Node())
	if loop, ok := op.Node().(*ast.RangeStmt); ok {
		d.site.Place, d.site.Expr = op.File.Span(loop.For, loop.X.End()), op.File.Between(loop.For, loop.X.End())
	}
	if len(d.site.Expr) > 120 || strings.Contains(d.site.Expr, "\n") {
		d.site.Expr = op.Brief()
	}
}

// placeOnStatement widens the site, where it is one of several expressions.
func (d *diagnosis) placeOnStatement(s source.Syntax) {
	start, end := operation.Extent(s)
	d.site.Place, d.site.Expr = s.File.Span(start, end), firstLine(s.File.Between(start, end))
}

func firstLine(text string) string {
	if line, _, cut := strings.Cut(text, "\n"); cut {
		return strings.TrimSpace(line) + "…"
	}
	return strings.TrimSpace(text)
}

// placeOnLine puts the site on a whole line, where no operation fits.
func (e *Explainer) placeOnLine(d *diagnosis, f *frame) {
	d.site.Place, d.site.Function, d.site.Key = f.Place(), f.Function, f.Function
	d.site.TestCode = f.location.IsTest()
	if file := e.program.File(f.location); file != nil {
		d.site.Place, d.site.Expr = linePlace(file, f)
		if s := lineSyntax(file, f); s.Exists() {
			d.name(s, strings.Join(strings.Fields(d.site.Expr), " "))
		}
	}
	d.site.Because = d.site.Place
}

// name gives the site its function and key.
func (d *diagnosis) name(at source.Syntax, label string) {
	pkg := at.File.Pkg.Listed
	function, declared := "init", ""
	if fn := at.File.FuncAround(at.Cursor); fn != nil {
		function = fn.Name()
	} else if spec, ok := at.Declaration().Node().(*ast.ValueSpec); ok {
		declared = spec.Names[0].Name
	}
	d.at, d.site.TestCode = at, at.File.IsTest()
	d.site.Key = pkg.ImportPath() + "." + cmp.Or(declared, function) + ": " + label
	if d.site.Function = pkg.ImportPath() + "." + function; pkg.Name == "main" {
		d.site.Function = "main." + function
	}
}
