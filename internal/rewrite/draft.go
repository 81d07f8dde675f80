package rewrite

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/unheap/unheap/internal/code/edit"
	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
)

// A Draft is a program with some changes made. Each rule sees, type-checked,
// the text that the changes before it left, so changes that are safe one by one
// are safe together. A Draft is never modified: Apply returns a new one.
type Draft struct {
	base, current *source.Program
	// history holds, by path, each set of edits that led from base to current.
	history map[string][][]edit.Edit
	last    Footprint
	// The last change turned the site at replaced into a write to a builder, at
	// successor. Unless the builder is also grown in advance, it may save nothing.
	replaced, successor result.Place
}

// A Footprint says what one change touched.
type Footprint struct {
	Funcs []*source.Func
	Paths []string
	// Assumption is what the change rests on, if it is a suggestion.
	Assumption string
	// Signature is the same for the same edits to the same lines, wherever
	// other changes have moved them.
	Signature string
}

// Last returns the footprint of the change that made the draft.
func (d *Draft) Last() Footprint { return d.last }

// files returns the edited files, in order.
func (c *Change) files() []*source.File {
	return slices.SortedFunc(maps.Keys(c.Edits), func(a, b *source.File) int { return strings.Compare(a.Path, b.Path) })
}

func (c *Change) footprint() Footprint {
	fp := Footprint{Assumption: c.assumption}
	for _, f := range c.files() {
		fp.Paths = append(fp.Paths, f.Path)
		for _, e := range c.Edits[f] {
			pos := f.Token.Pos(e.Start)
			name := f.Name
			for _, fn := range f.Funcs() {
				if syntax.Within(pos, fn.Decl) {
					name, fp.Funcs = fn.FullName(), append(fp.Funcs, fn)
				}
			}
			if imports := f.AST.Imports; len(imports) == 0 || f.Line(pos) > f.Line(imports[len(imports)-1].End()) {
				line := f.Between(f.Token.LineStart(f.Line(pos)), f.Token.Pos(e.End))
				fp.Signature += fmt.Sprintf("%s %q %q\n", name, strings.Join(strings.Fields(line), " "), e.New)
			}
		}
	}
	return fp
}

// NewDraft returns a draft with no changes.
func NewDraft(program *source.Program) *Draft {
	return &Draft{base: program, current: program, history: map[string][][]edit.Edit{}}
}

// ErrReplaced means that an earlier change replaced the site's expression.
var ErrReplaced = errors.New("another change replaced the expression")

// Apply rewrites a site, whose places refer to the program that the draft
// began with. It returns the new draft and a few words on what was done. The
// error is ErrNoMatch, ErrReplaced, or the reason why the rule declines.
func (d *Draft) Apply(rule *Rule, site *result.Site) (next *Draft, summary string, err error) {
	defer func() {
		// Code that a rule did not foresee must cost one fix, not the report.
		if r := recover(); r != nil {
			next, err = nil, Declinef("the rule failed, which is a bug in unheap: %v", r)
		}
	}()
	moved := d.follow(site)
	if d.successor.File != "" && site.Place == d.replaced {
		moved.Place = d.successor
	}
	if moved.File == "" && site.File != "" {
		return nil, "", ErrReplaced
	}
	t, err := newTarget(d.current, moved)
	if err != nil {
		return nil, "", err
	}
	c, err := rule.propose(t)
	if err != nil {
		return nil, "", err
	}
	if next, err = d.commit(c); err != nil {
		return nil, "", err
	}
	// The edits of a suggestion depend on whether another has declared what they share.
	if next.last = c.footprint(); rule.Suggests() {
		next.last.Signature = fmt.Sprintln(rule.Name, site.Key, c.Func.FullName())
	}
	if c.Builder != "" {
		next.replaced, next.successor = site.Place, c.firstWrite(next.current.File(c.File.Location))
	}
	return next, c.summary, nil
}

// commit makes a change's edits, and checks each package that they could break.
func (d *Draft) commit(c *Change) (*Draft, error) {
	next, err := d.with(c.Edits)
	if err != nil {
		return nil, err
	}
	var edited []*gotool.Package
	unused := map[*source.File][]edit.Edit{}
	for _, f := range c.files() {
		if f = next.current.File(f.Location); f.Pkg.Err != nil {
			unused[f] = dropUnusedImports(f)
		}
		if !slices.Contains(edited, f.Owner) {
			edited = append(edited, f.Owner)
		}
	}
	if next, err = next.with(unused); err != nil {
		return nil, err
	}
	for _, listed := range edited {
		before, after := d.current.Package(listed), next.current.Package(listed)
		affected := []*gotool.Package{listed}
		if after.Err == nil && !slices.Equal(before.API(), after.API()) {
			affected = append(affected, next.current.Dependents(listed)...)
		}
		for _, listed := range affected {
			if err := next.current.Package(listed).Err; err != nil {
				return nil, Declinef("the result would not compile: %v", err)
			}
		}
		if err := facts.Of(d.current, before).KeepsInitOrder(facts.Of(next.current, after)); err != nil {
			return nil, err
		}
	}
	return next, nil
}

