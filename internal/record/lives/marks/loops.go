package marks

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/unheap/unheap/internal/code/source"
)

// A declaration is a function or a variable at the top of a test file.
type declaration struct {
	inspector.Cursor
	file *source.File
}

// reachable returns the declarations that benchmarks and calls of AllocsPerRun may
// run. To leave the rest alone saves the compiler's time, and for an external test often that of the package itself.
func (m *marker) reachable(ran []string, packages []*source.Package) (reached []declaration) {
	byMethod := map[string][]declaration{}
	for _, pkg := range packages {
		for _, file := range pkg.Files() {
			if !file.IsTest() {
				continue
			}
			file.Cursor.Inspect([]ast.Node{(*ast.FuncDecl)(nil), (*ast.ValueSpec)(nil)}, func(c inspector.Cursor) bool {
				d := declaration{c, file}
				switch n := c.Node().(type) {
				case *ast.ValueSpec:
					for _, name := range n.Names {
						m.declarations[pkg.Info.Defs[name]] = d
					}
				case *ast.FuncDecl:
					if m.declarations[pkg.Info.Defs[n.Name]] = d; n.Recv != nil {
						byMethod[n.Name.Name] = append(byMethod[n.Name.Name], d)
					}
				}
				fn, ok := c.Node().(*ast.FuncDecl)
				isBenchmark := ok && fn.Recv == nil && strings.HasPrefix(fn.Name.Name, "Benchmark")
				if isBenchmark && slices.Contains(ran, fn.Name.Name) || !isBenchmark && mentions(pkg.Info, c.Node(), isWorkload) {
					reached = append(reached, d)
				}
				return false
			})
		}
	}
	delete(m.declarations, nil)
	seen := map[declaration]bool{}
	for _, d := range reached {
		seen[d] = true
	}
	for i := 0; i < len(reached); i++ {
		mentions(reached[i].file.Pkg.Info, reached[i].Node(), func(obj types.Object) bool {
			var callees []declaration
			if fn, ok := obj.(*types.Func); ok && fn.Signature().Recv() != nil {
				callees = byMethod[fn.Name()] // it may be an interface's
			} else if d, ok := m.declarations[obj]; ok {
				callees = append(callees, d)
			}
			for _, d := range callees {
				if !seen[d] {
					seen[d], reached = true, append(reached, d)
				}
			}
			return false
		})
	}
	return reached
}

func isWorkload(obj types.Object) bool { return isTesting(obj, "AllocsPerRun", "B", "PB") }

// mentions reports whether n uses an object that satisfies f. n may be nil.
func mentions(info *types.Info, n ast.Node, f func(types.Object) bool) bool {
	if n == nil {
		return false
	}
	for n := range ast.Preorder(n) {
		if id, ok := n.(*ast.Ident); ok && info.Uses[id] != nil && f(info.Uses[id]) {
			return true
		}
	}
	return false
}

func (m *marker) isCount(obj types.Object) bool {
	return m.counts[obj] || isTesting(obj, "N", "Loop", "Next")
}

// findCounts follows b.N through assignments and parameters, and into what is made to its size.
func (m *marker) findCounts(reached []declaration) {
	for before := -1; before < len(m.counts); {
		before = len(m.counts)
		for _, d := range reached {
			info := d.file.Pkg.Info
			flows := func(to types.Object, from ast.Expr) {
				if to != nil && m.holdsCount(info, from) {
					m.counts[to] = true
				}
			}
			for n := range ast.Preorder(d.Node()) {
				switch n := n.(type) {
				case *ast.AssignStmt:
					for i := range min(len(n.Lhs), len(n.Rhs)) {
						if id, ok := n.Lhs[i].(*ast.Ident); ok {
							flows(info.ObjectOf(id), n.Rhs[i])
						}
					}
				case *ast.ValueSpec:
					for i := range min(len(n.Names), len(n.Values)) {
						flows(info.Defs[n.Names[i]], n.Values[i])
					}
				case *ast.CallExpr:
					signature, _ := info.TypeOf(n.Fun).(*types.Signature)
					if callee := typeutil.StaticCallee(info, n); callee != nil {
						signature = callee.Origin().Signature()
					}
					for i := 0; signature != nil && i < min(len(n.Args), signature.Params().Len()); i++ {
						flows(signature.Params().At(i), n.Args[i])
					}
				}
			}
		}
	}
}

// holdsCount reports whether e is b.N, a share of it, or a slice of that length.
func (m *marker) holdsCount(info *types.Info, e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return m.counts[info.Uses[e]]
	case *ast.SelectorExpr:
		return isTesting(info.Uses[e.Sel], "N")
	case *ast.BinaryExpr:
		return m.holdsCount(info, e.X) || m.holdsCount(info, e.Y)
	case *ast.CallExpr:
		return !info.Types[e.Fun].IsValue() && slices.ContainsFunc(e.Args, func(arg ast.Expr) bool { return m.holdsCount(info, arg) })
	}
	return false
}

// repeatsOp reports whether n is a loop whose every turn is an op.
func (m *marker) repeatsOp(n ast.Node) bool {
	if m.countsInBody(n) {
		return true
	}
	return m.countsInHeader(n) && !slices.ContainsFunc(slices.Collect(ast.Preorder(n)), m.countsInBody)
}

// countsInBody reports whether n is a loop that counts its turns and leaves at b.N, as
// one over the inputs may do inside one that never ends.
func (m *marker) countsInBody(n ast.Node) bool {
	var body []ast.Stmt
	switch loop := n.(type) {
	case *ast.RangeStmt:
		body = loop.Body.List
	case *ast.ForStmt:
		body = append(slices.Clone(loop.Body.List), loop.Post)
	}
	isCounter := func(obj types.Object) bool {
		return isTesting(obj, "Loop", "Next") || slices.ContainsFunc(body, func(s ast.Stmt) bool {
			step, ok := s.(*ast.IncDecStmt)
			return ok && mentions(m.info, step.X, func(stepped types.Object) bool { return stepped == obj })
		})
	}
	return slices.ContainsFunc(body, func(s ast.Stmt) bool {
		exit, ok := s.(*ast.IfStmt)
		if !ok || len(exit.Body.List) == 0 || !mentions(m.info, exit.Cond, m.isCount) || !mentions(m.info, exit.Cond, isCounter) {
			return false
		}
		switch exit.Body.List[len(exit.Body.List)-1].(type) {
		case *ast.ReturnStmt, *ast.BranchStmt:
			return true
		}
		return false
	})
}

func (m *marker) countsInHeader(n ast.Node) bool {
	switch loop := n.(type) {
	case *ast.RangeStmt:
		return m.holdsCount(m.info, loop.X)
	case *ast.ForStmt:
		if init, ok := loop.Init.(*ast.AssignStmt); ok && slices.ContainsFunc(init.Rhs, func(e ast.Expr) bool { return m.holdsCount(m.info, e) }) {
			return true
		}
		return loop.Cond != nil && mentions(m.info, loop.Cond, m.isCount)
	}
	return false
}
