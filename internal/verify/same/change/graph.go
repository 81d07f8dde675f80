package change

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/unheap/unheap/internal/code/source"
)

// A linker builds a call graph that errs toward too many calls. It only says
// where to look: probes tell what a call really reached.
type linker struct {
	*Version
	// methods holds units by a method's name. values holds, by signature, the units
	// that are used as function values or hold a function literal.
	methods, values map[string][]*Unit
}

func (v *Version) link() {
	l := &linker{v, map[string][]*Unit{}, map[string][]*Unit{}}
	for _, u := range v.Units {
		if u.Func != nil && u.Func.Signature().Recv() != nil {
			l.methods[u.Func.Name()] = append(l.methods[u.Func.Name()], u)
		}
		for c := range u.cursor().Preorder((*ast.FuncLit)(nil), (*ast.Ident)(nil)) {
			l.addValue(u, c)
		}
	}
	for _, u := range v.Units {
		for c := range u.cursor().Preorder((*ast.Ident)(nil), (*ast.CallExpr)(nil), (*ast.CompositeLit)(nil)) {
			switch n := c.Node().(type) {
			case *ast.Ident:
				l.use(u, u.File.Pkg.Info.Uses[n])
			case *ast.CallExpr:
				l.call(u, n)
			case *ast.CompositeLit: // whoever gets an error will ask it about itself
				if t := u.File.Pkg.Info.TypeOf(n); t != nil && types.NewMethodSet(types.NewPointer(t)).Lookup(nil, "Error") != nil {
					l.methodsOf(u, t, 1)
				}
			}
		}
	}
}

func (u *Unit) cursor() inspector.Cursor {
	c, _ := u.File.Cursor.FindByPos(u.Node.Pos(), u.Node.End())
	return c
}

func (l *linker) addValue(u *Unit, c inspector.Cursor) {
	info := u.File.Pkg.Info
	t := info.TypeOf(c.Node().(ast.Expr))
	if id, ok := c.Node().(*ast.Ident); ok {
		if c.ParentEdgeKind() == edge.SelectorExpr_Sel {
			c = c.Parent()
			t = info.TypeOf(c.Node().(ast.Expr))
		}
		if _, isFunc := info.Uses[id].(*types.Func); !isFunc || c.ParentEdgeKind() == edge.CallExpr_Fun {
			return
		}
		u = l.Unit(info.Uses[id])
	}
	if sig, ok := t.(*types.Signature); ok && u != nil && c.ParentEdgeKind() != edge.CallExpr_Fun {
		l.values[Signature(sig)] = append(l.values[Signature(sig)], u)
	}
}

func connect(caller *Unit, callees ...*Unit) {
	for _, callee := range callees {
		if callee != nil && callee != caller && !slices.Contains(caller.Callees, callee) {
			caller.Callees, callee.Callers = append(caller.Callees, callee), append(callee.Callers, caller)
		}
	}
}

func (l *linker) use(u *Unit, obj types.Object) {
	if obj == nil {
		return
	}
	used := l.Unit(obj)
	connect(u, used)
	if used != nil && used.Func == nil && u.Func != nil && u.Func.Name() == "init" {
		connect(used, u) // what the variable holds may be init's work
	}
	fn, ok := obj.(*types.Func)
	if !ok || fn.Signature().Recv() == nil || !types.IsInterface(fn.Signature().Recv().Type()) {
		return
	}
	for _, m := range l.methods[fn.Name()] {
		if sig := m.Func.Signature(); sig.Params().Len() == fn.Signature().Params().Len() && sig.Results().Len() == fn.Signature().Results().Len() {
			connect(u, m)
		}
	}
}

func (l *linker) call(u *Unit, call *ast.CallExpr) {
	info := u.File.Pkg.Info
	switch callee := typeutil.Callee(info, call).(type) {
	case *types.Builtin:
	case *types.Func:
		if !l.Owns(callee.Pkg()) { // as fmt calls String, and sort calls Less
			for _, arg := range call.Args {
				l.methodsOf(u, info.TypeOf(arg), 3)
			}
		}
	default:
		if sig, ok := source.Under(info.TypeOf(call.Fun)).(*types.Signature); ok && !info.Types[call.Fun].IsType() {
			connect(u, l.values[Signature(sig)]...)
		}
	}
}

// methodsOf connects a unit to the exported methods of a type and its parts.
func (l *linker) methodsOf(u *Unit, t types.Type, depth int) {
	if t == nil || depth == 0 {
		return
	}
	if named, ok := types.Unalias(t).(*types.Named); ok {
		if !l.Owns(named.Obj().Pkg()) {
			return
		}
		for m := range named.Methods() {
			if m.Exported() {
				connect(u, l.Unit(m))
			}
		}
	}
	switch t := t.Underlying().(type) {
	case *types.Struct:
		for f := range t.Fields() {
			if f.Exported() {
				l.methodsOf(u, f.Type(), depth-1)
			}
		}
	case interface{ Elem() types.Type }:
		l.methodsOf(u, t.Elem(), depth-1)
	}
}

// spread tells all that may call a changed unit of its statements.
func spread(changed *Unit) {
	distance := map[*Unit]int{changed: 0}
	for queue := []*Unit{changed}; len(queue) > 0; queue = queue[1:] {
		u := queue[0]
		if len(u.Reaches) == 0 || distance[u] < u.Distance {
			u.Distance = distance[u]
		}
		u.Reaches = append(u.Reaches, changed.Changed...)
		for _, caller := range u.Callers {
			if _, seen := distance[caller]; !seen {
				distance[caller], queue = distance[u]+1, append(queue, caller)
			}
		}
	}
}

// Mentions reports whether a unit, or what it calls by name within depth calls,
// names a type.
func (v *Version) Mentions(u *Unit, name *types.TypeName, depth int) bool {
	info := u.File.Pkg.Info
	for n := range ast.Preorder(u.Node) {
		id, ok := n.(*ast.Ident)
		if !ok || info.Uses[id] == nil {
			continue
		}
		if callee := v.Unit(info.Uses[id]); info.Uses[id] == name || depth > 0 && callee != nil && v.Mentions(callee, name, depth-1) {
			return true
		}
	}
	return false
}
