package rewrite

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/unheap/unheap/internal/code/source"
)

// declarationOf returns the function of this package that a call calls, if
// every build has the same body for it.
func (u unit) declarationOf(call *ast.CallExpr) *source.Func {
	obj := typeutil.StaticCallee(u.info, call)
	if obj == nil || obj.Pkg() != u.pkg.Types {
		return nil
	}
	if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && u.info.Types[sel.X].IsType() {
		return nil // a method expression numbers its operands differently
	}
	fn := u.pkg.Func(source.FuncName(obj.Origin()))
	if fn == nil || fn.Decl.Body == nil || constrained(fn.File) {
		return nil
	}
	return fn
}

func isGeneric(fn *source.Func) bool {
	return fn.Signature().TypeParams().Len()+fn.Signature().RecvTypeParams().Len() > 0
}

// callsOf returns every call of a function, or says why its signature must stay.
func (u unit) callsOf(fn *source.Func) ([]cursor, error) {
	name := fn.Decl.Name.Name
	switch {
	case fn.Decl.Name.IsExported():
		return nil, declinef("%s is exported", name)
	case isGeneric(fn):
		return nil, declinef("%s is generic", name)
	case u.mentionedOutsideBuild(name) || u.linknamed(name):
		return nil, declinef("%s may be used by code outside this build", name)
	case fn.Decl.Recv != nil && u.interfaceLists(name):
		return nil, declinef("an interface has a method %s", name)
	}
	var calls []cursor
	for _, use := range u.uses(u.info.Defs[fn.Decl.Name]) {
		if role(use) == edge.SelectorExpr_Sel {
			use = use.Parent()
		}
		use = outer(use)
		if role(use) != edge.CallExpr_Fun || u.declarationOf(use.Parent().Node().(*ast.CallExpr)) == nil {
			return nil, declinef("%s is used as a value, or differs between builds", name)
		}
		calls = append(calls, use.Parent())
	}
	return calls, nil
}

// linknamed reports whether a directive lets other packages reach a name.
func (u unit) linknamed(name string) bool {
	return slices.ContainsFunc(u.pkg.Files, func(f *source.File) bool {
		return strings.Contains(string(f.Src), "//go:linkname "+name) || strings.Contains(string(f.Src), "//export "+name)
	})
}

// interfaceLists reports whether an interface of the package has a method.
func (u unit) interfaceLists(method string) bool {
	for _, f := range u.pkg.Files {
		for _, iface := range nodes[*ast.InterfaceType](f.Cursor) {
			if slices.ContainsFunc(iface.Methods.List, func(m *ast.Field) bool { return len(m.Names) == 1 && m.Names[0].Name == method }) {
				return true
			}
		}
	}
	return false
}

// writerIn returns the first part of the code that may change a value of type
// elem in shared memory, or nil. It looks into the package's own functions.
func (u unit) writerIn(elem types.Type, code ...ast.Node) ast.Node {
	return (&writeSearch{unit: u, elem: elem, seen: map[*ast.FuncDecl]bool{}}).first(code...)
}

type writeSearch struct {
	unit
	elem types.Type
	seen map[*ast.FuncDecl]bool
}

func (s *writeSearch) first(code ...ast.Node) ast.Node {
	for _, n := range code {
		for c := range s.cursorOf(n).Preorder() {
			if s.ownEffect(c)&(stores|acts) != 0 && s.writes(c.Node()) {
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
		return !is[*types.Map](s.under(n.X)) && s.overlaps(s.info.TypeOf(n))
	case *ast.Ident, *ast.SelectorExpr, *ast.StarExpr:
		return s.overlaps(s.info.TypeOf(n.(ast.Expr)))
	}
	return true
}

// overlaps reports whether a t may contain an elem, or be part of one.
func (s *writeSearch) overlaps(t types.Type) bool {
	return holds(t, func(part types.Type) bool {
		return is[*types.Interface](part) && !isNamedInterface(t) || holds(s.elem, func(e types.Type) bool { return types.Identical(e, part) })
	})
}

// isNamedInterface tells an interface from a type parameter, or a type with one in it.
func isNamedInterface(t types.Type) bool {
	return types.IsInterface(t) && !is[*types.TypeParam](types.Unalias(t))
}

func (s *writeSearch) callWrites(call *ast.CallExpr) bool {
	switch name := s.callee(call); {
	case name == "delete", name == "errors.New", strings.HasPrefix(name, "(*strings.Builder)."):
		return false
	case name == "append", name == "copy", name == "clear":
		slice, ok := s.under(call.Args[0]).(*types.Slice)
		return !ok || s.overlaps(slice.Elem())
	case name == "fmt.Errorf", strings.HasPrefix(name, "fmt.Sprint"):
		return slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return !printsPlainly(s.info.TypeOf(arg)) })
	}
	fn := s.declarationOf(call)
	if fn == nil {
		return true
	}
	if s.seen[fn.Decl] {
		return false
	}
	s.seen[fn.Decl] = true
	return s.first(fn.Decl.Body) != nil
}

// printsPlainly reports whether fmt prints a t without calling any method, and
// without showing an address unless the verb is %p.
func printsPlainly(t types.Type) bool {
	if slice, ok := t.Underlying().(*types.Slice); ok && types.NewMethodSet(t).Len() == 0 {
		t = slice.Elem()
	}
	return is[*types.Basic](t.Underlying()) && types.NewMethodSet(t).Len() == 0
}
