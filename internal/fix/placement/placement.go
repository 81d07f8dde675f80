// Package placement asks the compiler where a patch makes it put values. A rule
// proves that the code means the same, but any edit can change what escapes and
// what is inlined, and with that the frames and the allocations of callers that no
// workload runs.
package placement

import (
	"context"
	"fmt"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/gotool"
)

// How many bytes a whole patch may add to one function's frame, or take from it.
const (
	// maxGrowth is room for one small buffer, and for the registers saved around it.
	// A larger frame may double.
	maxGrowth = 384
	// maxSingleGrowth is for a function that is never inlined, and cannot recurse.
	maxSingleGrowth = 4 << 10
	maxShrinkage    = 1 << 10
)

// Harms compiles the patched packages, and all that import them in the main modules,
// with and without the patch. It returns what is worse with it, in order. The
// patterns are the user's, and may name what "work" leaves out.
func Harms(ctx context.Context, tool *gotool.Tool, patterns []string, patch gotool.Overlay) ([]Harm, error) {
	listed := append(slices.Clip(patterns), "work")
	if gotool.NamesFile(tool.Dir, patterns[0]) {
		// Files cannot be named together with packages.
		if listed = []string{"work"}; tool.GoMod == "" && tool.GoWork == "" {
			listed = patterns
		}
	}
	graph, err := tool.List(ctx, listed, false)
	if err != nil {
		return nil, err
	}
	isEdited := func(p *gotool.Package) bool {
		return slices.ContainsFunc(p.Files(), func(path string) bool { return patch[path] != nil })
	}
	var edited, affected []string
	for _, p := range graph.All {
		if isEdited(p) {
			edited = append(edited, p.ID)
		}
		if slices.ContainsFunc(graph.Closure(p), isEdited) {
			affected = append(affected, p.ID)
		}
	}
	if len(edited) == 0 || edited[0] == gotool.NamedByFiles {
		edited, affected = patterns, nil
	}
	// Only the tests may instantiate a generic function.
	harms, err := harmsIn(ctx, tool, edited, true, patch)
	if err == nil && len(affected) > len(edited) {
		var more []Harm
		more, err = harmsIn(ctx, tool, affected, false, patch)
		harms = append(harms, more...)
	}
	slices.SortFunc(harms, func(a, b Harm) int { return strings.Compare(a.Text, b.Text) })
	return slices.Compact(harms), err
}

func harmsIn(ctx context.Context, tool *gotool.Tool, patterns []string, tests bool, patch gotool.Overlay) ([]Harm, error) {
	base, err := Compile(ctx, tool, nil, patterns, tests)
	if err != nil {
		return nil, err
	}
	effect, err := base.With(ctx, patch)
	if err != nil {
		return nil, err
	}
	return effect.Harms, nil
}

// compile returns the listings of the user's packages, by ID.
func (b *Baseline) compile(ctx context.Context, patch gotool.Overlay) (*source.Program, map[string]listing, error) {
	tool := b.tool.WithOverlay(patch)
	build, err := tool.NewBuild(tool.UserOverlay(), false)
	if err != nil {
		return nil, nil, err
	}
	graph, log, err := build.Reusing(b.inputs).Compile(ctx, b.patterns, b.tests)
	if err != nil {
		return nil, nil, err
	}
	defer log.Close()
	listings := map[string]listing{}
	for _, p := range graph.All {
		if p.InMainModule() || p.ImportPath() == gotool.NamedByFiles {
			listings[p.ID] = readListing(log, p.ID)
		}
	}
	return source.New(tool, graph, tool.UserOverlay()), listings, nil
}

// A comparison is one package before a patch and after it.
type comparison struct {
	original, program *source.Program
	listed            *gotool.Package
	was, is           listing
}

func harmf(function, format string, args ...any) Harm {
	return Harm{Function: declared(function), Text: fmt.Sprintf(format, args...)}
}

func (c comparison) frames() (harms []Harm) {
	for function, size := range c.is.frames {
		// A function that is new, such as a loop's body, grows from nothing.
		switch growth := size - c.was.frames[function]; {
		case growth > maxSingleGrowth, growth > max(maxGrowth, c.was.frames[function]) && !c.hasSingleFrame(function):
			harms = append(harms, harmf(function, "the frame of %s then grows by %d bytes", function, growth))
		case -growth > maxShrinkage:
			harms = append(harms, harmf(function, "a large value then leaves the frame of %s, perhaps for the heap", function))
		case size > maxGrowth && exported(function) && c.is.inlinable[function] && !c.was.inlinable[function]:
			harms = append(harms, harmf(function, "the frame of %s, of %d bytes, can then be inlined into any caller's", function, size))
		}
	}
	return harms
}

