package change

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/unheap/unheap/internal/code/source"
)

// pools is what a version puts in a sync.Pool, a library's pool or a free list.
type pools struct {
	// released holds what each function may put in one, if only through others.
	released map[*Unit]map[part]bool
	// freeLists holds the variables and fields that a constructor takes from when it need not allocate.
	freeLists map[types.Object]bool
}

// A part is a parameter, counted from the receiver, or what lies in one of its fields.
type part struct {
	param int
	field string
}

// Releases returns the parameters, counted from the receiver, that the function
// with a key may put in a pool, whole or in part.
func (v *Version) Releases(key string) (params []int) {
	for p := range v.released[v.byKey[key]] {
		params = append(params, p.param)
	}
	slices.Sort(params)
	return slices.Compact(params)
}

// NamesRelease reports whether the function with a key names one that puts
// something in a pool. A function that it returns may then call that.
func (v *Version) NamesRelease(key string) bool {
	u := v.byKey[key]
	if u == nil {
		return false
	}
	for n := range ast.Preorder(u.Node) {
		id, _ := n.(*ast.Ident)
		if fn, ok := u.File.Pkg.Info.Uses[id].(*types.Func); ok && (v.released[v.Unit(fn)] != nil || libraryPut.MatchString(fn.FullName())) {
			return true
		}
	}
	return false
}

// HoldsPool reports whether a type has a pool in a field.
func (v *Version) HoldsPool(t types.Type) bool {
	s, ok := t.Underlying().(*types.Struct)
	return ok && slices.ContainsFunc(slices.Collect(s.Fields()), func(f *types.Var) bool {
		return v.freeLists[f.Origin()] || f.Type().String() == "sync.Pool"
	})
}

func (v *Version) findPools() {
	v.pools = pools{map[*Unit]map[part]bool{}, map[types.Object]bool{}}
	funcs := slices.DeleteFunc(slices.Clone(v.Units), func(u *Unit) bool { return u.Func == nil })
	for _, u := range funcs {
		v.addFreeLists(u)
	}
	for grew := true; grew; {
		grew = false
		for _, u := range funcs {
			if parts := v.releasedBy(u); len(parts) > len(v.released[u]) {
				v.released[u], grew = parts, true
			}
		}
	}
}

// addFreeLists notes where a function that returns a new *T may get an old one instead.
func (v *Version) addFreeLists(u *Unit) {
	info, sig := u.File.Pkg.Info, u.Func.Signature()
	if sig.Results().Len() == 0 || !source.Is[*types.Pointer](sig.Results().At(0).Type()) {
		return
	}
	t, allocates, places := sig.Results().At(0).Type(), false, map[types.Object]bool{}
	has := func(e ast.Expr) bool { return info.TypeOf(e) != nil && types.Identical(info.TypeOf(e), t) }
	take := func(values []ast.Expr) {
		for _, e := range values {
			sel, _ := e.(*ast.SelectorExpr)
			// A link from one T to another is no list's head.
			if place := placeOf(info, e); place != nil && has(e) && (sel == nil || !has(sel.X)) {
				places[place] = true
			}
		}
	}
	for n := range ast.Preorder(u.Node) {
		switch n := n.(type) {
		case *ast.CallExpr:
			allocates = allocates || has(n) && source.Builtin(info, n) == "new"
		case *ast.UnaryExpr:
			allocates = allocates || has(n) && n.Op == token.AND
		case *ast.AssignStmt:
			take(n.Rhs)
		case *ast.ReturnStmt:
			take(n.Results)
		}
	}
	if allocates && !slices.ContainsFunc(source.Parameters(sig), func(p *types.Var) bool { return types.Identical(p.Type(), t) }) {
		maps.Copy(v.freeLists, places)
	}
}

// placeOf returns the field or the package's variable that an expression is, or
// is an element of, or nil.
func placeOf(info *types.Info, e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.IndexExpr:
		return placeOf(info, e.X)
	case *ast.UnaryExpr:
		if e.Op == token.ARROW {
			return placeOf(info, e.X)
		}
	case *ast.SelectorExpr:
		return placeOf(info, e.Sel)
	case *ast.Ident:
		if v, ok := info.Uses[e].(*types.Var); ok && (v.IsField() || v.Kind() == types.PackageVar) {
			return v.Origin()
		}
	}
	return nil
}

// A flow follows a function's parameters through its variables, in the order of its text.
type flow struct {
	*Version
	info  *types.Info
	holds map[types.Object]part
	// put holds what goes to a pool, and refilled the fields that get something new.
	put, refilled map[part]bool
}

