package facts

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
)

// MayRecurse reports whether a function may be on the stack twice.
func (p Package) MayRecurse(fn *source.Func) bool {
	s := &CallSearch{Seen: map[ast.Node]bool{}}
	return s.Leaves(p, fn.Decl.Body) || s.Seen[fn.Decl]
}

// Reaches reports whether n mentions a function, or another of the package that reaches it.
func (p Package) Reaches(n ast.Node, fn *source.Func) bool {
	seen := map[*ast.FuncDecl]bool{}
	for todo := []ast.Node{n}; len(todo) > 0 && !seen[fn.Decl]; todo = todo[1:] {
		for _, id := range syntax.Nodes[*ast.Ident](p.CursorOf(todo[0])) {
			if callee := p.DeclarationOf(&ast.CallExpr{Fun: id}); callee != nil && !seen[callee.Decl] {
				seen[callee.Decl], todo = true, append(todo, callee.Decl.Body)
			}
		}
	}
	return seen[fn.Decl]
}

// SeesCallers reports whether code could tell that it was moved into another
// function, because it calls recover or may, at some depth, look at the stack.
// The packages that can look, such as runtime and log, are all unknown code.
func (p Package) SeesCallers(n ast.Node) bool {
	for c, call := range syntax.Nodes[*ast.CallExpr](p.CursorOf(n)) {
		if p.Callee(call) == "recover" && syntax.FuncOf(c) == syntax.FuncOf(p.CursorOf(n)) {
			return true
		}
	}
	return p.runsUnknown(n)
}

// runsUnknown reports whether n may, at some depth, run code that cannot be read.
func (p Package) runsUnknown(n ast.Node) bool {
	return (&CallSearch{Seen: map[ast.Node]bool{}}).Leaves(p, n)
}

// A CallSearch walks the static call graph. To mention a function, or to hold
// a function literal, counts as a call of it.
type CallSearch struct {
	Seen map[ast.Node]bool // the declarations and literals that were entered
}

// maxFuncsSearched bounds the time of a search. What lies beyond is unknown.
const maxFuncsSearched = 200

// Leaves reports whether control may leave the known graph from n: by a dynamic
// call, or into a library that is not closed or that is handed code.
func (s *CallSearch) Leaves(p Package, n ast.Node) bool {
	for n := range ast.Preorder(n) {
		switch n := n.(type) {
		case *ast.Ident:
			if fn, ok := p.Info.Uses[n].(*types.Func); ok && s.leavesIn(p, fn) {
				return true
			}
		case *ast.RangeStmt:
			// A type parameter may stand for a function.
			if t := p.Under(n.X); (syntax.Is[*types.Signature](t) || syntax.Is[*types.Interface](t)) && s.unknownFunc(p, n.X) {
				return true
			}
		case *ast.CallExpr:
			if s.leavesAt(p, n) {
				return true
			}
		}
	}
	return false
}

func (s *CallSearch) leavesIn(p Package, obj *types.Func) bool {
	if recv := obj.Signature().Recv(); recv != nil && types.IsInterface(recv.Type()) {
		return true
	}
	listed := p.Program.Listed(obj.Pkg().Path())
	if listed == nil || !listed.InMainModule() && obj.Pkg() != p.Pkg.Types {
		return !stdlib.IsClosed(obj.Pkg())
	}
	fn := p.Program.Declaration(obj)
	if fn == nil || fn.Decl.Body == nil || fn.File.Pkg.Err != nil || Constrained(fn.File) {
		return true
	}
	return s.enter(p.in(fn.File.Pkg), fn.Decl, fn.Decl.Body)
}

func (s *CallSearch) enter(p Package, fn ast.Node, body *ast.BlockStmt) bool {
	if s.Seen[fn] {
		return false
	}
	s.Seen[fn] = true
	return len(s.Seen) > maxFuncsSearched || s.Leaves(p, body)
}

