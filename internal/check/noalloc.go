package check

import (
	"bytes"
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/probe"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/result"
)

// noAllocMark, in a function's doc comment, forbids steady allocations in and below it.
const noAllocMark = "//unheap:noalloc"

// findMarks watches the marked functions of the main modules' packages in a graph.
func (c *checker) findMarks(listed *gotool.Graph) {
	for _, pkg := range listed.All {
		if !pkg.InMainModule() {
			continue
		}
		for _, path := range pkg.Files() {
			src, _ := c.tool.UserOverlay().ReadFile(path) // the build says what is wrong with a file
			functions, strays := marked(pkg.Name, path, src)
			for _, line := range strays {
				c.strayMarks = append(c.strayMarks, fmt.Sprintf("%s:%d", filepath.Base(path), line))
			}
			for _, f := range functions {
				c.Watch, c.expected = append(c.Watch, f), append(c.expected, slices.Contains(listed.Named, pkg))
			}
		}
	}
}

// marked also returns the lines of the marks that belong to no function.
func marked(pkg, path string, src []byte) (found []measure.Watched, strays []int) {
	if !bytes.Contains(src, []byte(noAllocMark[2:])) {
		return nil, nil
	}
	files := token.NewFileSet()
	tree, err := parser.ParseFile(files, path, src, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, nil
	}
	file := files.File(tree.Pos())
	line := func(pos token.Pos) int { return file.PositionFor(pos, false).Line }
	unclaimed := slices.Clone(tree.Comments)
	for _, decl := range tree.Decls {
		fn, ok := decl.(*ast.FuncDecl)
		if !ok || fn.Doc == nil || fn.Body == nil || !slices.ContainsFunc(fn.Doc.List, isMark) {
			continue
		}
		unclaimed = slices.DeleteFunc(unclaimed, func(group *ast.CommentGroup) bool { return group == fn.Doc })
		found = append(found, measure.Watched{
			Function: pkg + "." + source.PlainName(fn), Name: fn.Name.Name, First: line(fn.Pos()), Last: line(fn.End()),
			Entry: probe.Probe{Path: path, Offset: file.Offset(fn.Body.Lbrace) + 1, Line: line(fn.Body.Lbrace)},
		})
	}
	for _, group := range unclaimed {
		if i := slices.IndexFunc(group.List, isMark); i >= 0 {
			strays = append(strays, line(group.List[i].Pos()))
		}
	}
	return found, strays
}

// isMark allows a space after the slashes, and a reason after the mark.
func isMark(c *ast.Comment) bool {
	words := strings.Fields(strings.TrimPrefix(c.Text, "//"))
	return len(words) > 0 && words[0] == noAllocMark[2:]
}

// holdToMarks fails the workloads that allocate under a mark, if they do so in a second measurement too.
func (c *checker) holdToMarks(ctx context.Context, j measure.Job, d *result.Diff) error {
	allocates := func(w *result.Workload) bool {
		return slices.ContainsFunc(w.Watched, func(use result.FunctionUse) bool { return len(use.Steady) > 0 })
	}
	j.Packages = slices.DeleteFunc(slices.Clone(j.Packages), func(pkg string) bool {
		return !slices.ContainsFunc(d.After.Workloads, func(w *result.Workload) bool { return w.Package == pkg && allocates(w) })
	})
	j.Lives = false
	again, err := j.Measure(ctx)
	if err != nil {
		return err
	}
	for _, change := range d.Changes {
		first, second := d.After.Workload(change.ID), again.Workload(change.ID)
		if first == nil || change.After == nil {
			continue
		}
		for i, use := range first.Watched {
			// A workload that cannot be repeated is judged by its first run.
			if len(use.Steady) > 0 && (second == nil || len(second.Watched) == 0 || len(second.Watched[i].Steady) > 0) {
				forbid(change, c.Watch[i].Function, use.Steady)
			}
		}
	}
	return nil
}

func forbid(change *result.Change, function string, sites []result.SiteRate) {
	var places []string
	for _, s := range sites {
		i := slices.IndexFunc(change.Sites, func(listed *result.SiteChange) bool { return listed.Key == s.Key })
		if i < 0 {
			site := *s.Site
			site.Stacks = nil
			i, change.Sites = len(change.Sites), append(change.Sites, &result.SiteChange{Key: s.Key, Outcome: result.Same, Steady: true, Before: s.Rate, After: s.Rate, Site: &site})
		}
		if change.Sites[i].NoAlloc = function; !slices.Contains(places, s.In(s.File)) {
			places = append(places, s.In(s.File))
		}
	}
	change.Failures = append(change.Failures, fmt.Sprintf("%s is marked %s, but allocates at %s", function, noAllocMark, result.Some(places)))
}

// sumUpMarks names the marks that hold, and warns of those in the named packages that guard nothing.
func (c *checker) sumUpMarks(d *result.Diff) {
	for _, at := range c.strayMarks {
		d.Warnings = append(d.Warnings, fmt.Sprintf("the %s at %s guards nothing; put it in the doc comment of a declared function with a body", noAllocMark, at))
	}
	var held, unjudged []string
	for i, f := range c.Watch {
		called, unknown, broken := false, false, false
		for _, w := range d.After.Workloads {
			if i < len(w.Watched) {
				use := w.Watched[i]
				called, unknown, broken = called || use.Called != nil && *use.Called, unknown || use.Called == nil, broken || len(use.Steady) > 0
			}
		}
		switch {
		case called && !broken:
			held = append(held, f.Function)
		case called || !c.expected[i] || c.Shard.Count > 1:
		case c.Narrowed || !d.Complete():
			// Only a check of all workloads can tell that none calls it.
			unjudged = append(unjudged, f.Function)
		case unknown:
			d.Warnings = append(d.Warnings, fmt.Sprintf("%s is marked %s, but it is not known whether a workload calls it; a quick benchmark of it would tell", f.Function, noAllocMark))
		default:
			d.Warnings = append(d.Warnings, fmt.Sprintf("%s is marked %s, but no workload calls it, so nothing guards that; add a benchmark that does", f.Function, noAllocMark))
		}
	}
	if len(unjudged) > 0 {
		d.Notes = append(d.Notes, noAllocMark+" is not judged for "+result.Some(unjudged)+", which no op of this run is seen to call")
	}
	if len(held) > 0 {
		d.Notes = append(d.Notes, noAllocMark+" holds for "+result.Some(held))
	}
}
