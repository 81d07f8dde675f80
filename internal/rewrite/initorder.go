package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/source"
)

// declareEarly declares a package-level variable above the site's function, if
// it will be ready in time. The nodes are the code that its value is made from.
func (c *change) declareEarly(decl string, value ...ast.Node) error {
	err := c.readyInTime(c.file, c.fn.Decl.Pos(), value...)
	if err == nil {
		c.declare(decl)
	}
	return err
}

// readyInTime declines unless the site's function can start to use a variable
// that is declared at pos with the given value.
//
// Go initialises next the first variable whose dependencies are done, and finds
// those by the names that are mentioned. So if our value mentions no variable,
// only the initialisers above it can run first; otherwise any can. Of those:
//
//   - One that does not mention the function can still reach it, by a dynamic
//     call of a method that does. It would find our variable unset.
//   - One that mentions the function now waits for ours, so the others may pass
//     it. That shows if either side has an effect that the other can see.
//
// No other package can call the function sooner, since only this package's
// initialisers can hand it out.
func (c *change) readyInTime(file *source.File, pos token.Pos, value ...ast.Node) error {
	isSelf := func(obj types.Object) bool { return obj == c.info.Defs[c.fn.Decl.Name] }
	waits := slices.ContainsFunc(value, func(n ast.Node) bool {
		return c.dependsOn(n, func(obj types.Object) bool { return is[*types.Var](obj) })
	})
	var methods []ast.Node
	for _, f := range c.pkg.Files {
		for _, fn := range f.Funcs() {
			if fn.Decl.Recv != nil {
				methods = append(methods, fn.Decl)
			}
		}
	}
	var delayed, passing effect
	var firstDelayed, dynamic *ast.ValueSpec
	for _, f := range c.pkg.Files {
		for at, spec := range nodes[*ast.ValueSpec](f.Cursor) {
			below := f == file && spec.Pos() > pos || f.Name > file.Name
			if role(at.Parent()) != edge.File_Decls || below && !waits || len(spec.Values) == 0 || c.callee(spec.Values[0]) == "errors.New" && c.info.Types[spec.Values[0].(*ast.CallExpr).Args[0]].Value != nil {
				continue
			}
			does := c.effects(spec)
			if c.dependsOn(spec, isSelf) {
				delayed, firstDelayed = delayed|does, spec
				continue
			}
			passing |= does
			if does&acts != 0 && c.runsUnknown(spec) {
				dynamic = spec
			}
		}
	}
	switch {
	case dynamic != nil && (c.fn.Decl.Recv != nil || c.anyDependsOn(methods, isSelf)):
		return declinef("the initialisation of %s could call %s before the new variable is ready", dynamic.Names[0].Name, c.fn.Name())
	case firstDelayed != nil && (passing&(stores|acts) != 0 || delayed&(stores|acts) != 0 && passing&reads != 0):
		return declinef("%s and another variable would be initialised in another order", firstDelayed.Names[0].Name)
	case c.outsideBuild("", func(name string, f *ast.File) bool {
		return f != nil && (waits || name < filepath.Base(file.Path)) && callsAtStart(f)
	}):
		return declinef("another build initialises a variable by a call, which could come before the new variable is ready")
	}
	return nil
}

// callsAtStart reports whether a file, of which only the syntax is known, may
// run the package's code to initialise a variable.
func callsAtStart(f *ast.File) bool {
	found := false
	for _, decl := range f.Decls {
		if gen, ok := decl.(*ast.GenDecl); ok && gen.Tok == token.VAR {
			ast.Inspect(gen, func(n ast.Node) bool {
				if call, ok := n.(*ast.CallExpr); ok {
					found = found || !slices.Contains([]string{"make", "new", "[]byte", "errors.New", "regexp.MustCompile"}, types.ExprString(call.Fun))
				}
				return !is[*ast.FuncLit](n)
			})
		}
	}
	return found
}

// dependsOn reports whether a chain of mentions leads from n to a function or a
// package-level variable that matches. It is the dependency by which Go orders
// initialisation, and so, unlike a callSearch, it does not see dynamic calls.
func (u unit) dependsOn(n ast.Node, match func(types.Object) bool) bool {
	return u.anyDependsOn([]ast.Node{n}, match)
}

func (u unit) anyDependsOn(queue []ast.Node, match func(types.Object) bool) bool {
	seen := map[types.Object]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		for n := range ast.Preorder(queue[0]) {
			id, _ := n.(*ast.Ident)
			obj := u.info.Uses[id]
			fn, isFunc := obj.(*types.Func)
			if isFunc {
				obj = fn.Origin()
			}
			if obj == nil || obj.Pkg() != u.pkg.Types || seen[obj] || !isFunc && (!isGlobal(obj) || !is[*types.Var](obj)) || u.fileOf(obj.Pos()) == nil {
				continue
			}
			if seen[obj] = true; match(obj) {
				return true
			}
			queue = append(queue, u.definition(obj).Parent().Node())
		}
	}
	return false
}