// firstWrite finds a loop's first write to the change's builder in the edited file.
func (c *Change) firstWrite(edited *source.File) result.Place {
	fn := edited.Funcs()[slices.IndexFunc(c.File.Funcs(), func(fn *source.Func) bool { return fn.Decl == c.Func.Decl })]
	for at, call := range syntax.Nodes[*ast.CallExpr](fn.Cursor) {
		if strings.HasPrefix(edited.Text(call.Fun), c.Builder+".Write") && len(syntax.LoopsAround(at)) > 0 {
			return edited.Place(call)
		}
	}
	return result.Place{}
}

func (d *Draft) with(edits map[*source.File][]edit.Edit) (*Draft, error) {
	next := &Draft{base: d.base, history: maps.Clone(d.history)}
	files := gotool.Overlay{}
	for f, list := range edits {
		var err error
		if files[f.Path], err = edit.Apply(f.Src, list); err != nil {
			return nil, err
		}
		next.history[f.Path] = append(slices.Clip(d.history[f.Path]), list)
	}
	next.current = d.current.Edited(files)
	return next, nil
}

// Files returns the changed files, formatted.
func (d *Draft) Files() (gotool.Overlay, error) {
	files := gotool.Overlay{}
	for path := range d.history {
		before, after := d.versions(path)
		text, err := edit.FormatLike(before.Src, after.Src)
		if err != nil {
			return nil, err
		}
		files[path] = text
	}
	return files, nil
}

// SuggestedFix returns what Files does as edits, with positions in the program
// that the draft began with.
func (d *Draft) SuggestedFix(message string) (analysis.SuggestedFix, error) {
	files, err := d.Files()
	original := func(path string) *source.File { return d.base.File(d.base.LocatePath(path)) }
	edits := edit.Set{}
	for path, text := range files {
		edits[path] = edit.Diff(original(path).Src, text)
	}
	return edits.SuggestedFix(message, func(path string) *token.File { return original(path).Token }), err
}

func (d *Draft) versions(path string) (before, after *source.File) {
	location := d.base.Locate(filepath.ToSlash(path))
	return d.base.File(location), d.current.File(location)
}

// follow returns the site with its places moved to where the edits put them.
func (d *Draft) follow(site *result.Site) *result.Site {
	moved := *site
	moved.Place = d.move(site.Place)
	moved.Way = d.moveWay(site.Way)
	moved.OtherWays = nil
	for _, way := range site.OtherWays {
		moved.OtherWays = append(moved.OtherWays, d.moveWay(way))
	}
	return &moved
}

func (d *Draft) moveWay(way result.Way) result.Way {
	way.Because = d.move(way.Because)
	way.Flow = slices.Clone(way.Flow)
	for i := range way.Flow {
		way.Flow[i].Place = d.move(way.Flow[i].Place)
	}
	if way.Branch != nil {
		branch := *way.Branch
		branch.Place = d.move(branch.Place)
		way.Branch = &branch
	}
	return way
}

// move returns where a place is now, or the empty place if it was replaced.
func (d *Draft) move(place result.Place) result.Place {
	location := d.base.LocatePlace(place)
	if location == nil || d.history[location.Path] == nil {
		return place
	}
	before, after := d.versions(location.Path)
	first, last := before.Pos(place.Line, place.Column), before.Pos(place.EndLine, place.EndColumn)
	if first == token.NoPos {
		return result.Place{}
	}
	start, end := before.Token.Offset(first), before.Token.Offset(max(first, last))
	for _, edits := range d.history[location.Path] {
		for _, e := range slices.Backward(edits) {
			growth := len(e.New) - (e.End - e.Start)
			switch {
			case e.End <= start:
				start, end = start+growth, end+growth
			case e.Start >= end:
			case start <= e.Start && e.End <= end && e.End-e.Start < end-start:
				end += growth
			default:
				return result.Place{}
			}
		}
	}
	return after.Span(after.Token.Pos(start), after.Token.Pos(end))
}
