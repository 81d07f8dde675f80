// Package advice puts the diagnoses of package explain into words.
//
// Each cause has one file, with its lesson, its reason and its choice of a remedy. The
// choice goes by two kinds of evidence: how far the code lets a value go on any path
// (extent.go), and what became of it in the workload (life.go). A life can rule a
// remedy out, but never overrules the code.
package advice

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/explain/flow"
	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/result"
)

type diagnosis = explain.Diagnosis

// Explain puts a diagnosis into words.
func Explain(facts explain.Diagnosis) result.Explanation {
	d := &facts // a copy, in whose Explanation the words gather
	c := causeOf(d)
	addPaths(d)
	d.Reason = c.reason(d)
	markGenerated(d, adviceFor(d, c)).addTo(&d.Explanation)
	addNotes(d)
	d.Cause = c.Name
	return d.Explanation
}

// addPaths gives the steps to the heap, and the other causes that hold too.
func addPaths(d *diagnosis) {
	d.Flow, d.Also = []result.Step{}, []result.Cause{}
	also := func(cause result.Cause) {
		if cause != d.Cause && cause != result.Unknown && !slices.Contains(d.Also, cause) {
			d.Also = append(d.Also, cause)
		}
	}
	labelled := map[result.Place]bool{}
	for i, p := range d.Paths {
		way := describePath(p, d.BranchOf(p))
		if i == 0 {
			d.Flow, d.Branch = way.Flow, way.Branch
		}
		if p == blamedPath(d) {
			d.Label, labelled[d.Because] = way.Label, p.Blamed.Operand.Exists()
		} else if !labelled[p.Because] {
			way.LabelLacksCause = moves[p.Blamed.Move].names != p.Cause
			d.OtherWays, labelled[p.Because] = append(d.OtherWays, way), p.Blamed.Operand.Exists()
		}
		if d.Cause != result.Boxed {
			also(p.Cause)
		}
	}
	if d.Op != nil && d.Op.VariableSize() && (!d.Measured || d.MaxSize > explain.SmallBuffer) {
		also(result.VariableSize)
	}
	if d.Origin.At.Exists() || d.Origin.Cut.Exists() {
		d.Label = originLabel(d)
		d.Flow = []result.Step{{Place: d.Because, Text: d.Origin.Grown.Brief() + " is " + d.Label}}
	}
}

func originLabel(d *diagnosis) string {
	if d.Origin.Cut.Exists() {
		return "cut here, and loses capacity"
	}
	_, declared := d.Origin.At.Node().(*ast.Ident)
	switch size := d.Origin.Reservation(); {
	case size.Exists():
		return "made here, with room for " + size.Brief()
	case d.Origin.Pooled():
		return "taken from a pool here"
	case declared:
		return "declared here, empty"
	default:
		return "made here"
	}
}

// adviceFor leaves the advice to the cause, unless the memory stays, or the paths show a smaller change.
func adviceFor(d *diagnosis, c *Cause) (a advice) {
	// Code that the advice did not foresee must cost one site's advice, and not the report.
	defer func() {
		if fault := recover(); fault != nil {
			a = undecided("unheap failed to choose advice here, which is a bug: %v.", fault)
		}
	}()
	switch retention := adviseRetention(d); {
	case retention.exists():
		return retention
	case c == library && d.At.Exists():
		return firstOf(d, adviseLogArgument, adviseReplacedGet, c.advise)
	case c.external || c == unknown:
		return c.advise(d)
	case d.Op == nil:
		return adviseUnknown(d)
	case allPaths(d, endsInTestGlobal) && !d.Op.VariableSize() && d.Op.Kind&(operation.Objects|operation.MakeSlice) != 0:
		return cannot("it escapes only because the test code keeps it in %s. A caller that keeps it local pays nothing, "+
			"so have the benchmark use it as real callers do", target(d.Paths[0].Steps.Last()))
	}
	return cmp.Or(firstOf(d, adviseLogArgument, adviseReplacedGet, adviseBesidePool, adviseColdPaths, c.advise), noneKnown("it is still alive when the op ends"))
}

