package baseline

import (
	"bytes"
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/verify"
)

// mostAttempts bounds the builds of one package. The compiler reports ten
// errors at a time, and each removal can uncover more.
const mostAttempts = 20

// changedTests returns an overlay that gives the copy of a package the working
// tree's test files. It is empty if they are the same.
func (b *Baseline) changedTests(dir string) (gotool.Overlay, error) {
	overlay, old := gotool.Overlay{}, b.inCopy(dir)
	for _, folder := range []string{dir, old} {
		entries, _ := os.ReadDir(folder) // the copy may lack the folder
		for _, e := range entries {
			if !strings.HasSuffix(e.Name(), "_test.go") || e.IsDir() {
				continue
			}
			now, err := os.ReadFile(filepath.Join(dir, e.Name()))
			if err != nil && !os.IsNotExist(err) {
				return nil, err
			}
			path := filepath.Join(old, e.Name())
			if was, _ := os.ReadFile(path); !bytes.Equal(was, now) {
				overlay[path] = now
			}
		}
	}
	return overlay, nil
}

// TestsChanged reports whether a package's test files differ from the revision's.
func (b *Baseline) TestsChanged(p *gotool.Package) bool {
	overlay, err := b.changedTests(p.Dir)
	return err != nil || len(overlay) > 0
}

// BorrowTests returns an overlay that gives the old package the new test files,
// without the declarations that need the new code. It also copies the test data
// that the revision lacks. The overlay is nil if the tests cannot be made to build.
func (b *Baseline) BorrowTests(ctx context.Context, p *gotool.Package) (gotool.Overlay, error) {
	overlay, err := b.changedTests(p.Dir)
	if err != nil || len(overlay) == 0 {
		return nil, err
	}
	if err := b.lend(filepath.Join(p.Dir, "testdata")); err != nil {
		return nil, err
	}
	for range mostAttempts {
		built, err := verify.Build(ctx, b.Tool.WithOverlay(overlay), []string{p.ID})
		if err != nil {
			return nil, err
		}
		if len(built.Problems) == 0 {
			return overlay, nil
		}
		pruned := prune(overlay, b.inCopy(p.Dir), built.Problems[0].Error)
		if maps.EqualFunc(pruned, overlay, bytes.Equal) {
			break
		}
		overlay = pruned
	}
	return nil, nil
}

// errorLine finds a test file's name and line at the start of an error. A file
// in an overlay may be named with the number that gotool gave it.
var errorLine = regexp.MustCompile(`(?m)^(?:\S.*?[/\\])?([^/\\\s]+_test\.go):(\d+):\d+: `)

// prune blanks each declaration in dir's test files in which there is an error.
func prune(overlay gotool.Overlay, dir, errors string) gotool.Overlay {
	pruned := overlay.With(nil)
	for _, m := range errorLine.FindAllStringSubmatch(errors, -1) {
		path := filepath.Join(dir, m[1])
		src, err := pruned.ReadFile(path)
		if _, name, _ := strings.Cut(m[1], "_"); err != nil {
			path = filepath.Join(dir, name)
			src, err = pruned.ReadFile(path)
		}
		if line, _ := strconv.Atoi(m[2]); err == nil {
			pruned[path] = blankDeclaration(src, line)
		}
	}
	return pruned
}

// blankDeclaration turns the declaration or import at a line into spaces, so
// that no line moves.
func blankDeclaration(src []byte, line int) []byte {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", src, parser.SkipObjectResolution|parser.ParseComments)
	if err != nil {
		return src
	}
	holds := func(n ast.Node) bool {
		return fset.PositionFor(n.Pos(), false).Line <= line && line <= fset.PositionFor(n.End(), false).Line
	}
	var blanked ast.Node
	for _, decl := range file.Decls {
		if holds(decl) {
			blanked = decl
		}
	}
	switch decl := blanked.(type) {
	case nil:
		return src
	case *ast.FuncDecl:
		// Without one of these, the rest would still build, and behave otherwise.
		if decl.Recv != nil || decl.Name.Name == "init" || decl.Name.Name == "TestMain" {
			return src
		}
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			if holds(spec) && decl.Lparen.IsValid() && decl.Tok != token.CONST {
				blanked = spec
			}
		}
	}
	src = bytes.Clone(src)
	for i := blanked.Pos() - file.FileStart; i < blanked.End()-file.FileStart; i++ {
		if src[i] != '\n' {
			src[i] = ' '
		}
	}
	return src
}
