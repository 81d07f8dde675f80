package facts

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
)

// DeclarationOf returns the function of this package that a call calls, if
// every build has the same body for it.
func (p Package) DeclarationOf(call *ast.CallExpr) *source.Func {
	obj := typeutil.StaticCallee(p.Info, call)
	if obj == nil || obj.Pkg() != p.Pkg.Types {
		return nil
	}
	if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && p.Info.Types[sel.X].IsType() {
		return nil // a method expression numbers its operands differently
	}
	fn := p.Pkg.Func(source.FuncName(obj.Origin()))
	if fn == nil || fn.Decl.Body == nil || Constrained(fn.File) {
		return nil
	}
	return fn
}

// sourceOf is DeclarationOf for a function of any package outside the standard library.
func (p Package) sourceOf(call *ast.CallExpr) *source.Func {
	fn := p.Program.Declaration(typeutil.StaticCallee(p.Info, call))
	if fn == nil || fn.Decl.Body == nil || fn.File.Pkg.Err != nil || fn.File.Owner.Standard || Constrained(fn.File) {
		return nil
	}
	return fn
}

// CallsOf returns every call of a function, or says why its signature must stay.
func (p Package) CallsOf(fn *source.Func) ([]syntax.Cursor, error) {
	name := fn.Decl.Name.Name
	switch {
	case fn.Decl.Name.IsExported():
		return nil, fmt.Errorf("%s is exported", name)
	case fn.IsGeneric():
		return nil, fmt.Errorf("%s is generic", name)
	case p.MentionedOutsideBuild(name) || p.linknamed(name):
		return nil, fmt.Errorf("%s may be used by code outside this build", name)
	case fn.Decl.Recv != nil && p.interfaceLists(name):
		return nil, fmt.Errorf("an interface has a method %s", name)
	}
	var calls []syntax.Cursor
	for _, use := range p.Uses(p.Info.Defs[fn.Decl.Name]) {
		if use.ParentEdgeKind() == edge.SelectorExpr_Sel {
			use = use.Parent()
		}
		use = syntax.Outer(use)
		if use.ParentEdgeKind() != edge.CallExpr_Fun || p.DeclarationOf(use.Parent().Node().(*ast.CallExpr)) == nil {
			return nil, fmt.Errorf("%s is used as a value, or differs between builds", name)
		}
		calls = append(calls, use.Parent())
	}
	return calls, nil
}

// linknamed reports whether a directive lets other packages reach a name.
func (p Package) linknamed(name string) bool {
	return slices.ContainsFunc(p.Pkg.Files(), func(f *source.File) bool {
		return strings.Contains(string(f.Src), "//go:linkname "+name) || strings.Contains(string(f.Src), "//export "+name)
	})
}

// interfaceLists reports whether an interface of the package has a method.
func (p Package) interfaceLists(method string) bool {
	for _, f := range p.Pkg.Files() {
		for _, iface := range syntax.Nodes[*ast.InterfaceType](f.Cursor) {
			if slices.ContainsFunc(iface.Methods.List, func(m *ast.Field) bool { return len(m.Names) == 1 && m.Names[0].Name == method }) {
				return true
			}
		}
	}
	return false
}

// WriterIn returns the first part of the code that may change a value of type
// elem in shared memory, or nil. It looks into the package's own functions.
func (p Package) WriterIn(elem types.Type, code ...ast.Node) ast.Node {
	return (&writeSearch{Package: p, elem: elem, seen: map[*ast.FuncDecl]bool{}}).first(code...)
}

type writeSearch struct {
	Package
	elem types.Type
	seen map[*ast.FuncDecl]bool
}

func (s *writeSearch) first(code ...ast.Node) ast.Node {
	for _, n := range code {
		for c := range s.CursorOf(n).Preorder() {
			if s.OwnEffect(c)&(Stores|Acts) != 0 && s.writes(c.Node()) {
				return c.Node()
			}
		}
	}
	return nil
}

func (s *writeSearch) writes(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.CallExpr:
		return s.callWrites(n)
	case *ast.IndexExpr:
		return !syntax.Is[*types.Map](s.Under(n.X)) && s.overlaps(s.Info.TypeOf(n))
	case *ast.Ident, *ast.SelectorExpr, *ast.StarExpr:
		return s.overlaps(s.Info.TypeOf(n.(ast.Expr)))
	}
	return true
}

// overlaps reports whether a t may contain an elem, or be part of one.
func (s *writeSearch) overlaps(t types.Type) bool {
	return syntax.Contains(t, func(part types.Type) bool {
		return syntax.Is[*types.Interface](part) && !source.IsInterface(t) || syntax.Contains(s.elem, func(e types.Type) bool { return types.Identical(e, part) })
	})
}

func (s *writeSearch) callWrites(call *ast.CallExpr) bool {
	switch name := s.Callee(call); {
	case name == "delete", name == "errors.New", strings.HasPrefix(name, "(*strings.Builder)."):
		return false
	case name == "append", name == "copy", name == "clear":
		slice, ok := s.Under(call.Args[0]).(*types.Slice)
		return !ok || s.overlaps(slice.Elem())
	case name == "fmt.Errorf", strings.HasPrefix(name, "fmt.Sprint"):
		return slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return !PrintsPlainly(s.Info.TypeOf(arg)) })
	}
	fn := s.DeclarationOf(call)
	if fn == nil {
		return true
	}
	if s.seen[fn.Decl] {
		return false
	}
	s.seen[fn.Decl] = true
	return s.first(fn.Decl.Body) != nil
}

// PrintsPlainly reports whether fmt prints a t without calling any method, and
// without showing an address unless the verb is %p.
func PrintsPlainly(t types.Type) bool {
	if slice, ok := t.Underlying().(*types.Slice); ok && types.NewMethodSet(t).Len() == 0 {
		t = slice.Elem()
	}
	return syntax.Is[*types.Basic](t.Underlying()) && types.NewMethodSet(t).Len() == 0
}

// ParameterFor returns the interface parameter, of a function of this package,
// that the argument at arg is passed as.
func (p Package) ParameterFor(arg syntax.Cursor) *types.Var {
	kind, i := arg.ParentEdge()
	if kind != edge.CallExpr_Args {
		return nil
	}
	fn := p.DeclarationOf(arg.Parent().Node().(*ast.CallExpr))
	if fn == nil || i >= fn.Signature().Params().Len() || !source.IsInterface(fn.Signature().Params().At(i).Type()) {
		return nil
	}
	return fn.Signature().Params().At(i)
}
