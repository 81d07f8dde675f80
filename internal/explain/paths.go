package explain

import (
	"cmp"
	"go/ast"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain/escape"
	"github.com/unheap/unheap/internal/explain/flow"
	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/result"
)

// An EscapePath is one of a value's paths to the heap.
type EscapePath struct {
	Steps flow.Path
	Cause result.Cause
	// Blamed is the last step in the user's code, and Because is its place.
	Blamed  flow.Step
	Because result.Place
	// branches holds the conditions that its steps run under, outermost first.
	branches []branch
}

// InLibrary reports whether the path ends beyond the user's code.
func (p *EscapePath) InLibrary() bool { return p.Blamed.Operand != p.Steps.Last().Operand }

// causeOrder says which cause of an escape is blamed first.
var causeOrder = []result.Cause{
	result.Goroutine, result.Channel, result.Captured, result.InterfaceCall, result.Stored, result.Returned, result.Unknown,
}

const maxPaths = 8

// pathsOf returns the paths of an operation's memory, the one to blame first.
func (e *Explainer) pathsOf(d *Diagnosis) []*EscapePath {
	op := d.Op
	if op.Kind != operation.Variable && e.fact(op, escape.Stays) != nil && e.fact(op, escape.Escapes) == nil && !d.mustEscape() {
		return nil
	}
	traced := e.tracer.Trace(op, d.inlined)
	if sure := slices.DeleteFunc(slices.Clone(traced), flow.Path.MayBeDevirtualized); len(sure) > 0 {
		traced = sure
	}
	if len(traced) == 0 && d.mustEscape() {
		traced = e.compilerPath(d)
	}
	return e.rank(d, traced)
}

// rank orders paths, and keeps one of those that the same change would close.
func (e *Explainer) rank(d *Diagnosis, traced []flow.Path) []*EscapePath {
	var paths []*EscapePath
	for _, steps := range traced {
		p := e.blame(d.Place, d.Op.Kind, steps)
		p.branches = e.conditionsOf(d, steps)
		paths = append(paths, p)
	}
	// A path that is always open matters more than one behind a condition.
	rank := func(p *EscapePath) int {
		rank := slices.Index(causeOrder, p.Cause)
		if p.Cause == result.Unknown || p.InBlock() {
			rank += len(causeOrder)
		}
		return rank
	}
	slices.SortStableFunc(paths, func(a, b *EscapePath) int { return cmp.Compare(rank(a), rank(b)) })
	var distinct []*EscapePath
	for _, p := range paths {
		same := func(other *EscapePath) bool {
			return other.Because == p.Because && slices.Equal(other.branches, p.branches)
		}
		if len(distinct) < maxPaths && !slices.ContainsFunc(distinct, same) {
			distinct = append(distinct, p)
		}
	}
	return distinct
}

// blame finds the last step in the user's code, for a value made by a kind of operation.
func (e *Explainer) blame(site result.Place, made operation.Kind, steps flow.Path) *EscapePath {
	p := &EscapePath{Steps: steps, Cause: causeOfPath(made, steps), Because: site}
	for i, step := range steps {
		if steps[i].Own = e.owns(step.Operand.File.Location); steps[i].Own {
			p.Blamed, p.Because = steps[i], step.Operand.Place()
		}
	}
	return p
}

// mustEscape reports whether the measurement proves that the memory escapes.
func (d *Diagnosis) mustEscape() bool {
	return d.stack != nil && (d.Op.Kind&operation.Objects&^(operation.Go|operation.Defer) != 0 || d.Op.Kind == operation.MakeSlice && !d.Op.VariableSize())
}

func causeOfPath(made operation.Kind, steps flow.Path) result.Cause {
	switch last := steps.Last().Move; {
	case last == flow.Go:
		return result.Goroutine
	case last == flow.Send:
		return result.Channel
	case last == flow.DeferInLoop, steps.Has(flow.Capture, flow.Bind), made&operation.Closures != 0:
		return result.Captured
	case last == flow.CallInterface, last == flow.CallFunc, last == flow.CallOpaque, last == flow.CallC, last == flow.CallGeneric:
		return result.InterfaceCall
	case last == flow.Return:
		return result.Returned
	case last == flow.Untraced:
		return result.Unknown
	default:
		return result.Stored
	}
}

// compilerPath falls back on the one path that the compiler printed. That ends
// at a call, so it only serves where the walk found nothing.
func (e *Explainer) compilerPath(d *Diagnosis) []flow.Path {
	fact := e.fact(d.Op, escape.Flows)
	if n := len(d.inlined); n > 0 {
		call := d.inlined[n-1].Call
		facts := e.notes.At(call.File, operation.Anchor(callExpr(call)), escape.Flows)
		if fact = nil; len(facts) == 1 {
			fact = facts[0]
		}
	}
	if fact == nil || fact.Last == nil || fact.TooLarge() {
		return nil
	}
	last := fact.Last
	file := e.program.File(e.program.LocatePath(last.Pos.File))
	if file == nil {
		return nil
	}
	at := lineSyntax(file, last.Pos.Line, last.Pos.Column)
	if !at.Exists() {
		return nil
	}
	step := flow.Step{Move: flow.Untraced, Operand: at, Target: "a call"}
	call := file.Pkg.SyntaxAt(file.Pos(last.Pos.Line, last.Pos.Column))
	if step.Callee = Callee(call); step.Callee != nil {
		step.Operand, step.Target = call, file.Brief(call.Node().(*ast.CallExpr).Fun)
	}
	switch fn := file.FuncAround(at.Cursor); {
	case step.Callee != nil && step.Callee.Pkg() != file.Pkg.Types && step.Callee.Signature().TypeParams().Len() == 0 &&
		strings.Contains(last.Expr, "go.shape.") && e.notes.Has(file, operation.Anchor(callExpr(call)), escape.Inlined):
		step.Move = flow.CallGeneric
	case last.Why == escape.Returned && fn != nil:
		step.Move, step.Target = flow.Return, fn.Decl.Name.Name
	case last.Why == escape.Sent:
		step.Move, step.Target = flow.Send, ""
	case last.Why == escape.Assigned:
		step.Move, step.Target = flow.StoreOuterLoop, strings.TrimPrefix(last.Expr, "var ")
		if step.Target, _, _ = strings.Cut(strings.Replace(step.Target, ":=", "=", 1), " = "); len(d.At.Loops()) == 0 {
			step.Move = flow.StoreIndirect
		}
	}
	return []flow.Path{{step}}
}

// callExpr returns the expression of a call, or the one that a loop ranges over.
func callExpr(call source.Syntax) ast.Expr {
	if loop, ok := call.Node().(*ast.RangeStmt); ok {
		return loop.X
	}
	return call.Node().(ast.Expr)
}
