package advice

import (
	"go/types"
	"slices"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/explain/flow"
)

// An extent is how far the code lets a value go, on any path, whether or not the
// workload took it.
type extent int

const (
	isLocal    extent = iota
	isBorrowed        // by calls that are documented not to keep it
	isLent            // to calls that nothing is known of
	isReturned
	isKept // stored, sent, captured, or lost track of
)

func extentOf(p *explain.EscapePath) extent {
	last := p.Steps.Last()
	switch {
	case p.Steps.Has(flow.Go, flow.Send):
		return isKept
	case p.Blamed.Operand.Exists() && (p.InLibrary() || last.Move == flow.CallInterface) && stdlib.Borrows(p.Blamed.Callee):
		if p.Blamed.Callee.FullName() == "fmt.Errorf" && isError(p.Blamed.Operand.Type()) {
			return isKept // by %w
		}
		return isBorrowed
	case last.Move == flow.Return:
		return isReturned
	case p.Steps.Has(flow.Capture, flow.Bind):
		return isKept
	case slices.Contains([]flow.Move{flow.CallInterface, flow.CallFunc, flow.CallOpaque, flow.CallC, flow.CallGeneric}, last.Move):
		return isLent
	}
	return isKept
}

func isError(t types.Type) bool {
	return t != nil && types.Implements(t, syntax.ErrorType.Underlying().(*types.Interface))
}

// withResults adds the paths of what calls return that are given a slice, and return one. The
// compiler does not follow an argument to the result once it has escaped.
func withResults(d *diagnosis, paths []*explain.EscapePath) []*explain.EscapePath {
	all := slices.Clone(paths)
	for _, p := range paths {
		if extentOf(p) > isLent || !p.Blamed.Operand.Exists() || !source.Is[*types.Slice](p.Blamed.Operand.Type()) {
			continue
		}
		if call := receivingCall(p.Blamed.Operand); call.Exists() && source.Is[*types.Slice](firstResult(call)) {
			more, _ := d.PathsOf(call)
			all = append(all, more...)
		}
	}
	return all
}

func firstResult(call source.Syntax) types.Type {
	if tuple, ok := call.Type().(*types.Tuple); ok && tuple.Len() > 0 {
		return tuple.At(0).Type()
	}
	return call.Type()
}

// An outcome is where a value ends up: the furthest of its paths, followed
// through the callers that it is returned to.
type outcome struct {
	extent
	// path is nil if the value stays local, or if it is not known where it goes.
	path *explain.EscapePath
	// only is set if there is no other path in that function.
	only bool
	// returns holds the steps by which it is returned, as it is, on the way.
	returns []flow.Step
	// call is the last call that it was followed out of, and exposed is set if
	// it could not be followed out of the last of returns.
	call    source.Syntax
	exposed bool
}

func outcomeOf(d *diagnosis, paths []*explain.EscapePath) (o outcome) {
	const farthest = 8
	for {
		o.extent, o.path, o.only = isLocal, nil, len(paths) == 1
		for _, p := range withResults(d, paths) {
			if e := extentOf(p); e > o.extent || e == o.extent && wrapped(o.path) && !wrapped(p) {
				o.extent, o.path = e, p
			}
		}
		if o.extent != isReturned {
			return o
		}
		if wrapped(o.path) || len(o.returns) >= farthest {
			o.extent = isKept
			return o
		}
		o.returns = append(o.returns, o.path.Steps.Last())
		var followed bool
		if paths, o.call, followed = d.InCaller(o.path.Steps.Last()); !followed {
			o.exposed = true
			return o
		}
	}
}

// outcomeOfValue is outcomeOf for what any expression refers to.
func outcomeOfValue(d *diagnosis, value source.Syntax) outcome {
	if paths, ok := d.PathsOf(value); ok {
		return outcomeOf(d, paths)
	}
	return outcome{extent: isKept}
}

// wrapped reports whether the path ends with something else that refers to the value.
func wrapped(p *explain.EscapePath) bool {
	return p.Steps.Last().Indirect || p.Steps.Has(flow.Wrap, flow.Capture, flow.Bind)
}

// temporary reports whether the value is never returned, and no code is seen to keep it.
func (o outcome) temporary() bool { return o.extent <= isLent && len(o.returns) == 0 }

// handedBack reports whether the value is returned, and then not seen to be kept.
func (o outcome) handedBack() bool { return o.extent < isKept && len(o.returns) > 0 }

// returnedAs reports whether each function that returns the value has a result that passes a test.
func (o outcome) returnedAs(test func(types.Type) bool) bool {
	return !slices.ContainsFunc(o.returns, func(step flow.Step) bool {
		sig := step.Operand.Function().Signature()
		return step.Target == "" || sig == nil ||
			!slices.ContainsFunc(slices.Collect(sig.Results().Variables()), func(v *types.Var) bool { return test(v.Type()) })
	})
}

// returners names the functions that return the value.
func (o outcome) returners() string {
	var names []string
	for _, step := range o.returns {
		names = append(names, target(step))
	}
	return andList(slices.Compact(names))
}

// String completes "it".
func (o outcome) String() string {
	switch {
	case o.handedBack():
		return "is returned by " + o.returners()
	case o.extent == isLocal:
		return "is used only in its function"
	case o.path == nil || !o.path.Blamed.Operand.Exists():
		return "is not this function's alone"
	}
	step := o.path.Blamed
	if step.Move == flow.Return && wrapped(o.path) {
		return "is part of what " + target(step) + " returns"
	}
	// The compiler tells no field from another, so what happens to a struct later on may be beside the point.
	if i := slices.IndexFunc(o.path.Steps, func(s flow.Step) bool { return s.Move == flow.Wrap }); i >= 0 && o.extent == isKept && o.path.Steps[i].Own {
		step = o.path.Steps[i]
		return "is " + participle(step) + " (" + citeOwn(step.Operand.Place()) + "), which escapes"
	}
	return "is " + participle(step) + " (" + citeOwn(o.path.Because) + ")"
}
