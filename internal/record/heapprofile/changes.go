package heapprofile

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/record/sample"
)

// A profile says on which line each function starts. Comparing that with the
// source shows which functions have moved, and between which of them lines were
// added or removed.

// A unit is a declaration of today's source, with what a profile has of it: the
// function, or closures in it.
type unit struct {
	name        string
	first, last int
	functions   []*profile.Function
	// shift is how many lines down it has moved, if anchored.
	shift    int
	anchored bool
	// changed is set if the profile's lines in it cannot be trusted.
	changed bool
}

// localName returns a function's name within its package, without type arguments.
func localName(fn *profile.Function) string {
	frame := &sample.Frame{Function: fn.Name}
	return strings.ReplaceAll(strings.TrimPrefix(frame.Name(), frame.Package()+"."), "[...]", "")
}

var (
	closureName = regexp.MustCompile(`\.(func|gowrap|deferwrap)\d|-range\d`)
	initName    = regexp.MustCompile(`^init\.\d+$`)
)

func isClosure(name string) bool { return closureName.MatchString(name) }

// isInitializer reports whether the compiler made a function of variables'
// initial values. Its lines come from many files, but a profile names only one.
func isInitializer(name string) bool { return name == "init" || strings.HasPrefix(name, "map.init.") }

// An outline is where a file's functions are.
type outline struct {
	units []*unit
	// closures holds the lines on which the compiler can start one.
	closures map[int]bool
}

// outlineOf returns nil if a binary's lines need not be those of the text.
func outlineOf(src []byte) *outline {
	fset := token.NewFileSet()
	tree, err := parser.ParseFile(fset, "", src, parser.SkipObjectResolution)
	if err != nil || source.HasLineDirective(src) {
		return nil
	}
	line := fset.File(tree.FileStart).Line
	o := &outline{closures: map[int]bool{}}
	for _, decl := range tree.Decls {
		u := &unit{name: "init", first: line(decl.Pos()), last: line(decl.End())}
		if fn, ok := decl.(*ast.FuncDecl); ok {
			u.name = (&source.Func{Decl: fn}).Name()
		}
		o.units = append(o.units, u)
	}
	for n := range ast.Preorder(tree) {
		switch n := n.(type) {
		case *ast.FuncLit, *ast.GoStmt, *ast.DeferStmt:
			o.closures[line(n.Pos())] = true
		case *ast.RangeStmt:
			o.closures[line(n.Pos())], o.closures[line(n.Range)] = true, true
		}
	}
	return o
}

// compare returns the units that hold a profile's functions of this file.
func (o *outline) compare(functions []*profile.Function) []*unit {
	var declared, closures []*profile.Function
	for _, fn := range functions {
		if isClosure(localName(fn)) {
			closures = append(closures, fn)
		} else {
			declared = append(declared, fn)
		}
	}
	var units []*unit
	add := func(u *unit, fn *profile.Function) {
		if u == nil {
			u = &unit{name: localName(fn), changed: true}
		}
		if u.functions = append(u.functions, fn); len(u.functions) == 1 {
			units = append(units, u)
		}
	}
	for _, fn := range declared {
		add(o.declaration(fn), fn)
	}
	for _, fn := range closures {
		add(o.around(fn), fn)
	}

	// If the next function has moved by another distance, lines were added or
	// removed after this one's start, and perhaps inside it.
	anchored := slices.DeleteFunc(slices.Clone(units), func(u *unit) bool { return !u.anchored })
	slices.SortFunc(anchored, func(a, b *unit) int { return cmp.Compare(a.first-a.shift, b.first-b.shift) })
	for i := 1; i < len(anchored); i++ {
		if anchored[i].shift != anchored[i-1].shift {
			anchored[i-1].changed = true
		}
	}
	return units
}

func (o *outline) declaration(fn *profile.Function) *unit {
	name, start := localName(fn), int(fn.StartLine)
	i := slices.IndexFunc(o.units, func(u *unit) bool {
		if initName.MatchString(name) { // a file may have many
			return u.name == "init" && (u.first == start || start == 0)
		}
		return u.name == name
	})
	if i < 0 {
		return nil
	}
	u := o.units[i]
	if start > 0 {
		// Two builds may have been merged into one profile.
		u.changed = u.changed || u.anchored && u.shift != u.first-start
		u.shift, u.anchored = u.first-start, true
	}
	return u
}

// around returns the unit that holds a closure, whose name lists the functions
// that it was written in and inlined into.
func (o *outline) around(fn *profile.Function) *unit {
	name, start := "."+strings.ReplaceAll(localName(fn), "-range", ".range"), int(fn.StartLine)
	var named []*unit
	for _, u := range o.units {
		if !strings.Contains(name, "."+u.name+".") {
			continue
		}
		if at := start + u.shift; start == 0 || u.first <= at && at <= u.last && o.closures[at] {
			u.anchored = u.anchored || start > 0
			return u
		}
		named = append(named, u)
	}
	if len(named) != 1 {
		return nil
	}
	named[0].changed = true
	return named[0]
}
