package explain

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/explain/flow"
	"github.com/unheap/unheap/internal/explain/operation"
)

// The methods here follow other values than the site's own, and that one further.

// PathsInFunction returns the site's paths as though its function were not inlined, so
// that they end where it returns.
func (d *Diagnosis) PathsInFunction() []*EscapePath {
	if len(d.inlined) == 0 || d.Op.Syntax != d.At {
		return d.Paths
	}
	alone := *d
	alone.inlined = nil
	return d.explainer.pathsOf(&alone)
}

// PathsOf returns the paths to the heap of what an expression's value refers to.
// ok is false if it is part of something that lies outside the function.
func (d *Diagnosis) PathsOf(value source.Syntax) (paths []*EscapePath, ok bool) {
	root := Root(value)
	v := Variable(root)
	switch {
	case v == nil && root.Node() == value.Node(), syntax.Is[*ast.CompositeLit](root.Node()):
		return d.blameAll(d.explainer.tracer.Result(value, 0)), true
	case v == nil, v.Kind() != types.LocalVar && v.Kind() != types.ResultVar:
		return nil, false
	case Variable(value) != v && source.Is[*types.Pointer](v.Type()):
		return nil, false
	}
	return d.blameAll(d.explainer.tracer.Held(root, v)), true
}

// PathsFrom returns the paths that start at one mention of a variable or field.
func (d *Diagnosis) PathsFrom(use source.Syntax) []*EscapePath {
	return d.blameAll(d.explainer.tracer.Result(use, 0))
}

func (d *Diagnosis) blameAll(traced []flow.Path) (paths []*EscapePath) {
	for _, steps := range traced {
		paths = append(paths, d.explainer.blame(d.Place, operation.Call, steps))
	}
	return paths
}

// InCaller follows a returned value into the caller on the heaviest stack. ok is
// false if that is a test, a library, or not known.
func (d *Diagnosis) InCaller(returned flow.Step) (paths []*EscapePath, call source.Syntax, ok bool) {
	s, from := d.heaviest, returned.Operand.Function()
	if s == nil || !from.Exists() {
		return nil, call, false
	}
	span := from.Place()
	i := slices.IndexFunc(s.frames, func(f *frame) bool {
		return f.Module == span.Module && f.File == span.File && span.Line <= f.Line && f.Line <= span.EndLine
	})
	for i >= 0 && i+1 < len(s.frames) && s.frames[i+1].wrapper {
		i++
	}
	if i < 0 || i+1 == len(s.frames) || !s.frames[i+1].Own || s.frames[i+1].location.IsTest() {
		return nil, call, false
	}
	found := d.explainer.callsAt(s, i+1)
	if len(found) != 1 || found[0].Kind != operation.Call {
		return nil, call, false
	}
	traced := d.explainer.tracer.Result(found[0].Syntax, resultIndex(returned))
	return d.blameAll(traced), found[0].Syntax, true
}

// resultIndex returns which of its function's results a step returns.
func resultIndex(returned flow.Step) int {
	if returned.Operand.Edge() == edge.ReturnStmt_Results {
		return returned.Operand.ParentEdgeIndex()
	}
	return 0
}

// Uses returns where an expression's value is used: at the mentions of the local
// variable that it is given to, or else where it stands.
func (d *Diagnosis) Uses(value source.Syntax) []source.Syntax {
	value = value.Outer()
	var name source.Syntax
	switch parent := value.Parent().Node().(type) {
	case *ast.AssignStmt:
		if value.Edge() == edge.AssignStmt_Rhs && (parent.Tok == token.ASSIGN || parent.Tok == token.DEFINE) {
			name = value.Up().Find(parent.Lhs[value.ParentEdgeIndex()])
		}
	case *ast.ValueSpec:
		if name = value; value.Edge() == edge.ValueSpec_Values {
			name = value.Up().Find(parent.Names[value.ParentEdgeIndex()])
		}
	}
	v := Variable(name)
	if v == nil || v.Kind() != types.LocalVar {
		return []source.Syntax{value}
	}
	return slices.DeleteFunc(d.Mentions(name), func(use source.Syntax) bool { return use.Edge() == edge.AssignStmt_Lhs })
}

// Mentions returns those of the local variable that name declares or mentions.
func (d *Diagnosis) Mentions(name source.Syntax) []source.Syntax {
	return d.explainer.tracer.Uses(name, Variable(name))
}
