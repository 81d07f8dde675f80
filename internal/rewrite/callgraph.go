package rewrite

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/unheap/unheap/internal/code/source"
)

// mayRecurse reports whether the site's function may be on the stack twice.
func (t target) mayRecurse() bool {
	s := &callSearch{seen: map[ast.Node]bool{}}
	return s.leaves(t.unit, t.fn.Decl.Body) || s.seen[t.fn.Decl]
}

// callersOf returns the functions of the package that mention fn, but for tests.
func (u unit) callersOf(fn *source.Func) []*source.Func {
	if u.memo.callers == nil {
		u.memo.callers = map[*ast.FuncDecl][]*source.Func{}
		for _, f := range u.pkg.Files {
			for _, caller := range f.Funcs() {
				for _, id := range nodes[*ast.Ident](caller.Cursor) {
					if obj, ok := u.info.Uses[id].(*types.Func); ok && !f.IsTest() && obj.Pkg() == u.pkg.Types {
						if callee := u.pkg.Func(source.FuncName(obj.Origin())); callee != nil {
							u.memo.callers[callee.Decl] = append(u.memo.callers[callee.Decl], caller)
						}
					}
				}
			}
		}
	}
	return u.memo.callers[fn.Decl]
}

// servesRecursion reports whether fn is part of a cycle of the package's
// functions, or is called from one at some depth.
func (u unit) servesRecursion(fn *source.Func) bool {
	return u.memo.servesRecursion.get(fn.Decl, func() bool {
		u.memo.servesRecursion.get(fn.Decl, func() bool { return true }) // for the search that comes back here
		return slices.ContainsFunc(u.callersOf(fn), u.servesRecursion)
	})
}

// seesCallers reports whether code could tell that it was moved into another
// function, because it calls recover or may, at some depth, look at the stack.
// The packages that can look, such as runtime and log, are all unknown code.
func (u unit) seesCallers(n ast.Node) bool {
	for c, call := range nodes[*ast.CallExpr](u.cursorOf(n)) {
		if u.callee(call) == "recover" && funcOf(c) == funcOf(u.cursorOf(n)) {
			return true
		}
	}
	return u.runsUnknown(n)
}

// runsUnknown reports whether n may, at some depth, run code that cannot be read.
func (u unit) runsUnknown(n ast.Node) bool {
	return (&callSearch{seen: map[ast.Node]bool{}}).leaves(u, n)
}

// A callSearch walks the static call graph. To mention a function, or to hold
// a function literal, counts as a call of it.
type callSearch struct {
	seen map[ast.Node]bool // the declarations and literals that were entered
}

// maxFuncsSearched bounds the time of a search. What lies beyond is unknown.
const maxFuncsSearched = 200

// leaves reports whether control may leave the known graph from n: by a dynamic
// call, or into a library that is not closed or that is handed code.
func (s *callSearch) leaves(u unit, n ast.Node) bool {
	for n := range ast.Preorder(n) {
		switch n := n.(type) {
		case *ast.Ident:
			if fn, ok := u.info.Uses[n].(*types.Func); ok && s.leavesIn(u, fn) {
				return true
			}
		case *ast.RangeStmt:
			// A type parameter may stand for a function.
			if t := u.under(n.X); (is[*types.Signature](t) || is[*types.Interface](t)) && s.unknownFunc(u, n.X) {
				return true
			}
		case *ast.CallExpr:
			if s.leavesAt(u, n) {
				return true
			}
		}
	}
	return false
}

func (s *callSearch) leavesIn(u unit, obj *types.Func) bool {
	if recv := obj.Signature().Recv(); recv != nil && types.IsInterface(recv.Type()) {
		return true
	}
	listed := u.program.Listed(obj.Pkg().Path())
	if listed == nil || !listed.InMainModule() && obj.Pkg() != u.pkg.Types {
		return !isClosed(obj.Pkg())
	}
	fn := u.program.Declaration(obj)
	if fn == nil || fn.Decl.Body == nil || fn.File.Pkg.Err != nil || constrained(fn.File) {
		return true
	}
	if fn.File.Pkg != u.pkg {
		u = newUnit(u.program, fn.File.Pkg)
	}
	return s.enter(u, fn.Decl, fn.Decl.Body)
}