// hasSingleFrame reports whether a function's frame is on a stack once at most.
func (c comparison) hasSingleFrame(function string) bool {
	pkg := c.program.Package(c.listed)
	if pkg.Err != nil || c.is.inlinable[function] {
		return false
	}
	fn := pkg.Func(function)
	return fn != nil && fn.Decl.Body != nil && !facts.Of(c.program, pkg).MayRecurse(fn)
}

// makesRE matches the expressions whose memory an inlined call can put in the caller's frame.
var makesRE = regexp.MustCompile(`^(&|new\(|make\(|\[\]|map\[)`)

func (c comparison) heap() (harms []Harm) {
	for v, count := range c.is.heap {
		// What a rule writes may allocate, and is measured. What was on a stack must stay there.
		_, existed := c.was.inlinable[v.function]
		if existed && count > c.was.heap[v] && (c.is.variables[v] && !c.was.variables[v] ||
			v.text != "append" && c.is.stays[v.text] < c.was.stays[v.text] && !c.isEdited(v.function)) {
			harms = append(harms, harmf(v.function, "%s then goes to the heap in %s", v.text, v.function))
		}
	}
	for v := range c.was.heap {
		if _, exists := c.is.inlinable[v.function]; exists && c.was.variables[v] && !c.is.variables[v] && strings.Contains(v.function, "[") {
			harms = append(harms, harmf(v.function, "%s then goes on the stack in %s, and other type arguments may make it large", v.text, plainName(v.function)))
		}
		if exported(v.function) && c.was.inlinable[v.function] != c.is.inlinable[v.function] && c.is.heap[v] > 0 && (c.is.variables[v] || makesRE.MatchString(v.text)) {
			harms = append(harms, harmf(v.function, "the inlining of %s then changes, and with it where its callers put %s", v.function, v.text))
		}
	}
	return harms
}

// isEdited reports whether the patch changes a function's text. There, a value that
// each round of a loop made may now be made once, and outlive its round.
func (c comparison) isEdited(function string) bool {
	was, is := c.original.Package(c.original.Graph.Lookup(c.listed.ID)).Func(function), c.program.Package(c.listed).Func(function)
	return was != nil && is != nil && was.File.Text(was.Decl) != is.File.Text(is.Decl)
}

// leaks is for the callers in other modules and other builds, which cannot be compiled.
func (c comparison) leaks() (harms []Harm) {
	for way, derefs := range c.is.leaks {
		// An instance of another package's generic function, such as slices.Sort, has parameters like slices.x.
		known := strings.Contains(way.text, ".")
		for old, fewest := range c.was.leaks {
			known = known || old.value == way.value && fewest <= derefs && (c.was.toHeap(old) || old == way && !c.is.toHeap(way))
		}
		if _, existed := c.was.inlinable[way.function]; existed && !known && (exported(way.function) && c.handsOut(way.function) || c.calledInOtherBuilds(way.function)) {
			harm := harmf(way.function, "what a caller passes to %s as %s may then go to the heap", way.function, way.text)
			harm.Elsewhere = true
			harms = append(harms, harm)
		}
	}
	return harms
}

var receiverRE = regexp.MustCompile(`^\(?\*?(\w+)`)

// handsOut reports whether other modules may have a value of a method's own type. If they
// can only call it through an interface, all that they pass goes to the heap anyway.
func (c comparison) handsOut(function string) bool {
	pkg, receiver := c.program.Package(c.listed), receiverRE.FindStringSubmatch(function)
	if pkg.Err != nil || receiver == nil || token.IsExported(receiver[1]) {
		return true
	}
	for id, obj := range pkg.Info.Defs {
		field, _ := obj.(*types.Var)
		if obj != nil && (id.IsExported() || field != nil && field.Embedded()) && syntax.Mentions([]byte(obj.Type().String()), receiver[1]) {
			return true
		}
	}
	return false
}

func (c comparison) calledInOtherBuilds(function string) bool {
	pkg := c.program.Package(c.listed)
	return pkg.Err != nil || facts.Of(c.program, pkg).MentionedOutsideBuild(plainName(function))
}

// exported reports whether other modules may call a function.
func exported(function string) bool { return token.IsExported(plainName(function)) }

var typeArgumentsRE = regexp.MustCompile(`\[.*\]`)

// plainName returns M for (*T[int]).M.
func plainName(function string) string {
	name := typeArgumentsRE.ReplaceAllString(function, "")
	return name[strings.LastIndex(name, ".")+1:]
}
