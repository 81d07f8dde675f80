package explain

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/result"
)

// A telling is a diagnosis being put into words, with one workload's figures.
type telling struct {
	*Explainer
	*diagnosis
	// counts holds the measured sizes. They are 0 when nothing was run.
	counts *result.Site
	// heaviest is the stack that allocated most, or nil.
	heaviest *stack
	// ran says, of the probes that were tried, whether the statement ran.
	ran  map[Probe]bool
	told result.Explanation
}

func (t *telling) explanation() result.Explanation {
	d, counts, ran, x := t.diagnosis, t.counts, t.ran, &t.told
	x.Cause, x.Because, x.Flow, x.Also = d.site.Cause, d.site.Because, []result.Step{}, []result.Cause{}
	others := d.paths
	switch {
	case x.Cause == result.Runtime || x.Cause == result.PoolMiss:
		others = nil
	case len(others) > 0 && (x.Cause == others[0].cause || x.Cause == result.Boxed):
		x.Way, others = tell(others[0], ran), others[1:]
		x.Cause, x.Because = d.site.Cause, d.site.Because
	case len(others) > 0:
		x.Flow, x.Branch = tell(others[0], ran).Flow, others[0].branch(ran)
	}
	for _, w := range others {
		known := func(told result.Way) bool { return told.Because == w.because && told.Label != "" }
		if !known(x.Way) && !slices.ContainsFunc(x.OtherWays, known) {
			x.OtherWays = append(x.OtherWays, tell(w, ran))
		}
		if x.Cause != result.Boxed {
			t.also(w.cause)
		}
	}
	if d.op != nil && d.op.VariableSize() && (d.stack == nil || counts.MaxSize > smallBuffer) && x.Cause != result.PoolMiss {
		t.also(result.VariableSize)
	}
	if d.origin.at.Exists() && x.Cause != result.PoolMiss {
		x.Label = t.originLabel()
		x.Flow = []result.Step{{Place: x.Because, Text: d.origin.grown.Brief() + " is " + x.Label}}
	}
	x.Reason = t.reason()
	t.advise()
	t.annotate()
	return *x
}

func (t *telling) also(cause result.Cause) {
	if cause != t.told.Cause && cause != result.Unknown && !slices.Contains(t.told.Also, cause) {
		t.told.Also = append(t.told.Also, cause)
	}
}

func (t *telling) originLabel() string {
	_, declared := t.origin.at.Node().(*ast.Ident)
	switch size := t.origin.reservation(); {
	case size.Exists():
		return "made here, with room for " + size.Brief()
	case declared:
		return "declared here, empty"
	default:
		return "made here"
	}
}

// reason says in a sentence or two why the site allocates. For an escape,
// told.Reason holds the words for its path already.
func (t *telling) reason() string {
	switch x := &t.told; x.Cause {
	case result.Runtime:
		return t.runtimeReason()
	case result.PoolMiss:
		return t.poolReason()
	case result.Library:
		return t.libraryReason()
	case result.AppendGrowth:
		return t.growthReason()
	case result.Map:
		return t.mapReason()
	case result.StringConcat:
		return "Strings cannot change, so joining them copies the parts into a new one." + t.whyNotOnStack()
	case result.StringConversion:
		return "The conversion copies the bytes, since a string must not change and a slice may." + t.whyNotOnStack()
	case result.Boxed:
		return strings.TrimSpace(fmt.Sprintf("An interface holds a pointer, so %s is copied to the heap to go into one. %s", t.boxedValue(), x.Reason))
	case result.TooLarge:
		return fmt.Sprintf("At %s, it is over the compiler's limit for the stack, which is %s here.",
			result.Size(max(t.op.Size(), t.counts.MaxSize)), result.Size(stackLimit(t.op)))
	case result.VariableSize:
		return fmt.Sprintf("It does not escape, but its size is not a constant. The compiler keeps only %d bytes on the stack for such a slice%s.",
			smallBuffer, t.needed(", and it needed "))
	default:
		return t.escapeReason()
	}
}

func (t *telling) escapeReason() string {
	x := &t.told
	switch {
	case t.kind() == operation.MakeChannel, t.op == nil && x.Cause == result.Channel:
		return "A channel is always made on the heap, since goroutines share it."
	case t.kind() == operation.Go, t.op == nil && x.Cause == result.Goroutine:
		return "A go statement puts its function and arguments on the heap for the new goroutine, and the runtime makes a goroutine when it has none to reuse."
	case t.kind() == operation.Defer:
		return "A defer in a loop can run any number of times, so each deferred call is kept on the heap."
	case t.kind()&closures != 0:
		return strings.TrimSpace(t.closureLead() + " " + x.Reason)
	case x.Reason != "":
		return x.Reason
	case len(t.candidates) > 0:
		return "Several expressions here can allocate, for different reasons, and the measurement does not say which did."
	case t.op == nil:
		return "unheap found no expression on this line that fits the allocation."
	}
	return "The compiler put it on the heap, but unheap could not find the step that forces that."
}

