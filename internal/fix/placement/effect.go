package placement

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
)

// A Baseline is some packages, compiled as they are.
type Baseline struct {
	tool     *gotool.Tool
	inputs   *gotool.Inputs
	patterns []string
	tests    bool
	program  *source.Program
	listings map[string]listing
}

// Compile compiles the packages, and with tests their tests too. inputs may be nil.
func Compile(ctx context.Context, tool *gotool.Tool, inputs *gotool.Inputs, patterns []string, tests bool) (b *Baseline, err error) {
	// For each package only the last flag that matches counts.
	flags := []string{"-gcflags=-m=2 -S"}
	for _, value := range tool.Flags.Values("gcflags") {
		flags = append(flags, "-gcflags="+strings.TrimSpace(value+" -m=2 -S"))
	}
	b = &Baseline{tool: tool.WithFlags(flags...), inputs: inputs, patterns: patterns, tests: tests}
	b.program, b.listings, err = b.compile(ctx, nil)
	return b, err
}

// An Effect is what a patch does, according to the compiler.
type Effect struct {
	Harms         []Harm
	before, after map[string]listing
}

// A Harm is one thing that is worse with a patch.
type Harm struct {
	// Function is where, as Declared gives it. It is empty for the whole package.
	Function string
	Text     string
	// Elsewhere is set if it would only show in callers that could not be compiled.
	Elsewhere bool
}

// With compiles the packages with a patch.
func (b *Baseline) With(ctx context.Context, patch gotool.Overlay) (*Effect, error) {
	program, after, err := b.compile(ctx, patch)
	if err != nil {
		return nil, err
	}
	e, seen := &Effect{before: b.listings, after: after}, false
	for id, was := range b.listings {
		listed := program.Graph.Lookup(id)
		if listed == nil || program.Graph.Err(listed) != nil && len(was.frames) > 0 {
			return &Effect{Harms: []Harm{{Text: id + " then does not compile"}}}, nil
		}
		c := comparison{original: b.program, program: program, listed: listed, was: was, is: after[id]}
		e.Harms = slices.Concat(e.Harms, c.frames(), c.heap(), c.leaks())
		seen = seen || len(was.frames) > 0 && len(was.heap)+len(was.stays)+len(was.inlinable) > 0
	}
	if !seen {
		e.Harms = []Harm{{Text: "the compiler does not show what it does to frames and escapes"}}
	}
	return e, nil
}

// changes returns how many more times each value goes to the heap with the patch.
// An append is left out, since the compiler says that it escapes even if it has room.
func (e *Effect) changes() map[value]int {
	changes := map[value]int{}
	for id, was := range e.before {
		count := map[value]int{}
		for _, a := range was.escapes {
			count[a.value]--
		}
		for _, a := range e.after[id].escapes {
			count[a.value]++
		}
		// A package that is compiled again for its tests says the same again.
		for v, n := range count {
			if v.text != "append" {
				changes[v] = cmp.Or(changes[v], n)
			}
		}
	}
	return changes
}

// Heap returns how many values come to the heap in some functions, as Declared
// names them, and how many leave it.
func (e *Effect) Heap(functions []string) (come, leave int) {
	for v, n := range e.changes() {
		if slices.Contains(functions, declared(v.function)) {
			come, leave = come+max(n, 0), leave+max(-n, 0)
		}
	}
	return come, leave
}

// Escapes reports whether the compiler sends a site's expression to the heap
// without the patch, and whether it still does with it.
func (e *Effect) Escapes(site *result.Site) (before, after bool) {
	changes := e.changes()
	for _, l := range e.before {
		for _, a := range l.escapes {
			if a.text != "append" && a.file == path.Base(site.File) && declared(a.function) == Declared(site.Function) && within(a.line, a.column, site.Place) {
				if before = true; changes[a.value] < 0 {
					return true, false
				}
			}
		}
	}
	return before, before
}

func within(line, column int, p result.Place) bool {
	return cmp.Or(line-p.Line, column-p.Column) >= 0 && cmp.Or(line-p.EndLine, column-p.EndColumn) < 0
}

// Declared returns the declaration that holds a function, which is named with its
// package, in the form that an Effect goes by.
func Declared(function string) string {
	_, name, _ := strings.Cut(result.ShortName(function), ".")
	return declared(name)
}

var closureRE = regexp.MustCompile(`(\.(func|gowrap|deferwrap)|-range)\d.*`)

func declared(function string) string {
	return closureRE.ReplaceAllString(typeArgumentsRE.ReplaceAllString(function, ""), "")
}
