// Package probe finds out which statements run, by putting a marker before each.
// That stands in for go test -cover, which cannot see through an overlay.
package probe

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/unheap/unheap/internal/code/edit"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/sample"
)

// A Probe is a statement that may run.
type Probe struct {
	Path string
	// Offset is where the statement starts in the file.
	Offset, Line int
}

// At returns the probe of a statement of a file.
func At(path string, file *token.File, stmt ast.Node) Probe {
	return Probe{path, file.Offset(stmt.Pos()), file.PositionFor(stmt.Pos(), false).Line}
}

// Ran says, of the probes that were tried, whether the statement ran.
type Ran map[Probe]bool

// A Set is the probes of one build. It has two kinds of marker: those that the
// recorder sees, within a workload's measured ops, and those that need no recorder.
type Set []Probe

func (s Set) mark(code gotool.Overlay, marker func(i int) string) (gotool.Overlay, error) {
	edits, marked := edit.Set{}, gotool.Overlay{}
	for i, p := range s {
		edits[p.Path] = append(edits[p.Path], edit.Insert(p.Offset, marker(i)+"; "))
	}
	for path, inFile := range edits {
		src, err := code.ReadFile(path)
		if err == nil {
			marked[path], err = edit.Apply(src, inFile)
		}
		if err != nil {
			return nil, err
		}
	}
	return marked, nil
}

// MarkByAllocating returns the probed files, with markers that always allocate,
// and a function that finds those in a recording. pathOf gives the path of a
// frame's file. The markers change what is inlined, so the counts are of no use.
func (s Set) MarkByAllocating(code gotool.Overlay, pathOf func(file string) string) (gotool.Overlay, func(*sample.Window) Ran, error) {
	// Markers are told apart by line, so two on one would say nothing.
	onLine := map[Probe]int{}
	for _, p := range s {
		onLine[Probe{Path: p.Path, Line: p.Line}]++
	}
	s = slices.DeleteFunc(slices.Clone(s), func(p Probe) bool { return onLine[Probe{Path: p.Path, Line: p.Line}] > 1 })
	marked, err := s.mark(code, func(int) string { return "_ = make(chan struct{})" })
	return marked, func(window *sample.Window) Ran {
		seen, ran := Ran{}, Ran{}
		for _, stack := range window.Stacks {
			i := slices.IndexFunc(stack.Frames, func(f *sample.Frame) bool { return f.Function == "runtime.makechan" })
			if i >= 0 && i+1 < len(stack.Frames) {
				seen[Probe{Path: pathOf(stack.Frames[i+1].File), Line: stack.Frames[i+1].Line}] = true
			}
		}
		for _, p := range s {
			ran[p] = seen[Probe{Path: p.Path, Line: p.Line}]
		}
		return ran
	}, err
}

// fileMarker is added to each probed package. It must suit any go line.
const fileMarker = `package %s

import (
	unheapos "os"
	unheapatomic "sync/atomic"
)

var unheapSeen [%d]uint32

func unheapReached(probe int, file string) {
	if unheapatomic.SwapUint32(&unheapSeen[probe], 1) == 0 {
		if f, err := unheapos.Create(file); err == nil {
			f.Close()
		}
	}
}
`

// MarkByFiles returns the probed files, with markers that each create a file in
// the empty folder dir, and a function that looks for those.
func (s Set) MarkByFiles(code gotool.Overlay, dir string) (gotool.Overlay, func() Ran, error) {
	fileOf := func(i int) string { return filepath.Join(dir, strconv.Itoa(i)) }
	marked, err := s.mark(code, func(i int) string { return fmt.Sprintf("unheapReached(%d, %q)", i, fileOf(i)) })
	helpers := gotool.Overlay{}
	for path, src := range marked {
		tree, err := parser.ParseFile(token.NewFileSet(), path, src, parser.PackageClauseOnly)
		if err != nil {
			return nil, nil, err
		}
		helpers[filepath.Join(filepath.Dir(path), "unheap_reach.go")] = fmt.Appendf(nil, fileMarker, tree.Name.Name, len(s))
	}
	return marked.With(helpers), func() Ran {
		ran := Ran{}
		for i, p := range s {
			_, err := os.Stat(fileOf(i))
			ran[p] = err == nil
		}
		return ran
	}, err
}
