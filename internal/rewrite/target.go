package rewrite

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
)

type cursor = inspector.Cursor

// A unit is a checked package, with the questions that rules ask about code.
type unit struct {
	program *source.Program
	pkg     *source.Package
	info    *types.Info
	memo    *memo
	depth   int // of the calls that an analysis has followed to get here
}

func newUnit(program *source.Program, pkg *source.Package) unit {
	return unit{program: program, pkg: pkg, info: pkg.Info, memo: new(memo)}
}

// A target is a site, found in the source.
type target struct {
	unit
	// site's places refer to the text as it is now. One that an earlier edit
	// replaced is empty.
	site *result.Site
	file *source.File
	at   cursor       // the allocating expression
	fn   *source.Func // the declared function that holds it
}

func newTarget(program *source.Program, site *result.Site) (target, error) {
	file := program.File(program.LocatePlace(site.Place))
	if file == nil {
		return target{}, ErrNoMatch
	}
	if err := editable(file); err != nil {
		return target{}, err
	}
	if file.Pkg.Err != nil {
		return target{}, declinef("its package cannot be type-checked: %v", file.Pkg.Err)
	}
	at, ok := file.At(site.Place)
	if !ok || file.FuncAround(at) == nil {
		return target{}, ErrNoMatch
	}
	if ignored(file, at.Node().Pos(), at.Node().Pos()) {
		return target{}, errIgnored
	}
	t := target{unit: newUnit(program, file.Pkg), site: site, file: file, at: at, fn: file.FuncAround(at)}
	// A mark on the declaration of what grows is about the growth.
	if site.Cause == result.AppendGrowth || site.Cause == result.Map {
		if made, ok := t.find(site.Because); ok && ignored(t.fileOf(made.Node().Pos()), made.Node().Pos(), made.Node().Pos()) {
			return target{}, errIgnored
		}
	}
	return t, nil
}

var errIgnored = errors.New("the line is marked " + syntax.IgnoreMark)

// editable says why no rule may touch a file.
func editable(f *source.File) error {
	switch {
	case f.IsTest():
		return declinef("it is in a test file")
	case !f.Owner.InMainModule() && f.Owner.ID != gotool.NamedByFiles:
		return declinef("it is outside the main module")
	case slices.Contains(strings.Split(f.Name, "/"), "vendor"):
		return declinef("the file is vendored")
	case ast.IsGenerated(f.AST):
		return declinef("the file is generated")
	case slices.Contains(f.Owner.CgoFiles, filepath.Base(f.Path)):
		return declinef("the file uses cgo")
	}
	return nil
}

func ignored(f *source.File, start, end token.Pos) bool {
	return syntax.Ignored(f.Token, f.AST, start, end)
}

// find returns the node at a place of the site's package, such as site.Because.
func (t target) find(place result.Place) (cursor, bool) {
	file := t.program.File(t.program.LocatePlace(place))
	if file == nil || file.Pkg != t.pkg {
		return cursor{}, false
	}
	return file.At(place)
}

// allows reports whether the site's file may use what a Go release, such as
// "go1.21", added to the language or the library.
func (t target) allows(release string) bool {
	v := t.info.FileVersions[t.file.AST]
	if v == "" && t.pkg.Listed.Module != nil {
		v = "go1.16" // what a go.mod without a go line means
	}
	return v == "" || version.Compare(version.Lang(v), release) >= 0
}

// fileOf returns the file of the package that holds pos.
func (u unit) fileOf(pos token.Pos) *source.File {
	for _, f := range u.pkg.Files {
		if f.AST.FileStart <= pos && pos <= f.AST.FileEnd {
			return f
		}
	}
	return nil
}

// cursorOf returns the cursor of a node of the package.
func (u unit) cursorOf(n ast.Node) cursor {
	c, _ := u.fileOf(n.Pos()).Cursor.FindNode(n)
	return c
}

// text returns a node's source.
func (u unit) text(n ast.Node) string { return u.fileOf(n.Pos()).Text(n) }

// brief returns a node's source, shortened to fit in a sentence.
func (u unit) brief(n ast.Node) string { return u.fileOf(n.Pos()).Brief(n) }
