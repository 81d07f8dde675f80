package explain

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/probe"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain/escape"
	"github.com/unheap/unheap/internal/explain/flow"
	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/result"
)

// A Diagnosis is all that is known of a site. It holds facts, and no words.
type Diagnosis struct {
	// Site has the counts, if anything was run. Of its explanation, only Cause
	// and Because are set.
	result.Site
	Recorded
	// At is the user's syntax, if it was found.
	At source.Syntax
	// Op is the operation that allocates, or nil. It may lie in an inlined library.
	Op *operation.Op
	// Paths holds the value's paths to the heap, the one to blame first.
	Paths []*EscapePath
	// Origin is where a growing slice, map or buffer was made.
	Origin Origin
	// PoolCall is the user's call that led to a sync.Pool, if it was found.
	PoolCall source.Syntax
	// Candidates holds the operations that fit, when more than one does.
	Candidates []*operation.Op
	// Workload is nil if nothing was run.
	Workload *result.Workload
	// Siblings holds the diagnoses of all of the workload's sites.
	Siblings []*Diagnosis

	explainer *Explainer
	inlined   []flow.Inlining
	// stack is the first that led here, and heaviest the one that allocated most
	// in the workload. Both are nil when nothing was run.
	stack, heaviest *stack
	// ran says, of the probes that were tried, whether the statement ran.
	ran probe.Ran
}

// identity is equal for the diagnoses that make one site.
func (d *Diagnosis) identity() string {
	return fmt.Sprint(d.Key, d.Place, d.Type, d.Cause, d.InPool, d.Because, d.Via)
}

func (e *Explainer) diagnose(s *stack) *Diagnosis {
	d := &Diagnosis{explainer: e, stack: s, Recorded: s.recorded()}
	d.Via = s.via()
	switch {
	case s.user < 0:
		d.Cause = result.Library
		d.nameByVia()
	case s.user == 0 && s.entry != runtimeInternal && s.entry != runtimeAPI:
		e.direct(d)
	default:
		e.indirect(d)
	}
	if d.Type == "" {
		d.Type, d.ElemSize = e.libraryType(d)
	}
	if d.At.Exists() && d.At.File.Owner.InMainModule() {
		if fn := d.At.File.FuncAround(d.At.Cursor); fn != nil {
			verdict := e.notes.Inlining(fn)
			d.NeverInlined = verdict != nil && verdict.Kind == escape.CannotInline
		}
	}
	switch {
	case s.entry == runtimeInternal:
		d.Cause, d.Because = result.Runtime, d.Place
	case s.pool >= 0:
		// The pool made the call, so what the value does afterwards is beside the point.
		d.Cause, d.Because, d.Op, d.Paths, d.Origin = result.Library, d.Place, nil, nil, Origin{}
		e.findPoolCall(d)
	}
	return d
}

// nameByVia names a site that has no frame of the user's.
func (d *Diagnosis) nameByVia() {
	d.Function = "runtime"
	if via := d.Via; len(via) > 0 {
		d.Function = via[len(via)-1].Function
	}
	d.Key = d.Function
}

// direct diagnoses an allocation that the user's own code made.
func (e *Explainer) direct(d *Diagnosis) {
	s := d.stack
	ops := e.allocatingOps(s)
	if len(ops) == 0 {
		e.placeOnLine(d, s.frames[0])
		d.Cause = causeOfKind(d.Kinds)
		return
	}
	e.diagnoseOp(d, ops[0], e.inlinedCalls(s, ops[0]))
	if len(ops) == 1 {
		return
	}
	d.Candidates = ops
	for _, op := range ops[1:] {
		other := e.diagnoseOp(&Diagnosis{stack: s}, op, d.inlined)
		if other.Type != d.Type {
			d.Type = ""
		}
		if other.Cause != d.Cause {
			d.Cause, d.Paths, d.Origin = result.Unknown, nil, Origin{}
		}
	}
	blamesItself := d.Because == d.Place || d.Cause == result.Unknown
	d.placeOnStatement(ops[0].Syntax)
	if blamesItself {
		d.Because = d.Place
	}
}

