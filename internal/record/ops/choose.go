package ops

import (
	"go/ast"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/unheap/unheap/internal/record/recorder"
	"github.com/unheap/unheap/internal/result"
)

// Hooks are the places where ops begin.
type Hooks struct {
	*Code
	// all holds each function that has any. Its number is one more than its index.
	all []*hooked
	// printers holds, by folder, the builtin that no declaration hides there, or "".
	printers map[string]string
}

// A hooked is a function with its hooks.
type hooked struct {
	*function
	hook recorder.Hook
	// router is set for a handler.
	router       *router
	isMiddleware bool
	// dispatches holds a test's statements that call ServeHTTP.
	dispatches []ast.Stmt
	form       form
}

// A router is a kind of handler, known by the type of its last parameter.
type router struct {
	pkg, typ string
	params   int
	// guard must hold, for a test may leave the request out. In all three, $ is the parameter.
	guard, method, pattern string
}

var routers = []*router{
	{"net/http", "Request", 2, "$ != nil", "$.Method", "$.Pattern"},
	{"github.com/gin-gonic/gin", "Context", 1, "$ != nil && $.Request != nil", "$.Request.Method", "$.FullPath()"},
	{"github.com/labstack/echo", "Context", 1, "$ != nil && $.Request() != nil", "$.Request().Method", "$.Path()"},
}

// Choose finds the hooks for the names that -op takes, which are full ones.
func (c *Code) Choose(names []string) *Hooks {
	h := &Hooks{Code: c, printers: map[string]string{}}
	uses := c.uses()
	for _, fn := range c.functions() {
		k := &hooked{function: fn}
		if slices.Contains(names, result.HTTP) {
			if k.router = fn.router(); k.router != nil {
				k.hook = recorder.Handler
			}
			// One that is only ever called by its name is a handler's helper.
			k.isMiddleware = k.router != nil && fn.passesOn()
			if name := fn.declared(); k.router != nil && !k.isMiddleware && (fn.node != fn.decl || name == "ServeHTTP" || uses.asValue[name]) {
				k.hook |= recorder.NamesRoute
			}
			if fn.isTest() {
				k.dispatches = dispatches(fn.body)
			}
		}
		if slices.Contains(names, fn.name) {
			k.hook |= recorder.Named
		} else if slices.Contains(names, result.API) && k.router == nil && !fn.isTest() && uses.inTests[fn.declared()] && (fn.node == fn.decl || fn.returned) {
			k.hook |= recorder.API
		}
		if k.hook != 0 || len(k.dispatches) > 0 {
			h.all = append(h.all, k)
			i := slices.IndexFunc(printers, func(name string) bool { return !uses.declared[[2]string{fn.pkg.Dir, name}] })
			if i < 0 {
				k.form = leftOut
			} else {
				h.printers[fn.pkg.Dir] = printers[i]
			}
		}
	}
	return h
}

var printers = []string{"print", "println"}

// Name returns the name of the function with a number.
func (h *Hooks) Name(function int) string {
	if function < 1 || function > len(h.all) {
		return ""
	}
	return h.all[function-1].name
}

// IsNamed reports whether -op names that function.
func (h *Hooks) IsNamed(function int) bool {
	return h.Name(function) != "" && h.all[function-1].hook&recorder.Named != 0
}

func (fn *function) declared() string {
	if fn.decl == nil {
		return ""
	}
	return fn.decl.Name.Name
}

// uses says how identifiers are used, whatever they refer to.
type uses struct {
	inTests, asValue map[string]bool
	// declared holds, with their folder, the names of printers that may be the user's own.
	declared map[[2]string]bool
}

