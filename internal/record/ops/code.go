// Package ops makes ops of what tests and programs do anyway: the calls of a function, the
// requests for a route. It finds the functions, gives them hooks, and tells first use from
// what is steady. It goes by syntax alone. docs/ops.md has the method.
package ops

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/gotool"
)

// Code is the files that can have hooks.
type Code struct {
	fset  *token.FileSet
	files []*file
}

type file struct {
	path string
	src  []byte
	tree *ast.File
	pkg  *gotool.Package
	// qualifier is the package's name in a binary.
	qualifier string
}

func (f *file) isTest() bool { return strings.HasSuffix(f.path, "_test.go") }

// Parse reads the packages' files, and leaves it to the go command to say what is wrong with one.
func Parse(packages []*gotool.Package, overlay gotool.Overlay, program bool) *Code {
	c, seen := &Code{fset: token.NewFileSet()}, map[string]bool{}
	for _, pkg := range packages {
		for _, name := range slices.Concat(pkg.GoFiles, pkg.CgoFiles) {
			f := &file{path: filepath.Join(pkg.Dir, name), pkg: pkg, qualifier: pkg.ImportPath()}
			if filepath.IsAbs(name) || seen[f.path] {
				continue
			}
			if seen[f.path] = true; program && pkg.Name == "main" {
				f.qualifier = "main"
			}
			var err error
			if f.src, err = overlay.ReadFile(f.path); err != nil {
				continue
			}
			if f.tree, err = parser.ParseFile(c.fset, f.path, f.src, parser.SkipObjectResolution|parser.ParseComments); err == nil {
				c.files = append(c.files, f)
			}
		}
	}
	return c
}

// A function is a declared one or a literal.
type function struct {
	*file
	// name is as in a site, without type parameters.
	name string
	decl *ast.FuncDecl // that holds it, if one does
	node ast.Node
	typ  *ast.FuncType
	body *ast.BlockStmt
	// outer is the function around a literal, and returned is set if that returns it.
	outer    *function
	returned bool
}

// functions lists them in the order of the source.
func (c *Code) functions() (all []*function) {
	var literals func(outer *function, in ast.Node, prefix string)
	literals = func(outer *function, in ast.Node, prefix string) {
		count, returned := 0, map[ast.Node]bool{}
		ast.Inspect(in, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.ReturnStmt:
				for _, value := range n.Results {
					returned[value] = true
				}
			case *ast.FuncLit:
				count++
				fn := &function{file: outer.file, name: fmt.Sprint(prefix, count), decl: outer.decl, node: n, typ: n.Type, body: n.Body, outer: outer, returned: returned[n]}
				all = append(all, fn)
				literals(fn, n.Body, fn.name+".")
				return false
			}
			return true
		})
	}
	for _, f := range c.files {
		for _, decl := range f.tree.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				if name := f.qualifier + "." + (&source.Func{Decl: decl}).Name(); decl.Body != nil {
					all = append(all, &function{file: f, name: name, decl: decl, node: decl, typ: decl.Type, body: decl.Body})
					literals(all[len(all)-1], decl.Body, name+".func")
				}
			case *ast.GenDecl:
				for _, spec := range decl.Specs {
					if spec, ok := spec.(*ast.ValueSpec); ok {
						literals(&function{file: f}, spec, f.qualifier+"."+spec.Names[0].Name+".func")
					}
				}
			}
		}
	}
	return all
}

var decoration = regexp.MustCompile(`[()*]|\[.*\]`)

// plain returns a function's name without its pointer and type parameters, as in pkg.Server.Get.
func plain(name string) string { return decoration.ReplaceAllString(name, "") }

// Resolve returns the full name of the one function that a name stands for. Where it is
// both a function's whole name and the end of a method's, it means the function.
func (c *Code) Resolve(name string) (string, error) {
	var whole, partly, declared []string
	wanted := plain(name)
	for _, fn := range c.functions() {
		full := plain(fn.name)
		local := strings.TrimPrefix(full, fn.qualifier+".")
		switch {
		case wanted == local || wanted == fn.pkg.Name+"."+local || strings.HasSuffix("/"+fn.pkg.ImportPath()+"."+local, "/"+wanted):
			whole = append(whole, fn.name)
		case fn.node != fn.decl:
		case strings.HasSuffix(full, "."+wanted):
			partly = append(partly, fn.name)
		case !fn.isTest():
			declared = append(declared, fn.name)
		}
	}
	if len(whole) == 0 {
		whole = partly
	}
	switch whole = slices.Compact(whole); {
	case len(whole) == 1:
		return whole[0], nil
	case len(whole) > 1:
		return "", fmt.Errorf("-op %s is ambiguous; give one of these:%s", name, list(whole))
	case len(declared) == 0:
		return "", fmt.Errorf("-op %s: there is no function here that can have a hook; code in the module cache cannot", name)
	}
	last := func(name string) string { return strings.ToLower(name[strings.LastIndexByte(name, '.')+1:]) }
	slices.SortStableFunc(declared, func(a, b string) int { return likeness(last(b), last(wanted)) - likeness(last(a), last(wanted)) })
	const few = 8
	return "", fmt.Errorf("-op %s names no function of your own code; give http, api, or a function such as:%s", name, list(declared[:min(len(declared), few)]))
}

// likeness counts the pairs of letters that two names share, and prefers a like length.
func likeness(name, wanted string) int {
	score := -max(len(name)-len(wanted), len(wanted)-len(name))
	for i := range len(wanted) - 1 {
		if strings.Contains(name, wanted[i:i+2]) {
			score += 4
		}
	}
	return score
}

// list gives each name in its short form, if that tells them apart.
func list(names []string) string {
	var text strings.Builder
	for _, name := range names {
		short := path.Base(name)
		if !slices.ContainsFunc(names, func(other string) bool { return other != name && path.Base(other) == short }) {
			name = short
		}
		text.WriteString("\n\t" + plain(name))
	}
	return text.String()
}