func (s *callSearch) enter(u unit, fn ast.Node, body *ast.BlockStmt) bool {
	if s.seen[fn] {
		return false
	}
	s.seen[fn] = true
	return len(s.seen) > maxFuncsSearched || s.leaves(u, body)
}

func (s *callSearch) leavesAt(u unit, call *ast.CallExpr) bool {
	if tv := u.info.Types[call.Fun]; tv.IsType() || tv.IsBuiltin() {
		return false
	}
	fn := typeutil.StaticCallee(u.info, call)
	if fn == nil {
		return s.unknownFunc(u, call.Fun)
	}
	if _, known := u.contractOf(call); known || !isClosed(fn.Pkg()) {
		return false // leavesIn judges the function itself
	}
	operands := slices.Clone(call.Args)
	if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && u.info.Selections[sel] != nil {
		if carriesCode(fn.Signature().Recv().Type(), map[types.Type]bool{}) {
			operands = append(operands, sel.X)
		}
	}
	// These two call the functions that they are given, and no methods.
	generic := fn.Pkg().Path() == "slices" || fn.Pkg().Path() == "maps"
	return slices.ContainsFunc(operands, func(e ast.Expr) bool {
		if is[*types.Signature](u.under(e)) {
			return s.unknownFunc(u, e)
		}
		return !generic && carriesCode(u.info.TypeOf(e), map[types.Type]bool{})
	})
}

// unknownFunc reports whether the function that e yields is one that the search
// does not otherwise see.
func (s *callSearch) unknownFunc(u unit, e ast.Expr) bool {
	e = ast.Unparen(e)
	if v := u.local(e); v != nil {
		literal, ok := u.onlyValue(v).(*ast.FuncLit)
		return !ok || s.enter(u, literal, literal.Body)
	}
	if fn := typeutil.StaticCallee(u.info, &ast.CallExpr{Fun: e}); fn != nil {
		return fn.Signature().Recv() != nil && isClosed(fn.Pkg()) // its receiver may carry code
	}
	return !is[*ast.FuncLit](e) && !u.callsClosed(e)
}

// callsClosed reports whether e is a call into a closed package. A function that
// it returns is that package's or one of its operands, which the search sees.
func (u unit) callsClosed(e ast.Expr) bool {
	call, ok := e.(*ast.CallExpr)
	return ok && typeutil.StaticCallee(u.info, call) != nil && isClosed(typeutil.StaticCallee(u.info, call).Pkg())
}

// closedPackages never look at the stack, and keep no registry of hooks, so they
// run no code of the user's but what their operands carry.
var closedPackages = strings.Fields(`bufio bytes cmp crypto/md5 crypto/sha1 crypto/sha256 crypto/sha512 crypto/subtle
	encoding/base32 encoding/base64 encoding/binary encoding/hex errors fmt hash/adler32 hash/crc32 hash/crc64 html io
	maps math math/big math/bits net/netip net/url path path/filepath regexp slices sort strconv strings sync sync/atomic
	time unicode unicode/utf16 unicode/utf8`)

func isClosed(pkg *types.Package) bool {
	return pkg != nil && slices.Contains(closedPackages, pkg.Path())
}

// carriesCode reports whether a library could find a function, or a method from
// outside the closed packages, in a value of type t.
func carriesCode(t types.Type, seen map[types.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	if named, ok := types.Unalias(t).(*types.Named); ok && !isClosed(named.Obj().Pkg()) && types.NewMethodSet(types.NewPointer(t)).Len() > 0 {
		return true
	}
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return false
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return carriesCode(f.Type(), seen) })
	case *types.Map:
		return carriesCode(t.Key(), seen) || carriesCode(t.Elem(), seen)
	case interface{ Elem() types.Type }:
		return carriesCode(t.Elem(), seen)
	}
	return true
}