func (c *Code) uses() uses {
	u := uses{inTests: map[string]bool{}, asValue: map[string]bool{}, declared: map[[2]string]bool{}}
	for _, f := range c.files {
		called, selected := map[ast.Node]bool{}, map[ast.Node]bool{}
		for n := range ast.Preorder(f.tree) {
			switch n := n.(type) {
			case *ast.CallExpr:
				called[n.Fun] = true
			case *ast.SelectorExpr:
				called[n.Sel], selected[n.Sel] = called[n], true
			case *ast.FuncDecl:
				called[n.Name] = true
				u.declared[[2]string{f.pkg.Dir, n.Name.Name}] = u.declared[[2]string{f.pkg.Dir, n.Name.Name}] || n.Recv == nil
			case *ast.Ident:
				u.inTests[n.Name] = u.inTests[n.Name] || f.isTest()
				if u.asValue[n.Name] = u.asValue[n.Name] || !called[n]; !called[n] && !selected[n] && slices.Contains(printers, n.Name) {
					u.declared[[2]string{f.pkg.Dir, n.Name}] = true
				}
			}
		}
	}
	return u
}

// router returns the kind of handler that the function is, or nil.
func (fn *function) router() *router {
	params := fn.typ.Params.List
	for _, r := range routers {
		if fn.typ.Params.NumFields() != r.params || len(params) != r.params {
			continue
		}
		if _, isPointer := params[r.params-1].Type.(*ast.StarExpr); fn.isType(params[r.params-1].Type, r.pkg, r.typ) &&
			(r.params == 1 || fn.isType(params[0].Type, "net/http", "ResponseWriter") && isPointer) {
			return r
		}
	}
	return nil
}

// passesOn reports whether a handler calls gin's Next, or a handler that a function around it was given.
func (fn *function) passesOn() bool {
	given := func(e ast.Expr) bool {
		for outer := fn.outer; outer != nil && outer.typ != nil; outer = outer.outer {
			for _, field := range outer.typ.Params.List {
				if slices.ContainsFunc(field.Names, func(id *ast.Ident) bool { return isIdent(e, id.Name) }) {
					return true
				}
			}
		}
		return false
	}
	params := fn.typ.Params.List
	for n := range ast.Preorder(fn.body) {
		if call, ok := n.(*ast.CallExpr); ok {
			switch sel, ok := call.Fun.(*ast.SelectorExpr); {
			case !ok && given(call.Fun) && len(call.Args) == len(params), ok && sel.Sel.Name == "ServeHTTP" && given(sel.X):
				return true
			case ok && sel.Sel.Name == "Next" && len(params[0].Names) > 0 && isIdent(sel.X, params[0].Names[0].Name):
				return true
			}
		}
	}
	return false
}

// isType reports whether an expression names a type of any major version of a package, or a pointer to that.
func (f *file) isType(e ast.Expr, pkg, name string) bool {
	if star, ok := e.(*ast.StarExpr); ok {
		e = star.X
	}
	is := func(importPath string) bool { return importPath == pkg || strings.HasPrefix(importPath, pkg+"/v") }
	sel, ok := e.(*ast.SelectorExpr)
	if !ok {
		return isIdent(e, name) && is(f.pkg.ImportPath())
	}
	return sel.Sel.Name == name && slices.ContainsFunc(f.tree.Imports, func(spec *ast.ImportSpec) bool {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		return is(importPath) && (spec.Name == nil && isIdent(sel.X, path.Base(pkg)) || spec.Name != nil && isIdent(sel.X, spec.Name.Name))
	})
}

func isIdent(e ast.Expr, name string) bool {
	id, ok := e.(*ast.Ident)
	return ok && id.Name == name
}

// dispatches returns the statements of a body that call ServeHTTP, without those of its literals.
func dispatches(body *ast.BlockStmt) (found []ast.Stmt) {
	ast.Inspect(body, func(n ast.Node) bool {
		var list []ast.Stmt
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.BlockStmt:
			list = n.List
		case *ast.CaseClause:
			list = n.Body
		case *ast.CommClause:
			list = n.Body
		}
		for _, stmt := range list {
			if expr, ok := stmt.(*ast.ExprStmt); ok {
				if call, ok := expr.X.(*ast.CallExpr); ok {
					if sel, ok := call.Fun.(*ast.SelectorExpr); ok && sel.Sel.Name == "ServeHTTP" {
						found = append(found, stmt)
					}
				}
			}
		}
		return true
	})
	return found
}
