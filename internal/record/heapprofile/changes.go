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

// A declaration is in today's source, with what a profile has of it: the
// function, or closures in it.
type declaration struct {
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
	decls []*declaration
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
		d := &declaration{name: "init", first: line(decl.Pos()), last: line(decl.End())}
		if fn, ok := decl.(*ast.FuncDecl); ok {
			d.name = (&source.Func{Decl: fn}).Name()
		}
		o.decls = append(o.decls, d)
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

// compare returns the declarations that hold a profile's functions of this file.
func (o *outline) compare(functions []*profile.Function) []*declaration {
	var declared, closures []*profile.Function
	for _, fn := range functions {
		if isClosure(localName(fn)) {
			closures = append(closures, fn)
		} else {
			declared = append(declared, fn)
		}
	}
	var decls []*declaration
	add := func(d *declaration, fn *profile.Function) {
		if d == nil {
			d = &declaration{name: localName(fn), changed: true}
		}
		if d.functions = append(d.functions, fn); len(d.functions) == 1 {
			decls = append(decls, d)
		}
	}
	for _, fn := range declared {
		add(o.named(fn), fn)
	}
	for _, fn := range closures {
		add(o.around(fn), fn)
	}

	// If the next function has moved by another distance, lines were added or
	// removed after this one's start, and perhaps inside it.
	anchored := slices.DeleteFunc(slices.Clone(decls), func(d *declaration) bool { return !d.anchored })
	slices.SortFunc(anchored, func(a, b *declaration) int { return cmp.Compare(a.first-a.shift, b.first-b.shift) })
	for i := 1; i < len(anchored); i++ {
		if anchored[i].shift != anchored[i-1].shift {
			anchored[i-1].changed = true
		}
	}
	return decls
}

func (o *outline) named(fn *profile.Function) *declaration {
	name, start := localName(fn), int(fn.StartLine)
	i := slices.IndexFunc(o.decls, func(d *declaration) bool {
		if initName.MatchString(name) { // a file may have many
			return d.name == "init" && (d.first == start || start == 0)
		}
		return d.name == name
	})
	if i < 0 {
		return nil
	}
	d := o.decls[i]
	if start > 0 {
		// Two builds may have been merged into one profile.
		d.changed = d.changed || d.anchored && d.shift != d.first-start
		d.shift, d.anchored = d.first-start, true
	}
	return d
}

// around returns the declaration that holds a closure, whose name lists the functions
// that it was written in and inlined into.
func (o *outline) around(fn *profile.Function) *declaration {
	name, start := "."+strings.ReplaceAll(localName(fn), "-range", ".range"), int(fn.StartLine)
	var candidates []*declaration
	for _, d := range o.decls {
		if !strings.Contains(name, "."+d.name+".") {
			continue
		}
		if at := start + d.shift; start == 0 || d.first <= at && at <= d.last && o.closures[at] {
			d.anchored = d.anchored || start > 0
			return d
		}
		candidates = append(candidates, d)
	}
	if len(candidates) != 1 {
		return nil
	}
	candidates[0].changed = true
	return candidates[0]
}
