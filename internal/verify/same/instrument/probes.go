package instrument

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/edit"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/verify/same/agent"
	"github.com/unheap/unheap/internal/verify/same/change"
)

// Probes returns a version's files with a probe before each changed statement and
// each block, and the number of probes. The changed ones come first. The functions
// whose keys are in recorded also report their calls. No line moves.
func Probes(v *change.Version, changed []*change.Statement, recorded map[string]bool) (gotool.Overlay, int, error) {
	edits, probes := map[*source.File][]edit.Edit{}, len(changed)
	for _, u := range v.Units {
		fn, _ := u.Node.(*ast.FuncDecl)
		if fn != nil && (fn.Body == nil || hasDirective(fn, "//go:nosplit")) {
			continue
		}
		if fn != nil && recorded[u.Key()] {
			edits[u.File] = append(edits[u.File], record(u, fn)...)
		}
		for _, s := range u.Statements {
			probe := -1
			if len(u.Changed) > 0 {
				probe = slices.Index(changed, s)
			}
			if probe < 0 && s.Leads && probes < agent.MaxProbes {
				probe, probes = probes, probes+1
			}
			if probe >= 0 {
				edits[u.File] = append(edits[u.File], insert(u.File, s.Node.Pos(), fmt.Sprintf("unheapagent.Hit(%d); ", probe)))
			}
		}
	}
	overlay := gotool.Overlay{}
	for f, inFile := range edits {
		src, err := edit.Apply(f.Src, append(inFile, insert(f, f.AST.Name.End(), fmt.Sprintf("; import unheapagent %q", agent.Path))))
		if err != nil {
			return nil, 0, err
		}
		overlay[f.Path] = src
	}
	return overlay, probes, nil
}

func hasDirective(fn *ast.FuncDecl, directive string) bool {
	return fn.Doc != nil && slices.ContainsFunc(fn.Doc.List, func(c *ast.Comment) bool { return strings.HasPrefix(c.Text, directive) })
}

func insert(f *source.File, pos token.Pos, text string) edit.Edit {
	return edit.Insert(f.Token.Offset(pos), text)
}

// record makes a function report its calls:
//
//	func F(s string) (unheap1 int) { if unheapagent.Recording { defer unheapagent.Enter("p.F", false, &s).Leave(&unheap1) }; ...
func record(u *change.Unit, fn *ast.FuncDecl) (edits []edit.Edit) {
	n := 0
	pointers := func(fields *ast.FieldList) (list string) {
		if fields == nil {
			return ""
		}
		for _, field := range fields.List {
			if len(field.Names) == 0 {
				n++
				name := fmt.Sprint("unheap", n)
				if list += "&" + name + ", "; fields.Opening.IsValid() {
					edits = append(edits, insert(u.File, field.Pos(), name+" "))
				} else {
					edits = append(edits, insert(u.File, field.Pos(), "("+name+" "), insert(u.File, field.End(), ")"))
				}
			}
			for _, id := range field.Names {
				name := id.Name
				if name == "_" {
					n++
					name = fmt.Sprint("_unheap", n)
					edits = append(edits, insert(u.File, id.End(), name[1:]))
				}
				list += "&" + name + ", "
			}
		}
		return list
	}
	code := fmt.Sprintf("if unheapagent.Recording { defer unheapagent.Enter(%q, %v, %s%s).Leave(%s) }; ",
		u.Key(), fn.Recv != nil, pointers(fn.Recv), pointers(fn.Type.Params), pointers(fn.Type.Results))
	return append(edits, insert(u.File, fn.Body.Lbrace+1, code))
}