func (s *CallSearch) leavesAt(p Package, call *ast.CallExpr) bool {
	if tv := p.Info.Types[call.Fun]; tv.IsType() || tv.IsBuiltin() {
		return false
	}
	fn := typeutil.StaticCallee(p.Info, call)
	if fn == nil {
		return s.unknownFunc(p, call.Fun)
	}
	if _, known := p.ContractOf(call); known || !stdlib.IsClosed(fn.Pkg()) {
		return false // leavesIn judges the function itself
	}
	operands := slices.Clone(call.Args)
	if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && p.Info.Selections[sel] != nil {
		if carriesCode(fn.Signature().Recv().Type(), map[types.Type]bool{}) {
			operands = append(operands, sel.X)
		}
	}
	// These two call the functions that they are given, and no methods.
	generic := fn.Pkg().Path() == "slices" || fn.Pkg().Path() == "maps"
	return slices.ContainsFunc(operands, func(e ast.Expr) bool {
		if syntax.Is[*types.Signature](p.Under(e)) {
			return s.unknownFunc(p, e)
		}
		return !generic && carriesCode(p.Info.TypeOf(e), map[types.Type]bool{})
	})
}

// unknownFunc reports whether the function that e yields is one that the search
// does not otherwise see.
func (s *CallSearch) unknownFunc(p Package, e ast.Expr) bool {
	e = ast.Unparen(e)
	if v := p.Local(e); v != nil {
		literal, ok := p.OnlyValue(v).(*ast.FuncLit)
		return !ok || s.enter(p, literal, literal.Body)
	}
	if fn := typeutil.StaticCallee(p.Info, &ast.CallExpr{Fun: e}); fn != nil {
		return fn.Signature().Recv() != nil && stdlib.IsClosed(fn.Pkg()) // its receiver may carry code
	}
	if call, ok := e.(*ast.CallExpr); ok {
		// What a closed package returns is its own or an operand, which the search sees.
		fn := typeutil.StaticCallee(p.Info, call)
		return fn == nil || !stdlib.IsClosed(fn.Pkg())
	}
	return !syntax.Is[*ast.FuncLit](e)
}

// carriesCode reports whether a library could find a function, or a method from
// outside the closed packages, in a value of type t.
func carriesCode(t types.Type, seen map[types.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	if named, ok := types.Unalias(t).(*types.Named); ok && !stdlib.IsClosed(named.Obj().Pkg()) && types.NewMethodSet(types.NewPointer(t)).Len() > 0 {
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

// MayRunLong returns a part of a loop that may wait, or run the function again, or nil.
// Many goroutines or levels could each hold their largest array meanwhile.
func (p Package) MayRunLong(loop syntax.Cursor) (found ast.Node) {
	// The predicate of FieldsFuncSeq may do anything.
	walksText := func(n ast.Node) bool {
		return stdlib.IsTextIterator(p.Callee(n)) && !strings.Contains(p.Callee(n), "Func")
	}
	p.EffectsBy(loop.Node(), func(c syntax.Cursor) Effect {
		n := c.Node()
		if r, ok := loop.Node().(*ast.RangeStmt); ok && syntax.Within(n.Pos(), r.X) {
			return 0 // it runs before there is an array
		}
		if stmt, _ := syntax.StatementOf(c); found != nil || p.OwnEffect(c)&Acts == 0 || syntax.Is[*ast.ReturnStmt](stmt.Node()) || p.onlyFormats(n) {
			return 0
		}
		r, ok := n.(*ast.RangeStmt)
		if ok && !syntax.Is[*types.Map](p.Under(r.X)) && !walksText(r.X) {
			found = r.X
		} else if !ok && !walksText(n) {
			found = n
		}
		return 0
	})
	return found
}

// onlyFormats reports whether n is a call that formats in memory, and runs no code of the user's.
func (p Package) onlyFormats(n ast.Node) bool {
	name := p.Callee(n)
	inMemory := name == "errors.New" || name == "fmt.Errorf" || strings.HasPrefix(name, "fmt.Sprint") || strings.HasPrefix(name, "fmt.Append") ||
		strings.HasPrefix(name, "fmt.Fprint") && stdlib.IsTextBuffer(syntax.Pointee(p.Info.TypeOf(n.(*ast.CallExpr).Args[0])))
	return inMemory && !p.runsUnknown(n)
}
