// Package recorder makes a Go binary count its own allocations, exactly, by
// stack and type. It patches the user's copy of the runtime and testing
// packages in an overlay, and reads what the patched binary reports.
// See docs/recorder.md.
package recorder

import (
	"bytes"
	"embed"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/edit"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/gotool"
)

//go:embed inject
var injected embed.FS

// Patch returns the files that add the recorder to the graph's standard
// library, as it is under base. It fails if a hook has nowhere to go. Without
// lives it leaves out the parts for those and for ops, which lean far more on the runtime.
func Patch(tool *gotool.Tool, graph *gotool.Graph, base gotool.Overlay, lives bool) (gotool.Overlay, error) {
	patch, all := gotool.Overlay{}, slices.Concat(hooks, costHooks)
	if lives {
		all = slices.Concat(all, livesHooks, opsHooks)
	}
	for _, name := range Patched {
		pkg := lookUp(graph, name)
		if pkg == nil {
			continue
		}
		wanted := slices.DeleteFunc(slices.Clone(all), func(h hook) bool {
			return h.pkg != name || h.only != 0 && h.only != familyOf(tool.GOOS)
		})
		if err := addHooks(patch, base, pkg, wanted); err != nil {
			return nil, err
		}
		if err := addFiles(patch, name, pkg.Dir, lives); err != nil {
			return nil, err
		}
	}
	return patch, nil
}

// lookUp also finds a package that the graph holds only as compiled for some tests.
func lookUp(graph *gotool.Graph, name string) *gotool.Package {
	i := slices.IndexFunc(graph.All, func(p *gotool.Package) bool { return p.ImportPath() == name })
	if pkg := graph.Lookup(name); pkg != nil || i < 0 {
		return pkg
	}
	return graph.All[i]
}

func addFiles(patch gotool.Overlay, name, dir string, lives bool) error {
	entries, err := injected.ReadDir("inject/" + name)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !lives && (strings.HasPrefix(entry.Name(), "unheap_lives") || strings.HasPrefix(entry.Name(), "unheap_ops")) {
			continue
		}
		src, err := injected.ReadFile("inject/" + name + "/" + entry.Name())
		if err != nil {
			return err
		}
		// The constraint keeps these files out of unheap's own build.
		patch[filepath.Join(dir, entry.Name())] = bytes.Replace(src, []byte("//go:build ignore"), []byte("//go:build gc"), 1)
	}
	return nil
}

// addHooks searches every file of the package, since functions move.
func addHooks(patch, base gotool.Overlay, pkg *gotool.Package, wanted []hook) error {
	for _, file := range pkg.Files() {
		if len(wanted) == 0 {
			break
		}
		src, err := base.ReadFile(file)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(wanted, func(h hook) bool { return h.mayBeIn(src) }) {
			continue
		}
		fset := token.NewFileSet()
		tree, err := parser.ParseFile(fset, file, src, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		var inserts []edit.Edit
		wanted = slices.DeleteFunc(wanted, func(h hook) bool {
			insert, ok := h.place(fset.File(tree.Pos()), tree, src)
			if ok && h.imports != "" {
				inserts = append(inserts, edit.Insert(fset.Position(tree.Name.End()).Offset, "; import "+h.imports))
			}
			if ok && h.ahead {
				inserts = slices.Insert(inserts, 0, insert)
			} else if ok {
				inserts = append(inserts, insert)
			}
			return ok
		})
		if len(inserts) > 0 {
			if patch[file], err = edit.Apply(src, inserts); err != nil {
				return err
			}
		}
	}
	if len(wanted) > 0 {
		return fmt.Errorf("%s.%s is not as unheap knows it", wanted[0].pkg, wanted[0].function)
	}
	return nil
}

func (h hook) mayBeIn(src []byte) bool {
	if receiver, method, ok := strings.Cut(h.function, "."); ok {
		return bytes.Contains(src, []byte(strings.Trim(receiver, "()")+") "+method+"("))
	}
	return bytes.Contains(src, []byte("\nfunc "+h.function+"("))
}

// place puts the hook on a line that is there already, so that every line
// keeps its number.
func (h hook) place(file *token.File, tree *ast.File, src []byte) (edit.Edit, bool) {
	for _, decl := range tree.Decls {
		fn, ok := decl.(*ast.FuncDecl)
		if !ok || fn.Body == nil || (&source.Func{Decl: fn}).Name() != h.function {
			continue
		}
		if h.anchor == "" {
			return edit.Insert(file.Offset(fn.Body.Lbrace)+1, " "+h.code+";"), true
		}
		var found []ast.Stmt
		for n := range ast.Preorder(fn.Body) {
			if block, ok := n.(*ast.BlockStmt); ok {
				for _, stmt := range block.List {
					if bytes.HasPrefix(src[file.Offset(stmt.Pos()):], []byte(h.anchor)) {
						found = append(found, stmt)
					}
				}
			}
		}
		slices.SortFunc(found, func(a, b ast.Stmt) int { return int(a.Pos() - b.Pos()) })
		switch {
		case h.nth >= len(found):
		case h.after:
			return edit.Insert(file.Offset(found[h.nth].End()), "; "+h.code), true
		default:
			return edit.Insert(file.Offset(found[h.nth].Pos()), h.code+"; "), true
		}
	}
	return edit.Edit{}, false
}

// The stock recorder's names in a program.
const (
	// ProfileSetting, followed by a path, says where the profile goes.
	ProfileSetting = "UNHEAP_PROFILE="
	// ProfileWriter is the function that writes it.
	ProfileWriter = "main.unheapWriteProfile"
)

// PatchMain returns the files that make a program write a stock heap profile
// of every allocation when its main function ends.
func PatchMain(main *gotool.Package, base gotool.Overlay) (gotool.Overlay, error) {
	patch := gotool.Overlay{}
	if err := addHooks(patch, base, main, []hook{{pkg: "main", function: "main", code: "defer unheapWriteProfile()"}}); err != nil {
		return nil, err
	}
	return patch, addFiles(patch, "main", main.Dir, false)
}