func (t *telling) kind() operation.Kind {
	if t.op == nil {
		return 0
	}
	return t.op.Kind
}

func (t *telling) closureLead() string {
	switch {
	case t.op.Kind == operation.Instance:
		return fmt.Sprintf("In generic code, the func value %s is a closure that holds the type arguments.", t.op.Brief())
	case t.op.IsResult:
		return "The body of a range over a function is a closure, which returns from its function through this hidden variable."
	case t.op.Kind == operation.LoopState:
		return "The body of a range over a function is a closure, which keeps the loop's state in this hidden variable."
	}
	switch n := t.op.Node().(type) {
	case *ast.SelectorExpr:
		return fmt.Sprintf("The method value %s is a closure that holds %s.", t.op.Brief(), t.op.File.Brief(n.X))
	case *ast.RangeStmt:
		return "The body of a range over a function is a closure."
	}
	if names := captures(t.op.Syntax); len(names) > 0 {
		return "The closure holds " + listed(names) + "."
	}
	return ""
}

func (t *telling) boxedValue() string {
	if t.op == nil {
		return "the value"
	}
	return t.op.Brief()
}

// whyNotOnStack explains a string or slice that has a small stack buffer.
func (t *telling) whyNotOnStack() string {
	switch {
	case len(t.paths) > 0:
		if w := t.paths[0]; w.inLibrary() {
			return " The result escapes: " + wayReason(w)
		}
		return " The result escapes, so it goes on the heap."
	case t.op != nil && (t.stack == nil || t.counts.MaxSize > smallBuffer):
		return fmt.Sprintf(" The result does not escape, but only %d bytes fit on the stack%s.", smallBuffer, t.needed(", and it needed "))
	}
	return ""
}

// needed gives the measured sizes after lead, or nothing.
func (t *telling) needed(lead string) string {
	switch s := t.counts; {
	case s.MaxSize == 0:
		return ""
	case s.MinSize == s.MaxSize:
		return lead + result.Size(s.MaxSize)
	default:
		return lead + result.Size(s.MinSize) + " to " + result.Size(s.MaxSize)
	}
}

func (t *telling) growthReason() string {
	name := "The slice"
	if t.origin.grown.Exists() {
		name = t.origin.grown.Brief()
	}
	switch {
	case t.stack == nil:
		return "When " + name + " is full, append copies it to a new, larger array."
	case t.stack.entry == moveSlice:
		return fmt.Sprintf("append built %s in a small buffer on the stack, and it was copied to the heap where it escapes, on line %d.", name, t.stack.frames[0].Line)
	case t.counts.ElemSize > 0 && t.counts.MaxSize > 0:
		return fmt.Sprintf("%s had no room left, so append moved it to a new array, for %s.", name, t.elements())
	}
	return name + " had no room left, so append moved it to a new array."
}

// elements gives the capacities that a slice was allocated with.
func (t *telling) elements() string {
	least, most := t.counts.MinSize/t.counts.ElemSize, t.counts.MaxSize/t.counts.ElemSize
	unit := "elements"
	if t.counts.Type == "[]byte" {
		unit = "bytes"
	}
	switch {
	case most == 1:
		return "one " + strings.TrimSuffix(unit, "s")
	case least == most:
		return fmt.Sprint(most, " ", unit)
	}
	return fmt.Sprint(least, " to ", most, " ", unit)
}

func (t *telling) mapReason() string {
	switch {
	case t.kind() == operation.MapInsert:
		return t.origin.grown.Brief() + " had no room for another entry, so it grew."
	case len(t.paths) > 0:
		return "The map escapes, so it is made on the heap, with the table for its entries."
	case t.op != nil:
		return "The map does not escape, but only a table of up to 8 entries can lie on the stack."
	}
	return "A map was made or grew."
}

func (t *telling) libraryReason() string {
	via := t.site.Via
	if len(via) == 0 {
		return "This library function makes its result on the heap, whatever the caller does with it."
	}
	inner := via[len(via)-1]
	if len(via) > 1 && t.stack.entry == runtimeAPI {
		inner, via = via[len(via)-2], via[:len(via)-1]
	}
	deed := "allocates"
	if t.stack != nil {
		deed = t.stack.entry.deed()
	}
	where := fmt.Sprintf("(%s)", cite(inner.Place()))
	if len(via) > 1 {
		where = fmt.Sprintf("in %s %s", result.ShortName(inner.Function), where)
	}
	switch {
	case t.site.File == "" && t.duringInit():
		return fmt.Sprintf("%s %s (%s) while packages are initialised, before main.", result.ShortName(inner.Function), deed, cite(inner.Place()))
	case t.site.File == "":
		return fmt.Sprintf("%s %s (%s), with none of your code on the stack, which starts in %s.",
			result.ShortName(inner.Function), deed, cite(inner.Place()), result.ShortName(via[0].Function))
	case strings.HasPrefix(t.calleeName(), "C.Go"):
		return t.calleeName() + " copies C's memory to Go's heap, whatever the caller does with the result."
	case t.origin.grown.Exists():
		return fmt.Sprintf("%s had no room left, so %s moved it to a new array%s.", t.origin.grown.Brief(), t.calleeName(), t.needed(" of "))
	}
	return fmt.Sprintf("%s %s %s, whatever the caller does with the result.", t.calleeName(), deed, where)
}