// allPaths reports whether the value escapes, and only by paths that pass a test.
func allPaths(d *diagnosis, test func(*explain.EscapePath) bool) bool {
	return every(d.Paths, test)
}

func endsInTestGlobal(p *explain.EscapePath) bool {
	return p.Steps.Last().Move == flow.StoreGlobal && p.Steps.Last().Operand.File.IsTest()
}

// adviseColdPaths is for a value that escapes only in branches that the workload never took.
func adviseColdPaths(d *diagnosis) advice {
	const copyable = operation.Variable | operation.Object | operation.MakeSlice | operation.SliceLiteral | operation.Variadic
	const repeatable = operation.Conversion | operation.Concat
	fits := d.Op.Kind&copyable != 0 && d.Cause != result.TooLarge && !d.Op.VariableSize() && !stdlib.MustNotCopy(d.Op.Allocates) && !stdlib.IsTextBuffer(d.Op.Allocates) ||
		d.Op.Kind&repeatable != 0 && d.MaxSize <= explain.SmallBuffer
	// A named result has one path, though every return is one. What outlasts an op took some path.
	v := explain.Variable(variableOf(d.At))
	if !fits || d.Op.Syntax != d.At || outlastsOp(d) || v != nil && v.Kind() == types.ResultVar ||
		!allPaths(d, func(p *explain.EscapePath) bool { return d.BranchOf(p).Cold() && !p.Steps.Has(flow.Capture) }) {
		return advice{}
	}
	first := d.BranchOf(d.Paths[0]).Place
	where := "in each of those branches"
	if allPaths(d, func(p *explain.EscapePath) bool { return d.BranchOf(p).Place == first }) {
		where = "in that branch"
	}
	here := allPaths(d, func(p *explain.EscapePath) bool {
		return p.Blamed.Operand.Exists() && p.Blamed.Operand.Function() == d.At.Function()
	})
	switch name := d.Op.Brief(); {
	case d.Op.Kind == operation.Variable && d.OnlyUsedOnPaths() && here:
		return declareLate.on("", name, where)
	case d.Op.Kind == operation.Variable && here:
		return coldCopy.on("", fmt.Sprintf("Copy it %s (%s := %[2]s), and let the copy escape.", where, name))
	case d.Op.Kind&repeatable != 0 && here:
		return coldCopy.on("", fmt.Sprintf("Repeat %s %s, in place of using this result.", name, where))
	case d.Op.Kind&repeatable != 0, !allPaths(d, func(p *explain.EscapePath) bool {
		return extentOf(p) > isLent || p.Blamed.Operand.Exists() && isFormatted(p.Blamed)
	}):
		return advice{} // a call that is lent the value may be there to change it
	}
	return coldCopy.on("", fmt.Sprintf("Copy what it points to %s, and let the copy escape.", where))
}

func note(d *diagnosis, format string, args ...any) {
	d.Notes = append(d.Notes, fmt.Sprintf(format, args...))
}

// noteSmaller mentions a change that the advice passes over, if there is one.
func noteSmaller(d *diagnosis, a advice) {
	if a.exists() {
		note(d, "A smaller change saves less. %s", sentences(a.text, a.caveat))
	}
}

// addNotes adds what else the reader should know.
func addNotes(d *diagnosis) {
	if d.Merged {
		note(d, "The compiler made it in one allocation with neighbouring variables that escape too, so the count falls only when none does.")
	}
	var names []string
	for _, op := range d.Candidates {
		names = append(names, op.Brief())
	}
	if slices.ContainsFunc(d.Candidates, func(op *operation.Op) bool { return op.Node() != d.Candidates[0].Node() }) {
		note(d, "The whole statement is marked, since it could be %s.", strings.Join(slices.Compact(names), " or "))
	}
	if d.BenchmarkLoopMayCause() {
		note(d, "b.Loop may be the cause: it keeps the variables of its body alive, which can stop the compiler from "+
			"seeing the type behind an interface. Move the body into a function, or use a b.N loop, to see whether real callers pay this.")
	}
}
