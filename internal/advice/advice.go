// Package advice puts the diagnoses of package explain into words.
//
// Each cause has one file, with its lesson, its reason and its advice. unheap
// help, the page's guide and docs/causes.md all teach from those lessons.
package advice

import (
	"cmp"
	"fmt"
	"go/ast"
	"slices"
	"strings"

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
	r := remedyFor(d, c)
	d.Fix, d.Advice, d.Example = r.kind, r.text, r.example
	d.Remedy, d.Subject = result.Remedy(cmp.Or(strings.ReplaceAll(string(r.kind), " ", "-"), string(result.NoRemedy))), subject(d)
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
	if d.Origin.At.Exists() {
		d.Label = originLabel(d)
		d.Flow = []result.Step{{Place: d.Because, Text: d.Origin.Grown.Brief() + " is " + d.Label}}
	}
}

func originLabel(d *diagnosis) string {
	_, declared := d.Origin.At.Node().(*ast.Ident)
	switch size := d.Origin.Reservation(); {
	case size.Exists():
		return "made here, with room for " + size.Brief()
	case declared:
		return "declared here, empty"
	default:
		return "made here"
	}
}

// A remedy is one piece of advice. The zero remedy is none.
type remedy struct {
	kind          result.FixKind
	text, example string
}

func suggest(kind result.FixKind, format string, args ...any) remedy {
	return remedy{kind: kind, text: fmt.Sprintf(format, args...)}
}

func (r remedy) with(example string) remedy { return remedy{r.kind, r.text, example} }

func (r remedy) exists() bool { return r != remedy{} }

// remedyFor leaves the advice to the cause, unless the paths show a smaller change.
func remedyFor(d *diagnosis, c *Cause) remedy {
	switch {
	case c.external || c == unknown:
		return c.advise(d)
	case d.Op == nil:
		return adviseUnknown(d)
	case allPaths(d, func(p *explain.EscapePath) bool { return d.BranchOf(p).Cold() }) && d.Cause != result.TooLarge && d.Cause != result.Map:
		return adviseColdCopy(d)
	case allPaths(d, endsInTestGlobal) && !d.Op.VariableSize() && d.Op.Kind&(operation.Objects|operation.MakeSlice) != 0:
		return suggest("", "It escapes only because the test code keeps it in %s. A caller that keeps it local pays nothing, "+
			"so have the benchmark use it as real callers do.", target(d.Paths[0].Steps.Last()))
	}
	r := c.advise(d)
	if blamedPath(d) != nil && slices.Contains(d.Also, result.VariableSize) {
		note(d, "Its size is not a constant either, so above %d bytes it would allocate even if it did not escape.", explain.SmallBuffer)
	}
	return r
}

// allPaths reports whether the value escapes, and only by paths that pass a test.
func allPaths(d *diagnosis, test func(*explain.EscapePath) bool) bool {
	return len(d.Paths) > 0 && !slices.ContainsFunc(d.Paths, func(p *explain.EscapePath) bool { return !test(p) })
}

func endsInTestGlobal(p *explain.EscapePath) bool {
	return p.Steps.Last().Move == flow.StoreGlobal && p.Steps.Last().Operand.File.IsTest()
}

func adviseColdCopy(d *diagnosis) remedy {
	where := "in that branch"
	if slices.ContainsFunc(d.Paths, func(p *explain.EscapePath) bool { return d.BranchOf(p).Place != d.BranchOf(d.Paths[0]).Place }) {
		where = "in each of those branches"
	}
	switch name := d.Op.Brief(); d.Op.Kind {
	case operation.Variable:
		if d.OnlyUsedOnPaths() {
			return suggest(result.FastPath, "Nothing else uses %s, so declare it %s. Then only that path allocates.", name, where)
		}
		return suggest(result.ColdCopy, "Copy it %s (%s := %[2]s) and let the copy escape. Then only that path allocates.", where, name)
	case operation.Conversion, operation.Concat:
		return suggest(result.ColdCopy, "Repeat %s %s, in place of using this result. Then the common path can keep it on the stack.", name, where)
	default:
		return suggest(result.ColdCopy, "Make a copy %s and let the copy escape. Then only that path allocates.", where)
	}
}

func note(d *diagnosis, format string, args ...any) {
	d.Notes = append(d.Notes, fmt.Sprintf(format, args...))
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

// subject names what the advice changes.
func subject(d *diagnosis) string {
	switch {
	case d.Origin.Grown.Exists():
		return d.Origin.Grown.Brief() + " in " + result.ShortName(d.Function)
	case d.Cause == result.Library:
		return calleeName(d)
	}
	return d.Type
}
