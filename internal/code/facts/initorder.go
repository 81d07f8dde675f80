package facts

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"

	"github.com/unheap/unheap/internal/code/syntax"
)

// KeepsInitOrder declines unless the package starts up as it did before the change.
//
// Go orders the initialisers of variables by the names that they mention, at any
// depth, and the type checker has worked that order out. A change that adds or
// removes a mention may alter it, so the two orders must agree. A new variable must
// also be ready for its first use. Go sees to that, unless the use lies behind a
// dynamic call of a method. No other package can come sooner, since only this
// one's initialisers can hand out its functions.
func (p Package) KeepsInitOrder(after Package) error {
	var was, now []string
	stays := map[string]bool{}
	for i, init := range after.Info.InitOrder {
		if v := init.Lhs[0]; v.Name() != "_" && p.Pkg.Types.Scope().Lookup(v.Name()) == nil {
			if err := after.readyInTime(v, after.Info.InitOrder[:i]); err != nil {
				return err
			}
			continue
		}
		now, stays[after.label(init)] = append(now, after.label(init)), true
	}
	for _, init := range p.Info.InitOrder {
		if label := p.label(init); stays[label] { // or it has become a constant
			was = append(was, label)
		}
	}
	if slices.Equal(was, now) {
		return nil
	}
	// What only computes from constants may be done at any time.
	inert := map[string]bool{}
	for _, init := range after.Info.InitOrder {
		if after.FileOf(init.Rhs.Pos()) == nil {
			continue // it is cgo's
		}
		computes := after.Effects(init.Rhs)&^Panics == 0 || after.Callee(init.Rhs) == "errors.New" && after.Effects(init.Rhs.(*ast.CallExpr).Args[0]) == 0
		inert[after.label(init)] = computes && !after.dependsOn(isVariable, init.Rhs)
	}
	isInert := func(label string) bool { return inert[label] }
	if !slices.Equal(slices.DeleteFunc(was, isInert), slices.DeleteFunc(now, isInert)) {
		return errors.New("the package's variables would be initialised in another order")
	}
	return nil
}

// label tells an initialiser from the others, before a change and after it.
func (p Package) label(init *types.Initializer) string {
	if name := init.Lhs[0].Name(); name != "_" || p.FileOf(init.Rhs.Pos()) == nil {
		return name
	}
	return p.Text(init.Rhs)
}

func isVariable(obj types.Object) bool { return syntax.Is[*types.Var](obj) }

// readyInTime declines if an earlier initialiser could use v unseen.
func (p Package) readyInTime(v *types.Var, earlier []*types.Initializer) error {
	// The order of other builds is not known. If v waits for no variable, only
	// the files that sort before its own can come first.
	home, waits := filepath.Base(p.FileOf(v.Pos()).Path), p.dependsOn(isVariable, p.Initializer(v))
	if p.outsideBuild("", func(base string, f *ast.File) bool { return f != nil && (waits || base < home) && callsAtStart(f) }) {
		return errors.New("another build initialises a variable by a call, which could come before the new variable is ready")
	}
	var methods []ast.Node
	for _, f := range p.Pkg.Files() {
		for _, fn := range f.Funcs() {
			if fn.Decl.Recv != nil {
				methods = append(methods, fn.Decl)
			}
		}
	}
	if !p.dependsOn(func(obj types.Object) bool { return obj == v }, methods...) {
		return nil
	}
	for _, init := range earlier {
		if p.FileOf(init.Rhs.Pos()) != nil && p.Effects(init.Rhs)&Acts != 0 && p.runsUnknown(init.Rhs) {
			return fmt.Errorf("the initialisation of %s could call a method before the new variable is ready", init.Lhs[0].Name())
		}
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
				return !syntax.Is[*ast.FuncLit](n)
			})
		}
	}
	return found
}

// dependsOn reports whether a chain of mentions leads from some code to a function
// or a package-level variable that matches. It is the dependency by which Go orders
// initialisation, and so, unlike a CallSearch, it does not see dynamic calls.
func (p Package) dependsOn(match func(types.Object) bool, queue ...ast.Node) bool {
	seen := map[types.Object]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		for n := range ast.Preorder(queue[0]) {
			id, _ := n.(*ast.Ident)
			obj := p.Info.Uses[id]
			fn, isFunc := obj.(*types.Func)
			if isFunc {
				obj = fn.Origin()
			}
			if obj == nil || obj.Pkg() != p.Pkg.Types || seen[obj] || !isFunc && (!syntax.IsGlobal(obj) || !syntax.Is[*types.Var](obj)) || p.FileOf(obj.Pos()) == nil {
				continue
			}
			if seen[obj] = true; match(obj) {
				return true
			}
			queue = append(queue, p.Definition(obj).Parent().Node())
		}
	}
	return false
}