// indirect diagnoses an allocation made below one of the user's calls.
func (e *Explainer) indirect(d *Diagnosis) {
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
		d.Candidates = found
		d.placeOnStatement(found[0].Syntax)
	}
	d.Cause, d.Because = result.Library, d.Place
	if s.user == 0 || s.entry == runtimeInternal || !d.At.Exists() {
		return
	}
	if s.physical(0) >= s.user && slices.Contains([]entry{newObject, makeSlice, unrecorded}, s.entry) {
		if ops := e.allocatingOps(s); len(ops) > 0 && e.escapesInCaller(d, ops[0], e.inlinedCalls(s, ops[0])) {
			return
		}
	}
	if d.Origin = e.bufferOrigin(d); d.Origin.At.Exists() {
		d.Because = d.Origin.At.Place()
	}
}

// escapesInCaller diagnoses an operation of an inlined function, if it would stay
// on the stack but for what the user's code does with the result.
func (e *Explainer) escapesInCaller(d *Diagnosis, op *operation.Op, inlined []flow.Inlining) bool {
	if op.Kind&(operation.Objects|operation.MakeSlice) == 0 || op.Kind == operation.Box || op.VariableSize() {
		return false
	}
	trial := *d
	e.findCause(&trial, op, inlined)
	delivered := func(p *EscapePath) bool {
		return slices.ContainsFunc(p.Steps, func(step flow.Step) bool { return step.Operand.Declaration() == d.At.Declaration() })
	}
	if len(trial.Paths) == 0 || trial.Cause == result.TooLarge || slices.ContainsFunc(trial.Paths, func(p *EscapePath) bool { return !delivered(p) }) {
		return false
	}
	*d = trial
	return true
}

// diagnoseOp puts a site at an operation of the user's, and finds its cause.
func (e *Explainer) diagnoseOp(d *Diagnosis, op *operation.Op, inlined []flow.Inlining) *Diagnosis {
	d.place(op)
	e.findCause(d, op, inlined)
	return d
}

// findCause finds the cause of an operation's allocation.
func (e *Explainer) findCause(d *Diagnosis, op *operation.Op, inlined []flow.Inlining) {
	d.Op, d.inlined = op, inlined
	d.Type, d.Because = e.instanceName(d.stack, op.Allocates), d.Place
	if source.Is[*types.Slice](op.Allocates) && op.Kind&(operation.Append|operation.MakeSlice) != 0 {
		if d.ElemSize = max(op.File.Pkg.Sizeof(source.Elem(op.Allocates)), 0); d.ElemSize == 0 && d.stack != nil {
			d.ElemSize = d.stack.TypeSize // the element is a type parameter
		}
	}
	d.Paths = e.pathsOf(d)
	d.Cause = causeOfKind(op.Kind)
	switch {
	case op.Kind == operation.Append || op.Kind == operation.MapInsert:
		if d.Origin = e.growthOrigin(d); d.Origin.Cut.Exists() {
			d.Because = d.Origin.Cut.Place()
		} else if d.Origin.At.Exists() {
			d.Because = d.Origin.At.Place()
		}
	case op.Kind == operation.Box && len(d.Paths) > 0:
		d.Because = d.Paths[0].Because
	case d.Cause != result.Unknown && op.Kind&operation.Closures == 0:
		// The operation is the cause, and the place to change.
	case e.tooLarge(op):
		d.Cause = result.TooLarge
	case len(d.Paths) > 0:
		d.Cause, d.Because = d.Paths[0].Cause, d.Paths[0].Because
	case op.VariableSize():
		d.Cause = result.VariableSize
	}
}

