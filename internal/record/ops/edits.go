package ops

import (
	"fmt"
	"go/ast"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/edit"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/recorder"
)

// A form is how a function's hooks are written. One that changes what the compiler decides gets the next.
type form int

const (
	// A call of print costs the inliner 1 of its 80, and more with the route as arguments.
	cheap form = iota
	// An assignment to a coverage counter costs nothing, whatever it calls. It needs FreeFlag, and gives no route.
	free
	leftOut
)

// FreeConfig is the file for the compiler's -coveragecfg flag, which makes counters of the variables of free hooks.
const FreeConfig = `{"Strategy":"normal","MetaHash":"00000000000000000000000000000000","MetaVar":"_unheapMeta","PkgIdVar":"_unheapID",` +
	`"CounterPrefix":"_unheapCounter","CounterMode":"testmain","CounterGranularity":"perblock"}`

// A writer makes the edits of one function.
type writer struct {
	*Hooks
	*hooked
	number int
	edits  []edit.Edit
}

// Edits returns the hooks. A function whose number is among returns also shows the
// recorder its results. That changes what the compiler decides, so it is only for following lives.
func (h *Hooks) Edits(returns ...int) edit.Set {
	set, imported := edit.Set{}, map[*file]bool{}
	for i, k := range h.all {
		if k.form == leftOut {
			continue
		}
		w := &writer{Hooks: h, hooked: k, number: i + 1}
		var start string
		if k.hook != 0 {
			start = w.print(k.hook, "")
		}
		if k.router != nil && k.form == cheap {
			names := w.names(k.typ.Params, "P")
			start += strings.ReplaceAll(w.directive(recorder.Method)+"if "+k.router.guard+" {"+
				w.print(recorder.Method, k.router.method)+w.print(recorder.Pattern, k.router.pattern)+"};", "$", names[len(names)-1])
		} else if slices.Contains(returns, w.number) {
			if start += w.returns(); !imported[k.file] {
				w.insert(k.tree.Name.End(), `; import _unheap "runtime"`)
			}
			imported[k.file] = true
		}
		w.insertHook(k.body.Lbrace+1, start)
		for _, stmt := range k.dispatches {
			w.insertHook(stmt.Pos(), w.print(recorder.Dispatch, ""))
			w.insertHook(stmt.End(), ";"+w.print(recorder.Dispatched, ""))
		}
		set[k.path] = append(set[k.path], w.edits...)
	}
	return set
}

func (w *writer) insert(pos token.Pos, text string) {
	w.edits = append(w.edits, edit.Insert(w.fset.File(pos).Offset(pos), text))
}

// insertHook gives what follows its position back.
func (w *writer) insertHook(pos token.Pos, text string) {
	at := w.fset.Position(pos)
	w.insert(pos, fmt.Sprintf("%s /*line :%d:%d*/", text, at.Line, max(at.Column, 1)))
}

func (w *writer) directive(hook recorder.Hook) string {
	number := w.number
	if w.isMiddleware && w.hook&recorder.Named == 0 {
		number = 0 // so that no request is named after it
	}
	return fmt.Sprintf(" /*line :%d:1*/", hook.Line(number))
}

// print returns a hook's statement.
func (w *writer) print(hook recorder.Hook, argument string) string {
	call := w.directive(hook) + w.printers[w.pkg.Dir] + "(" + argument + ");"
	if w.form == cheap {
		return call
	}
	id := fmt.Sprint(w.number, "_", len(w.edits))
	w.insert(w.tree.FileEnd, fmt.Sprintf("\nvar _unheapCounter%s [1]uint32\nfunc _unheapHook%[1]s() uint32 {%s return 0 }\n", id, call))
	return fmt.Sprintf("%s_unheapCounter%s[0] = _unheapHook%[2]s();", w.directive(hook), id)
}

// names returns those of a list's parameters or results, and gives one to each that has none.
func (w *writer) names(list *ast.FieldList, prefix string) (names []string) {
	if list == nil {
		return nil
	}
	for _, field := range list.List {
		fresh := func() string { return fmt.Sprint("unheap", prefix, len(names)) }
		if len(field.Names) == 0 && !list.Opening.IsValid() {
			w.insert(field.Pos(), "(_"+fresh()+" ")
			w.insert(field.End(), ")")
		} else if len(field.Names) == 0 {
			w.insert(field.Pos(), "_"+fresh()+" ")
		}
		if len(field.Names) == 0 {
			names = append(names, "_"+fresh())
		}
		for _, id := range field.Names {
			name := id.Name
			if name == "_" {
				name += fresh()
				w.insert(id.End(), fresh())
			}
			names = append(names, name)
		}
	}
	return names
}

func (w *writer) returns() string {
	names := slices.Concat(w.names(w.typ.Params, "P"), w.names(w.typ.Results, "R"))
	if w.node == w.decl {
		names = append(names, w.names(w.decl.Recv, "S")...)
	}
	text := " defer _unheap.UnheapCallReturns(_unheap.UnheapBegan()"
	for _, name := range names {
		text += ", &" + name
	}
	return text + ");"
}

// Free returns the packages that have free hooks, with the files that let those compile under -coveragecfg.
// The compiler then wants a variable to initialise in each, and a function for a main package to call.
func (h *Hooks) Free() (packages []*gotool.Package, files gotool.Overlay) {
	const variable, initHook = "var _unheapCounter = [1]uint32{}\n",
		"import _ \"unsafe\"\n//go:linkname _unheapInit runtime/coverage.initHook\nfunc _unheapInit(bool) {}\n"
	files = gotool.Overlay{}
	for _, k := range h.all {
		name := filepath.Join(k.pkg.Dir, "unheap_hooks")
		if k.form != free || files[name+".go"] != nil {
			continue
		}
		i := slices.IndexFunc(h.files, func(f *file) bool { return f.pkg.Dir == k.pkg.Dir && !f.isTest() })
		if i < 0 || h.files[i].pkg.ID == gotool.NamedByFiles {
			continue // its hooks stay dear, and so will be left out
		}
		own := h.files[i]
		clause := "package " + own.pkg.Name
		files[name+".go"], files[name+"_test.go"] = []byte(clause+"\n"+variable), []byte(clause+"_test\n"+initHook+variable)
		if packages = append(packages, own.pkg); own.qualifier == "main" {
			files[name+".go"] = []byte(clause + "\n" + initHook + variable)
		}
	}
	return packages, files
}
