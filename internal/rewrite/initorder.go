package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
)

// keepsInitOrder declines unless the package starts up as it did before the change.
//
// Go orders the initialisers of variables by the names that they mention, at any
// depth, and the type checker has worked that order out. A change that adds or
// removes a mention may alter it, so the two orders must agree. A new variable must
// also be ready for its first use. Go sees to that, unless the use lies behind a
// dynamic call of a method. No other package can come sooner, since only this
// one's initialisers can hand out its functions.
func (u unit) keepsInitOrder(after unit) error {
	var was, now []string
	stays := map[string]bool{}
	for i, init := range after.info.InitOrder {
		if v := init.Lhs[0]; v.Name() != "_" && u.pkg.Types.Scope().Lookup(v.Name()) == nil {
			if err := after.readyInTime(v, after.info.InitOrder[:i]); err != nil {
				return err
			}
			continue
		}
		now, stays[after.label(init)] = append(now, after.label(init)), true
	}
	for _, init := range u.info.InitOrder {
		if label := u.label(init); stays[label] { // or it has become a constant
			was = append(was, label)
		}
	}
	if slices.Equal(was, now) {
		return nil
	}
	// What only computes from constants may be done at any time.
	inert := map[string]bool{}
	for _, init := range after.info.InitOrder {
		if after.fileOf(init.Rhs.Pos()) == nil {
			continue // it is cgo's
		}
		computes := after.effects(init.Rhs)&^panics == 0 || after.callee(init.Rhs) == "errors.New" && after.effects(init.Rhs.(*ast.CallExpr).Args[0]) == 0
		inert[after.label(init)] = computes && !after.dependsOn(init.Rhs, isVariable)
	}
	isInert := func(label string) bool { return inert[label] }
	if !slices.Equal(slices.DeleteFunc(was, isInert), slices.DeleteFunc(now, isInert)) {
		return declinef("the package's variables would be initialised in another order")
	}
	return nil
}

// label tells an initialiser from the others, before a change and after it.
func (u unit) label(init *types.Initializer) string {
	if name := init.Lhs[0].Name(); name != "_" || u.fileOf(init.Rhs.Pos()) == nil {
		return name
	}
	return u.text(init.Rhs)
}

func isVariable(obj types.Object) bool { return is[*types.Var](obj) }

// readyInTime declines if an earlier initialiser could use v unseen.
func (u unit) readyInTime(v *types.Var, earlier []*types.Initializer) error {
	// The order of other builds is not known. If v waits for no variable, only
	// the files that sort before its own can come first.
	home, waits := filepath.Base(u.fileOf(v.Pos()).Path), u.dependsOn(u.initializer(v), isVariable)
	if u.outsideBuild("", func(base string, f *ast.File) bool { return f != nil && (waits || base < home) && callsAtStart(f) }) {
		return declinef("another build initialises a variable by a call, which could come before the new variable is ready")
	}
	var methods []ast.Node
	for _, f := range u.pkg.Files {
		for _, fn := range f.Funcs() {
			if fn.Decl.Recv != nil {
				methods = append(methods, fn.Decl)
			}
		}
	}
	if !u.anyDependsOn(methods, func(obj types.Object) bool { return obj == v }) {
		return nil
	}
	for _, init := range earlier {
		if u.fileOf(init.Rhs.Pos()) != nil && u.effects(init.Rhs)&acts != 0 && u.runsUnknown(init.Rhs) {
			return declinef("the initialisation of %s could call a method before the new variable is ready", init.Lhs[0].Name())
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