func (t *telling) duringInit() bool {
	return slices.ContainsFunc(t.site.Via, func(f result.Frame) bool { return strings.HasPrefix(f.Function, "runtime.doInit") })
}

// calleeName names the library function that the user's code called.
func (t *telling) calleeName() string {
	if len(t.site.Via) > 0 {
		return result.ShortName(t.site.Via[0].Function)
	}
	return "the callee"
}

func (t *telling) poolReason() string {
	if t.stack.poolUpkeep() {
		return "A sync.Pool rebuilds its own tables when it is first used after a garbage collection."
	}
	t.told.Label = "found the pool empty"
	if t.told.Because == t.site.Place {
		t.told.Label = ""
		return "A sync.Pool that " + t.calleeName() + " uses was empty, so its New function ran."
	}
	return "The sync.Pool was empty, so its New function ran. That happens at first use, after collections, and whenever a value is not put back."
}

// runtimePurposes says what the runtime's own allocations are for, by a word
// in the name of a function on the stack.
var runtimePurposes = []struct{ word, purpose string }{
	{"acquireSudog", "a record for a goroutine that has to wait, and reuses it later"},
	{"gcStart", "workers for the garbage collector"},
	{"gcBgMark", "workers for the garbage collector"},
	{"allocm", "a new thread"},
	{"newm", "a new thread"},
	{"newdefer", "a record for a deferred call, and reuses it later"},
	{"Cache", "a cache for a type assertion or type switch, which it fills at random moments"},
	{"addHeap", "room for more timers"},
	{"anic", "the value of a panic"},
}

func (t *telling) runtimeReason() string {
	for _, known := range runtimePurposes {
		if slices.ContainsFunc(t.stack.runtime, func(f *frame) bool { return strings.Contains(f.Function, known.word) }) {
			return "The Go runtime made " + known.purpose + "."
		}
	}
	if via := t.site.Via; len(via) > 0 {
		return "The Go runtime allocated this for itself, in " + via[len(via)-1].Function + "."
	}
	return "The Go runtime allocated this for itself."
}

// annotate adds what else the reader should know.
func (t *telling) annotate() {
	if t.stack != nil && t.stack.merged() && t.stack.user == 0 {
		t.told.Notes = append(t.told.Notes, "The compiler made it in one allocation with neighbouring variables that escape too, so the count falls only when none does.")
	}
	x := &t.told
	var names []string
	for _, op := range t.candidates {
		names = append(names, op.Brief())
	}
	if slices.ContainsFunc(t.candidates, func(op *operation.Op) bool { return op.Node() != t.candidates[0].Node() }) {
		x.Notes = append(x.Notes, "The whole statement is marked, since it could be "+strings.Join(slices.Compact(names), " or ")+".")
	}
	if slices.ContainsFunc(t.paths, func(w *escapePath) bool {
		return w.cause == result.InterfaceCall && w.blamed.Operand.Exists() && inBenchmarkLoop(w.blamed.Operand) && t.madeInBenchmarkLoop()
	}) {
		x.Notes = append(x.Notes, "b.Loop may be the cause: it keeps the variables of its body alive, which can stop the compiler from "+
			"seeing the type behind an interface. Move the body into a function, or use a b.N loop, to see whether real callers pay this.")
	}
}

func (t *telling) madeInBenchmarkLoop() bool {
	if n := len(t.inlined); n > 0 {
		return inBenchmarkLoop(t.inlined[n-1].Call)
	}
	return inBenchmarkLoop(t.at)
}

// inBenchmarkLoop reports whether s is written in the body of a b.Loop loop.
func inBenchmarkLoop(s source.Syntax) bool {
	return slices.ContainsFunc(s.Loops(), func(loop source.Syntax) bool {
		stmt, ok := loop.Node().(*ast.ForStmt)
		if !ok || stmt.Cond == nil {
			return false
		}
		fn := calleeOf(loop.Find(stmt.Cond))
		return fn != nil && fn.FullName() == "(*testing.B).Loop"
	})
}

// cite names a place in a sentence.
func cite(p result.Place) string {
	file := p.File
	if p.Module != "" && p.Module != "std" {
		file = p.Module + "/" + file
	}
	return fmt.Sprintf("%s:%d", file, p.Line)
}

func listed(names []string) string {
	const most = 4
	switch n := len(names); {
	case n > most:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), n-most+1)
	case n > 1:
		return strings.Join(names[:n-1], ", ") + " and " + names[n-1]
	}
	return strings.Join(names, "")
}
