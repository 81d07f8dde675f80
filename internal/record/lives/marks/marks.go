// Package marks shows the recorder, in a copy of a package's tests, where each op begins
// and what its calls return. The marks can change what the compiler decides for the
// test code, so they go into a binary that is never counted.
package marks

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/token"
	"go/types"
	"go/version"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/unheap/unheap/internal/code/edit"
	"github.com/unheap/unheap/internal/code/source"
)

// recorder is the name under which a marked file imports package runtime.
const recorder = "_unheap"

const (
	// maxResults is the most results that the recorder has a function for.
	maxResults = 4
	// argumentSlots is the length of the recorder's UnheapArguments.
	argumentSlots = 64
)

// Edits returns the marks for the test files of a package and its external tests.
// ran names the top-level benchmarks that have run, and isUsers
// tells the packages whose functions are the subject of a workload.
func Edits(ran []string, isUsers func(*types.Package) bool, packages ...*source.Package) edit.Set {
	set := edit.Set{}
	m := &marker{isUsers: isUsers, declarations: map[types.Object]declaration{}, counts: map[types.Object]bool{}, slots: map[ast.Node]int{}}
	reached := m.reachable(ran, packages)
	m.findCounts(reached)
	for _, d := range reached {
		m.file, m.info, m.edits = d.file, d.file.Pkg.Info, set[d.file.Path]
		if m.mark(d.Cursor, false); len(m.edits) > 0 && set[d.file.Path] == nil {
			m.prepareFile()
		}
		if len(m.edits) > 0 {
			set[d.file.Path] = m.edits
		}
	}
	return set
}

type marker struct {
	isUsers      func(*types.Package) bool
	declarations map[types.Object]declaration
	// counts holds the variables whose value comes from b.N.
	counts map[types.Object]bool

	file  *source.File
	info  *types.Info
	edits []edit.Edit
	// slots holds the place in UnheapArguments of each argument that has one.
	slots map[ast.Node]int
}

func (m *marker) insert(pos token.Pos, text string) {
	m.edits = append(m.edits, edit.Insert(m.file.Token.Offset(pos), text))
}

// prepareFile adds the import, and lets a module of an old Go call generic functions.
func (m *marker) prepareFile() {
	m.insert(m.file.AST.Name.End(), fmt.Sprintf("; import %s %q", recorder, "runtime"))
	module := m.file.Pkg.Listed.Module
	if module == nil || version.Compare("go"+module.GoVersion, "go1.18") >= 0 {
		return
	}
	// The file is in the build, so its own constraint has done its work.
	for _, group := range m.file.AST.Comments {
		for _, c := range group.List {
			if at := m.file.Token.Offset(c.Pos()) + len("//"); c.Pos() < m.file.AST.Package && constraint.IsGoBuild(c.Text) {
				m.edits = append(m.edits, edit.Edit{Start: at, End: at + 1, New: "-"})
			}
		}
	}
	start := len(m.file.Src) - len(bytes.TrimPrefix(m.file.Src, []byte("\uFEFF")))
	m.edits = append(m.edits, edit.Insert(start, "//go:build go1.21\n\n//line :1:1\n"))
}

// mark goes through the syntax below c. inOp is set directly in the body of an op.
func (m *marker) mark(c inspector.Cursor, inOp bool) {
	var after string
	switch n := c.Node().(type) {
	case *ast.FuncLit:
		call, ok := c.Parent().Node().(*ast.CallExpr)
		inOp = ok && isTesting(typeutil.Callee(m.info, call), "AllocsPerRun")
	case *ast.BlockStmt:
		if loop := c.Parent(); !inOp && m.repeatsOp(loop.Node()) {
			m.markOp(n, loop)
			inOp = true
		}
	case *ast.CallExpr:
		if m.isSubject(c, n, inOp) {
			after = m.markCall(c, n)
		}
	}
	for child := range c.Children() {
		slot, unnamed := m.slots[child.Node()]
		if unnamed && after != "" {
			m.insert(child.Node().Pos(), fmt.Sprintf("%s.UnheapArgument(%d, ", recorder, slot))
		}
		if m.mark(child, inOp); unnamed && after != "" {
			m.insert(child.Node().End(), ")")
		}
	}
	if after != "" {
		m.insert(c.Node().End(), after)
	}
}

