package ops

import (
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/scanner"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/unheap/unheap/internal/code/source"
)

// A declaration is the test code that goes by one name. A type has its methods.
type declaration struct {
	tokens   []byte
	names    []string
	testData bool
}

// Sources returns a function that gives the hash of a test in a folder: of its tokens, of those of the
// test code that it leads to by name, and of the sizes of the test data if it speaks of that.
func (c *Code) Sources(dir string) func(test string) string {
	declared := map[string]*declaration{}
	for _, f := range c.files {
		if !f.isTest() || f.pkg.Dir != dir {
			continue
		}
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
						}
					}
				}
			}
		}
	}
	testData := sync.OnceValue(func() []byte { return sizes(filepath.Join(dir, "testdata")) })
	return func(test string) string {
		reached := map[string]bool{}
		for queue := []string{test, "init", "TestMain"}; len(queue) > 0; queue = queue[1:] {
			if d := declared[queue[0]]; d != nil && !reached[queue[0]] && queue[0] != "_" {
				reached[queue[0]], queue = true, append(queue, d.names...)
			}
		}
		hash := sha256.New()
		for _, name := range slices.Sorted(maps.Keys(reached)) {
			if hash.Write(declared[name].tokens); declared[name].testData {
				hash.Write(testData())
			}
		}
		return fmt.Sprintf("%.4x", hash.Sum(nil))
	}
}

func (c *Code) declare(declared map[string]*declaration, f *file, name string, n ast.Node) {
	if declared[name] == nil {
		declared[name] = new(declaration)
	}
	d, positions := declared[name], c.fset.File(n.Pos())
	text := f.src[positions.Offset(n.Pos()):positions.Offset(n.End())]
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(text)), text, nil, 0)
	for _, tok, literal := s.Scan(); tok != token.EOF; _, tok, literal = s.Scan() {
		switch tok {
		case token.SEMICOLON, token.COMMA: // these come and go with the layout
			continue
		case token.IDENT:
			d.names = append(d.names, literal)
		default:
			d.testData = d.testData || strings.Contains(literal, "testdata")
		}
		d.tokens = append(append(d.tokens, tok.String()...), literal...)
	}
}

// sizes lists the files below a folder, which may be missing.
func sizes(dir string) (list []byte) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				list = fmt.Appendln(list, path, info.Size())
			}
		}
		return nil
	})
	return list
}