// releasedBy leaves out a field that the function fills again: it has borrowed or
// grown a buffer, and the value lives on.
func (v *Version) releasedBy(u *Unit) map[part]bool {
	f := &flow{v, u.File.Pkg.Info, map[types.Object]part{}, map[part]bool{}, map[part]bool{}}
	for i, p := range source.Parameters(u.Func.Signature()) {
		f.holds[p] = part{param: i}
	}
	for n := range ast.Preorder(u.Node) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			for i, value := range n.Rhs {
				f.assign(n.Lhs[i], value)
			}
		case *ast.ValueSpec:
			for i, value := range n.Values {
				f.assign(n.Names[i], value)
			}
		case *ast.RangeStmt:
			if n.Value != nil {
				f.assign(n.Value, n.X)
			}
		case *ast.SendStmt:
			if f.freeLists[placeOf(f.info, n.Chan)] {
				f.release(n.Value, "")
			}
		case *ast.CallExpr:
			f.call(n)
		}
	}
	maps.DeleteFunc(f.put, func(p part, _ bool) bool { return f.refilled[p] })
	return f.put
}

// partOf returns the parameter whose memory an expression refers to.
func (f *flow) partOf(e ast.Expr) (p part, ok bool) {
	if t := f.info.TypeOf(e); t == nil || source.Is[*types.Basic](t) {
		return p, false
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		p, ok = f.holds[f.info.ObjectOf(e)]
	case *ast.SelectorExpr:
		if p, ok = f.partOf(e.X); p.field == "" {
			p.field = e.Sel.Name
		}
	case *ast.IndexExpr:
		return f.partOf(e.X)
	case *ast.SliceExpr:
		return f.partOf(e.X)
	case *ast.StarExpr:
		return f.partOf(e.X)
	case *ast.UnaryExpr:
		return f.partOf(e.X)
	case *ast.TypeAssertExpr:
		return f.partOf(e.X)
	case *ast.CallExpr:
		if f.info.Types[e.Fun].IsType() || source.Builtin(f.info, e) == "append" {
			return f.partOf(e.Args[0])
		}
	}
	return p, ok
}

func (f *flow) assign(target, value ast.Expr) {
	if f.freeLists[placeOf(f.info, target)] {
		values := []ast.Expr{value}
		if call, ok := value.(*ast.CallExpr); ok && source.Builtin(f.info, call) == "append" {
			values = call.Args[1:]
		}
		for _, e := range values {
			if p, _ := f.partOf(e); p.field == "" { // not the list's own next link
				f.release(e, "")
			}
		}
	}
	if star, ok := target.(*ast.StarExpr); ok {
		target = star.X
	}
	from, known := f.partOf(value)
	switch target := target.(type) {
	case *ast.Ident:
		if _, taken := f.partOf(target); known && !taken && f.info.ObjectOf(target) != nil {
			f.holds[f.info.ObjectOf(target)] = from
		}
	case *ast.SelectorExpr:
		if owner, ok := f.partOf(target.X); ok && owner.field == "" && !known && !f.info.Types[value].IsNil() {
			f.refilled[part{owner.param, target.Sel.Name}] = true
		}
	}
}

// libraryPut matches the full name of (*sync.Pool).Put, and of its like in code that cannot be read.
var libraryPut = regexp.MustCompile(`(?i)pool.*\.(put|release|free|recycle|return)\w*$`)

func (f *flow) call(call *ast.CallExpr) {
	fn, ok := typeutil.Callee(f.info, call).(*types.Func)
	if !ok {
		return
	}
	callees, args := []*Unit{f.Unit(fn)}, call.Args
	if callees[0] == nil && libraryPut.MatchString(fn.FullName()) && len(args) > 0 {
		f.release(args[len(args)-1], "")
	}
	if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && f.info.Selections[sel] != nil && f.info.Selections[sel].Kind() == types.MethodVal {
		if args = slices.Concat([]ast.Expr{sel.X}, args); types.IsInterface(f.info.TypeOf(sel.X)) {
			callees = f.Releasers(fn)
		}
	}
	for _, callee := range callees {
		for p := range f.released[callee] {
			if p.param < len(args) {
				f.release(args[p.param], p.field)
			}
		}
	}
}

// Releasers returns the methods that put something in a pool, and that a call of
// an interface's method may run.
func (v *Version) Releasers(m *types.Func) (units []*Unit) {
	for u := range v.released {
		if sig := u.Func.Signature(); sig.Recv() != nil && u.Func.Name() == m.Name() && Signature(sig) == Signature(m.Signature()) {
			units = append(units, u)
		}
	}
	return units
}

// release notes that an expression's value, or a field of it, goes to a pool.
func (f *flow) release(e ast.Expr, field string) {
	if p, ok := f.partOf(e); ok {
		if p.field == "" {
			p.field = field
		}
		f.put[p] = true
	}
}