// operationCauses holds the operations that are their own cause.
var operationCauses = map[operation.Kind]result.Cause{
	operation.Append:                        result.AppendGrowth,
	operation.MakeMap | operation.MapInsert: result.Map,
	operation.MakeChannel:                   result.Channel,
	operation.Concat:                        result.StringConcat,
	operation.Conversion:                    result.StringConversion,
	operation.Box:                           result.Boxed,
	operation.Go:                            result.Goroutine,
	operation.Closures | operation.Defer:    result.Captured,
}

// causeOfKind returns the cause that all of a set of operations have.
func causeOfKind(kinds operation.Kind) result.Cause {
	for all, cause := range operationCauses {
		if kinds&^all == 0 {
			return cause
		}
	}
	return result.Unknown
}

// The compiler's limits on what may lie on the stack.
const (
	largestVariable = 128 << 10
	largestObject   = 64 << 10
	// SmallBuffer is the stack space for a string, or a slice of variable size.
	SmallBuffer = 32
)

// StackLimit returns the most bytes that an operation may put on the stack.
func StackLimit(op *operation.Op) int64 {
	if op.Kind == operation.Variable {
		return largestVariable
	}
	return largestObject
}

func (e *Explainer) tooLarge(op *operation.Op) bool {
	fact := e.fact(op, escape.Flows)
	return fact != nil && fact.TooLarge() || op.Size() > StackLimit(op)
}

// findPoolCall finds the user's call that found a pool empty.
func (e *Explainer) findPoolCall(d *Diagnosis) {
	user := d.stack.poolUser()
	if user == nil || user == d.stack.frames[d.stack.user] {
		d.PoolCall = d.At
	} else if found := e.callsAt(d.stack, slices.Index(d.stack.frames, user)); len(found) > 0 {
		d.PoolCall, d.Because = found[0].Syntax, found[0].Place()
	} else {
		d.Because = user.Place()
	}
}

// place puts the site at an operation of the user's.
func (d *Diagnosis) place(op *operation.Op) {
	d.name(op.Syntax, op.Label())
	d.Place, d.Expr = op.Place(), op.File.Text(op.Node())
	if loop, ok := op.Node().(*ast.RangeStmt); ok {
		d.Place, d.Expr = op.File.Span(loop.For, loop.X.End()), op.File.Between(loop.For, loop.X.End())
	}
	if len(d.Expr) > 120 || strings.Contains(d.Expr, "\n") {
		d.Expr = op.Brief()
	}
}

// placeOnStatement widens the site, where it is one of several expressions.
func (d *Diagnosis) placeOnStatement(s source.Syntax) {
	start, end := operation.Extent(s)
	d.Place, d.Expr = s.File.Span(start, end), firstLine(s.File.Between(start, end))
}

func firstLine(text string) string {
	if line, _, cut := strings.Cut(text, "\n"); cut {
		return strings.TrimSpace(line) + "…"
	}
	return strings.TrimSpace(text)
}

// placeOnLine puts the site on a whole line, where no operation fits.
func (e *Explainer) placeOnLine(d *Diagnosis, f *frame) {
	d.Place, d.Function, d.Key = f.Place(), f.Function, f.Function
	d.TestCode = f.location.IsTest()
	if file := e.program.File(f.location); file != nil {
		d.Place, d.Expr = linePlace(file, f)
		if s := lineSyntax(file, f.Line, f.column); s.Exists() {
			d.name(s, strings.Join(strings.Fields(d.Expr), " "))
		}
	}
	d.Because = d.Place
}

// name gives the site its function and key.
func (d *Diagnosis) name(at source.Syntax, label string) {
	pkg := at.File.Pkg.Listed
	function, declared := "init", ""
	if fn := at.File.FuncAround(at.Cursor); fn != nil {
		function = fn.Name()
	} else if spec, ok := at.Declaration().Node().(*ast.ValueSpec); ok {
		declared = spec.Names[0].Name
	}
	d.At, d.TestCode = at, at.File.IsTest()
	d.Key = pkg.ImportPath() + "." + cmp.Or(declared, function) + ": " + label
	if d.Function = pkg.ImportPath() + "." + function; pkg.Name == "main" {
		d.Function = "main." + function
	}
}
