// Package rewrite is what the rules of unheap fix stand on. A rule looks at one
// measured site, with types, and either proposes edits or says why not. Its own
// preconditions make the edits safe; whether they gain anything is for the
// caller to measure. The rules themselves are beneath package rules.
package rewrite

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
)

// A Rule is a family of rewrites that share one idea.
type Rule struct {
	// Name is what -rules and unheap help call it.
	Name string
	// Title says in one line what the rule does.
	Title string
	// Manual is Markdown that also reads well as plain text: paragraphs, and
	// code indented by a tab. It shows the forms and says when they are declined.
	Manual string

	// Lives is set for a rule of fix -suggest, whose every change rests on an assumption.
	// It lists the measured lives that agree with that.
	Lives []result.LifeKind

	// Forms are tried in order, and the first to succeed is the proposal.
	Forms []Form
	// Leaves tells what to ask the compiler, where a change is not measured.
	Leaves Residue
	// Keeps, if not nil, tells which of the sites inside one call are still there afterwards.
	Keeps func(*result.Site) bool
}

// Suggests reports whether the rule's changes rest on an assumption.
func (r *Rule) Suggests() bool { return r.Lives != nil }

// agreesWith declines a site whose objects were not seen to live as the rule assumes.
func (r *Rule) agreesWith(life *result.Life) error {
	switch {
	case !r.Suggests():
		return nil
	case life == nil:
		return Declinef("the life of its objects was not measured")
	case life.Grows() || life.Shares.Kept > 0:
		return Declinef("some of its objects were seen to outlive their op")
	case !slices.Contains(r.Lives, life.Kind):
		return Declinef("the life of its objects is %s", life.Kind)
	}
	return nil
}

// Mortal lists the lives that end with their op, or with what it returns.
var Mortal = []result.LifeKind{result.LifeScratch, result.LifeOp, result.LifeResult}

// A Residue is what a rule's change leaves on the heap. Each is more than the one before.
type Residue int

// The residues.
const (
	// LeavesNothing: the allocation goes, and none takes its place.
	LeavesNothing Residue = iota
	// LeavesResult: a call's operands stay off the heap, but its result may not.
	LeavesResult
	// LeavesFallback: one value in a rare branch takes the place of the site's.
	LeavesFallback
	// LeavesToCallers: each caller decides, once the function is inlined.
	LeavesToCallers
	// LeavesFewer: the same memory is allocated, less often.
	LeavesFewer
	// LeavesToWorkload: what goes depends on the paths that are taken, so only a measurement tells.
	LeavesToWorkload
)

// A Form is one shape of code that a rule handles. It records its edits in c
// and returns nil, or returns ErrNoMatch, or declines.
type Form func(c *Change) error

// ErrNoMatch means that a site is not of a shape that the rule is about.
var ErrNoMatch = errors.New("no form of the rule matches")

// Declinef says why a site of the right shape must stay as it is. The reason
// is a clause that can follow "declined:", such as "buf is kept by save(buf)".
func Declinef(format string, args ...any) error { return fmt.Errorf(format, args...) }

// propose returns the edits of the first form that succeeds, or else the
// reason of the first that declines.
func (r *Rule) propose(t Target) (*Change, error) {
	reason := ErrNoMatch
	for _, try := range r.Forms {
		c := &Change{Target: t}
		err := try(c)
		if err == nil {
			err = cmp.Or(r.agreesWith(t.Site.Life), c.finish())
		}
		if err == nil {
			return c, nil
		}
		if errors.Is(reason, ErrNoMatch) {
			reason = err
		}
	}
	return nil, reason
}

// A Target is a site, found in the source.
type Target struct {
	facts.Package
	// Site's places refer to the text as it is now. One that an earlier edit
	// replaced is empty.
	Site *result.Site
	File *source.File
	At   syntax.Cursor // the allocating expression, or if that is a test's, the one to blame
	Func *source.Func  // the declared function that holds it
}