func (m *marker) markOp(body *ast.BlockStmt, loop inspector.Cursor) {
	var names []string
	variables := slices.DeleteFunc(m.variables(loop.Child(body)), func(v *types.Var) bool {
		return v.Parent() == v.Pkg().Scope() || !source.HasPointers(v.Type())
	})
	for _, v := range variables {
		names = append(names, v.Name())
	}
	m.insert(body.Lbrace+1, fmt.Sprintf(" %s.UnheapOp(%q, %s);", recorder, strings.Join(names, " "), addresses(variables)))
}

// isSubject reports whether a call's results are an op's. In the op's body those of
// any call are. Elsewhere, as in a helper, the library's functions are only the test's tools.
func (m *marker) isSubject(c inspector.Cursor, call *ast.CallExpr, inOp bool) bool {
	switch c.Parent().Node().(type) {
	case *ast.GoStmt, *ast.DeferStmt:
		return false
	}
	if fun := m.info.Types[call.Fun]; !fun.IsValue() || fun.Type == nil || m.info.TypeOf(call) == nil {
		return false
	}
	callee := typeutil.StaticCallee(m.info, call)
	if callee == nil || callee.Pkg() == nil {
		return true
	}
	_, isTests := m.declarations[callee.Origin()]
	return callee.Pkg().Path() != "testing" && (inOp || !isTests && m.isUsers(callee.Pkg()))
}

// markCall returns the text to put after the call, or "" if it leaves the call alone.
func (m *marker) markCall(c inspector.Cursor, call *ast.CallExpr) string {
	results := []types.Type{m.info.TypeOf(call)}
	if tuple, ok := results[0].(*types.Tuple); ok {
		results = nil
		for v := range tuple.Variables() {
			results = append(results, v.Type())
		}
	}
	variables := addresses(m.variables(c))
	for _, arg := range call.Args {
		if m.isUnnamed(arg) {
			m.slots[arg] = len(m.slots) % argumentSlots
			variables += fmt.Sprintf("&%s.UnheapArguments[%d], ", recorder, m.slots[arg])
		}
	}
	switch {
	case variables == "" && !slices.ContainsFunc(results, source.HasPointers):
	case 0 < len(results) && len(results) <= maxResults:
		m.insert(call.Pos(), fmt.Sprintf("%s.UnheapResults%d(", recorder, len(results)))
		return ").Of(" + variables + ")"
	case len(results) == 0 && c.Parent().Node().End() == call.End() && c.Parent().ParentEdgeIndex() >= 0:
		return fmt.Sprintf("; %s.UnheapReturned(%s)", recorder, variables)
	}
	return ""
}

// isUnnamed reports whether arg is a pointer or a map that is made for the call.
func (m *marker) isUnnamed(arg ast.Expr) bool {
	if t := m.info.TypeOf(arg); t == nil || !source.Is[*types.Pointer](t) && !source.Is[*types.Map](t) {
		return false
	}
	if address, ok := ast.Unparen(arg).(*ast.UnaryExpr); ok {
		arg = address.X
	}
	switch ast.Unparen(arg).(type) {
	case *ast.CallExpr, *ast.CompositeLit:
		return true
	}
	return false
}

// variables returns those that the syntax below c uses and does not declare, if they
// can hold an object or be one.
func (m *marker) variables(c inspector.Cursor) (found []*types.Var) {
	for use := range c.Preorder((*ast.Ident)(nil)) {
		v, ok := m.info.Uses[use.Node().(*ast.Ident)].(*types.Var)
		if !ok || v.IsField() || v.Pkg() != m.file.Pkg.Types || slices.Contains(found, v) || c.Node().Pos() <= v.Pos() && v.Pos() < c.Node().End() {
			continue
		}
		pointer, _ := v.Type().(*types.Pointer)
		if pointer != nil && isTestingType(pointer.Elem()) || isTestingType(v.Type()) {
			continue
		}
		address, _ := use.Parent().Node().(*ast.UnaryExpr)
		if source.HasPointers(v.Type()) || !source.Is[*types.Basic](v.Type()) || address != nil && address.Op == token.AND {
			found = append(found, v)
		}
	}
	return found
}

func addresses(variables []*types.Var) string {
	var list strings.Builder
	for _, v := range variables {
		list.WriteString("&" + v.Name() + ", ")
	}
	return list.String()
}

func isTesting(obj types.Object, names ...string) bool {
	return obj != nil && obj.Pkg() != nil && obj.Pkg().Path() == "testing" && slices.Contains(names, obj.Name())
}

func isTestingType(t types.Type) bool {
	named, ok := t.(*types.Named)
	return ok && isTesting(named.Obj(), "B", "PB", "T", "TB")
}
