package ops

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/scanner"
	"go/token"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/gotool"
)

// A declaration is the test code that goes by one name. A type has its methods.
type declaration struct {
	tokens []byte
	names  []string
	// paths holds the patterns of the files that it embeds, or that its strings may name.
	paths []string
}

// Sources returns a function that gives the hash of a package's test: of its tokens, of those of the
// test code that it leads to by name, and of the sizes of the data files that all that speaks of.
func (c *Code) Sources(graph *gotool.Graph, pkg *gotool.Package) func(test string) string {
	declared := map[string]*declaration{}
	for _, f := range c.testCode(graph, pkg) {
		for _, decl := range f.tree.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				name, _, _ := strings.Cut(plain((&source.Func{Decl: decl}).Name()), ".")
				c.declare(declared, f, name, decl)
			case *ast.GenDecl:
				for _, spec := range decl.Specs {
					switch spec := spec.(type) {
					case *ast.TypeSpec:
						c.declare(declared, f, spec.Name.Name, spec)
					case *ast.ValueSpec:
						for _, id := range spec.Names {
							c.declare(declared, f, id.Name, spec)
							declared[id.Name].paths = append(declared[id.Name].paths, embeds(f.pkg.Dir, decl.Doc, spec.Doc)...)
						}
					}
				}
			}
		}
	}
	data := map[string][]byte{}
	return func(test string) string {
		reached := map[string]bool{}
		for queue := []string{test, "init", "TestMain"}; len(queue) > 0; queue = queue[1:] {
			if d := declared[queue[0]]; d != nil && !reached[queue[0]] && queue[0] != "_" {
				reached[queue[0]], queue = true, append(queue, d.names...)
			}
		}
		hash := sha256.New()
		for _, name := range slices.Sorted(maps.Keys(reached)) {
			hash.Write(declared[name].tokens)
			for _, pattern := range declared[name].paths {
				if _, known := data[pattern]; !known {
					data[pattern] = sizes(pkg.Dir, pattern)
				}
				hash.Write(data[pattern])
			}
		}
		return fmt.Sprintf("%.4x", hash.Sum(nil))
	}
}

var helperName = regexp.MustCompile(`(^|/)(test|mock|fake|fixture)|(test|mock|fake|fixture)s?(/|$)`)

// testCode returns a package's test files, and the files of the helpers that only those import.
// Since tests may be all that imports the code that they test, a helper must also look like one.
func (c *Code) testCode(graph *gotool.Graph, pkg *gotool.Package) (files []*file) {
	onlyForTests, hasFunctions := map[string]bool{}, map[string]bool{}
	if main := graph.TestMain(pkg); main != nil {
		for _, dep := range graph.Closure(main) {
			onlyForTests[dep.Dir] = true
		}
	}
	for _, dep := range graph.Closure(pkg) {
		delete(onlyForTests, dep.Dir)
	}
	for _, f := range c.files {
		hasFunctions[f.pkg.Dir] = hasFunctions[f.pkg.Dir] || !f.isTest() && slices.ContainsFunc(f.tree.Decls, func(d ast.Decl) bool {
			_, ok := d.(*ast.FuncDecl)
			return ok
		})
	}
	for _, f := range c.files {
		if f.isTest() && f.pkg.Dir == pkg.Dir {
			files = append(files, f)
		} else if !f.isTest() && onlyForTests[f.pkg.Dir] {
			own := cmp.Or(graph.Lookup(f.pkg.ImportPath()), f.pkg) // without what its own tests import
			module, _ := own.Home()
			if !hasFunctions[own.Dir] || slices.Contains(own.Imports, "testing") || helperName.MatchString(strings.TrimPrefix(own.ImportPath(), module)) {
				files = append(files, f)
			}
		}
	}
	slices.SortFunc(files, func(a, b *file) int { return strings.Compare(a.path, b.path) })
	return files
}

func (c *Code) declare(declared map[string]*declaration, f *file, name string, n ast.Node) {
	if declared[name] == nil {
		declared[name] = new(declaration)
	}
	d, positions := declared[name], c.fset.File(n.Pos())
	text := f.src[positions.Offset(n.Pos()):positions.Offset(n.End())]
	var s scanner.Scanner
	var joined string // the strings in a row, as filepath.Join takes them
	s.Init(token.NewFileSet().AddFile("", -1, len(text)), text, nil, 0)
	for _, tok, literal := s.Scan(); tok != token.EOF; _, tok, literal = s.Scan() {
		switch tok {
		case token.SEMICOLON, token.COMMA: // these come and go with the layout
			continue
		case token.IDENT:
			d.names, joined = append(d.names, literal), ""
		case token.STRING:
			value, _ := strconv.Unquote(literal)
			if d.paths = append(d.paths, pathsIn(value)...); joined != "" && len(joined) < longestPath {
				value = joined + "/" + value
				d.paths = append(d.paths, pathsIn(value)...)
			}
			joined = value
		default:
			joined = ""
		}
		d.tokens = append(append(d.tokens, tok.String()...), literal...)
	}
}