func newTarget(program *source.Program, site *result.Site) (Target, error) {
	place, _ := site.InProduct()
	file := program.File(program.LocatePlace(place))
	if file == nil {
		return Target{}, ErrNoMatch
	}
	if err := Editable(file); err != nil {
		return Target{}, err
	}
	if file.Pkg.Err != nil {
		return Target{}, Declinef("its package cannot be type-checked: %v", file.Pkg.Err)
	}
	at, ok := file.At(place)
	if !ok || file.FuncAround(at) == nil {
		return Target{}, ErrNoMatch
	}
	if ignored(file, at.Node().Pos(), at.Node().Pos()) {
		return Target{}, errIgnored
	}
	t := Target{Package: facts.Of(program, file.Pkg), Site: site, File: file, At: at, Func: file.FuncAround(at)}
	// A mark on the declaration of what grows is about the growth.
	if site.Cause == result.AppendGrowth || site.Cause == result.Map {
		if made, ok := t.Find(site.Because); ok && ignored(t.FileOf(made.Node().Pos()), made.Node().Pos(), made.Node().Pos()) {
			return Target{}, errIgnored
		}
	}
	return t, nil
}

var errIgnored = errors.New("the line is marked " + syntax.IgnoreMark)

// translatedRE matches the line directives of a parser generator that leaves no other mark.
var translatedRE = regexp.MustCompile(`(?m)^//line \S+\.(y|rl|l|peg):\d`)

// Editable says why no rule may touch a file.
func Editable(f *source.File) error {
	switch {
	case f.IsTest():
		return Declinef("it is in a test file")
	case !f.Owner.InMainModule() && f.Owner.ID != gotool.NamedByFiles:
		return Declinef("it is outside the main module")
	case slices.Contains(strings.Split(f.Name, "/"), "vendor"):
		return Declinef("the file is vendored")
	case ast.IsGenerated(f.AST), f.LineDirectives && translatedRE.Match(f.Src):
		return Declinef("the file is generated")
	case slices.Contains(f.Owner.CgoFiles, filepath.Base(f.Path)):
		return Declinef("the file uses cgo")
	}
	return nil
}

func ignored(f *source.File, start, end token.Pos) bool {
	return syntax.Ignored(f.Token, f.AST, start, end)
}

// Find returns the node at a place of the site's package, such as site.Because.
func (t Target) Find(place result.Place) (syntax.Cursor, bool) {
	file := t.Program.File(t.Program.LocatePlace(place))
	if file == nil || file.Pkg != t.Pkg {
		return syntax.Cursor{}, false
	}
	return file.At(place)
}

// Allows is FileAllows for the site's file.
func (t Target) Allows(release string) bool { return t.FileAllows(t.File, release) }

// SiteVariable returns the local variable that the site is, or is assigned to.
func (t Target) SiteVariable() *types.Var {
	if id, ok := t.At.Node().(*ast.Ident); ok {
		return t.Local(id)
	}
	if lhs, ok := syntax.AssignedTo(t.At); ok {
		return t.Local(lhs)
	}
	return nil
}

// Blamed returns the expressions of this package that the explanation blames.
// They say where to look, and never that a change is safe.
func (t Target) Blamed() []syntax.Cursor {
	var found []syntax.Cursor
	for _, way := range t.Ways() {
		if at, ok := t.Find(way.Because); ok && at != t.At && t.FileOf(at.Node().Pos()).FuncAround(at) != nil {
			found = append(found, at)
		}
	}
	return found
}

// BlamedVariables returns the site's variable, and those that the blamed expressions are about.
func (t Target) BlamedVariables() []*types.Var {
	var found []*types.Var
	add := func(v *types.Var) {
		if v != nil && !slices.Contains(found, v) {
			found = append(found, v)
		}
	}
	add(t.SiteVariable())
	for _, hint := range t.Blamed() {
		if e, ok := hint.Node().(ast.Expr); ok {
			add(t.Local(syntax.Sliced(e)))
		}
	}
	return found
}

func (t Target) Ways() []result.Way { return append([]result.Way{t.Site.Way}, t.Site.OtherWays...) }

// CallsAroundSite returns the call that the site is, and those that get its value
// or one of the other variables.
func (c *Change) CallsAroundSite(others ...*types.Var) []syntax.Cursor {
	var calls []syntax.Cursor
	if syntax.Is[*ast.CallExpr](c.At.Node()) {
		calls = append(calls, c.At)
	}
	calls = syntax.AppendCalls(calls, append(c.Blamed(), c.At)...)
	for _, v := range append(c.BlamedVariables(), others...) {
		calls = syntax.AppendCalls(calls, c.Uses(v)...)
	}
	return calls
}
