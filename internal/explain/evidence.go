package explain

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain/escape"
	"github.com/unheap/unheap/internal/explain/flow"
	"github.com/unheap/unheap/internal/result"
)

// The methods here find facts that only some advice needs, when it asks.

// BranchOf returns the condition that one of the paths runs under, or nil.
func (d *Diagnosis) BranchOf(p *EscapePath) *result.Branch { return p.Branch(d.ran) }

// Inlining returns the compiler's verdict on inlining a function, or nil.
func (d *Diagnosis) Inlining(fn *source.Func) *escape.Fact { return d.explainer.notes.Inlining(fn) }

// IsUsers reports whether a function is in the user's code.
func (d *Diagnosis) IsUsers(fn *types.Func) bool { return d.explainer.ownsFunc(fn) }

// OnlyUsedOnPaths reports whether each use of a variable starts one of its paths.
func (d *Diagnosis) OnlyUsedOnPaths() bool {
	return d.Op.Edge() == edge.ValueSpec_Names && !slices.ContainsFunc(d.explainer.tracer.Uses(d.Op.Syntax, d.Op.Variable), func(use source.Syntax) bool {
		return !slices.ContainsFunc(d.Paths, func(p *EscapePath) bool { return p.Steps[0].Operand.Statement() == use.Statement() })
	})
}

// Race reports whether the binary has the race detector.
func (d *Diagnosis) Race() bool { return d.explainer.program.Listed("runtime/race") != nil }

// PoolGet returns the call of a sync.Pool's Get that an expression's value, or
// the struct that holds it, comes from.
func (d *Diagnosis) PoolGet(value source.Syntax) source.Syntax {
	for _, part := range []source.Syntax{value, Root(value)} {
		if o := d.explainer.search(d.heaviest, part); o.Pooled() {
			return o.At
		}
	}
	return source.Syntax{}
}

// ConcreteReceiver finds, among the user's calls on a path, an argument of a
// concrete type that becomes the interface whose method ends the path.
func (d *Diagnosis) ConcreteReceiver(p *EscapePath) (arg source.Syntax, callee string) {
	last := p.Steps.Last()
	for _, step := range slices.Backward(p.Steps) {
		call, ok := step.Operand.Outer().Parent().Node().(*ast.CallExpr)
		if !ok || step.Move != flow.Pass || last.Move != flow.CallInterface || !d.explainer.owns(step.Operand.File.Location) {
			continue
		}
		for i, e := range call.Args {
			arg := step.Operand.Outer().Up().Find(e)
			if source.IsInterface(arg.Destination(0)) && arg.Type() != nil && !source.IsInterface(arg.Type()) && d.receives(step.Callee, i, last) {
				return arg, step.Target
			}
		}
	}
	return source.Syntax{}, ""
}

// receives reports whether a function's parameter is the receiver of the call
// that a step is part of.
func (d *Diagnosis) receives(callee *types.Func, param int, step flow.Step) bool {
	fn := d.explainer.program.Declaration(callee)
	return fn != nil && slices.ContainsFunc(d.explainer.tracer.Parameter(fn, param, 0), func(p flow.Path) bool {
		last := p.Last()
		return last.Receiver && last.Target == step.Target && last.Operand.Statement() == step.Operand.Statement()
	})
}

// BenchmarkLoopMayCause reports whether the value is made in the body of a
// b.Loop loop, and goes from there to an indirect call.
func (d *Diagnosis) BenchmarkLoopMayCause() bool {
	made := d.At
	if n := len(d.inlined); n > 0 {
		made = d.inlined[n-1].Call
	}
	return slices.ContainsFunc(d.Paths, func(p *EscapePath) bool {
		return p.Cause == result.InterfaceCall && p.Blamed.Operand.Exists() && inBenchmarkLoop(p.Blamed.Operand) && inBenchmarkLoop(made)
	})
}

// inBenchmarkLoop reports whether s is written in the body of a b.Loop loop.
func inBenchmarkLoop(s source.Syntax) bool {
	return slices.ContainsFunc(s.Loops(), func(loop source.Syntax) bool {
		stmt, ok := loop.Node().(*ast.ForStmt)
		if !ok || stmt.Cond == nil {
			return false
		}
		fn := Callee(loop.Find(stmt.Cond))
		return fn != nil && fn.FullName() == "(*testing.B).Loop"
	})
}
