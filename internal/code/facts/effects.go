package facts

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
)

// An Effect is something that running code may do besides yielding a value.
type Effect uint8

const (
	Panics Effect = 1 << iota
	// Reads is a read of memory that other code can change: through a
	// pointer, slice or map, or of a volatile variable.
	Reads
	// Stores is a write to such memory.
	Stores
	// Acts is anything else: an unknown call, input, output, synchronisation.
	Acts

	anyEffect = Panics | Reads | Stores | Acts
)

// Pure reports whether evaluating e changes nothing. It may still panic.
func (p Package) Pure(e ast.Node) bool { return p.Effects(e)&(Stores|Acts) == 0 }

// Speculatable reports whether e is pure and cannot panic, so that it may be
// evaluated more often, or less.
func (p Package) Speculatable(e ast.Node) bool { return p.Effects(e)&^Reads == 0 }

// Effects returns what an expression or statement may do. Assignments to plain
// local variables do not count, nor do the bodies of function literals.
func (p Package) Effects(n ast.Node) Effect { return p.EffectsBy(n, p.OwnEffect) }

// EffectsBy is Effects with a caller's own judgement of each node.
func (p Package) EffectsBy(n ast.Node, own func(syntax.Cursor) Effect) Effect {
	var all Effect
	p.CursorOf(n).Inspect(nil, func(c syntax.Cursor) bool {
		if e, ok := c.Node().(ast.Expr); ok {
			if tv := p.Info.Types[e]; tv.Value != nil || tv.IsType() || syntax.Is[*ast.FuncLit](e) {
				return false
			}
		}
		all |= own(c)
		return all != anyEffect
	})
	return all
}

// OwnEffect returns the effect of a node without that of its operands.
func (p Package) OwnEffect(c syntax.Cursor) Effect {
	switch n := c.Node().(type) {
	case *ast.Ident:
		if v, ok := p.Info.Uses[n].(*types.Var); ok && !v.IsField() {
			// A closure may run while its outer function goes on.
			if p.Volatile(v) || !syntax.IsGlobal(v) && p.Captured(c, v) && !p.AssignedOnce(v) {
				return p.touch(c)
			}
		}
	case *ast.StarExpr:
		return Panics | p.touch(c)
	case *ast.SelectorExpr:
		sel := p.Info.Selections[n]
		if sel != nil && (sel.Indirect() || types.IsInterface(sel.Recv())) {
			return Panics | p.touch(c)
		}
	case *ast.IndexExpr:
		return p.indexEffect(c, n)
	case *ast.SliceExpr:
		if n.Low != nil || n.High != nil || syntax.Is[*types.Pointer](p.Under(n.X)) {
			return Panics
		}
	case *ast.TypeAssertExpr:
		if n.Type != nil && !syntax.Is[*types.Tuple](p.Info.TypeOf(n)) {
			return Panics
		}
	case *ast.UnaryExpr:
		if n.Op == token.ARROW {
			return anyEffect
		}
	case *ast.BinaryExpr:
		return p.operatorEffect(n.Op, n.X, n.Y)
	case *ast.AssignStmt:
		if token.ADD_ASSIGN <= n.Tok && n.Tok <= token.AND_NOT_ASSIGN {
			return p.operatorEffect(n.Tok-token.ADD_ASSIGN+token.ADD, n.Lhs[0], n.Rhs[0])
		}
	case *ast.CompositeLit:
		if m, ok := p.Under(n).(*types.Map); ok && !SafelyComparable(m.Key()) {
			return Panics
		}
	case *ast.SwitchStmt:
		if n.Tag != nil && !SafelyComparable(p.Info.TypeOf(n.Tag)) {
			return Panics
		}
	case *ast.CallExpr:
		return p.CallEffect(n)
	case *ast.RangeStmt:
		switch p.Under(n.X).(type) {
		case *types.Basic, *types.Array:
		case *types.Slice, *types.Map:
			return Reads
		default:
			return anyEffect
		}
	case *ast.GoStmt, *ast.DeferStmt, *ast.SendStmt, *ast.SelectStmt:
		return anyEffect
	}
	return 0
}

// touch returns the effect of mentioning shared memory at c.
func (p Package) touch(c syntax.Cursor) Effect {
	if p.AccessAt(c) == Assigned {
		return Reads | Stores
	}
	return Reads
}

func (p Package) indexEffect(c syntax.Cursor, n *ast.IndexExpr) Effect {
	switch t := p.Under(n.X).(type) {
	case *types.Signature: // an instantiation
		return 0
	case *types.Map:
		if p.AccessAt(c) == Loaded && SafelyComparable(t.Key()) {
			return Reads
		}
	case *types.Array:
		if _, ok := p.ConstInt(n.Index); ok {
			return 0
		}
		return Panics
	case *types.Basic:
		return Panics
	}
	return Panics | p.touch(c)
}

func (p Package) operatorEffect(op token.Token, x, y ast.Expr) Effect {
	constant := p.Info.Types[y].Value != nil
	switch op {
	case token.QUO, token.REM:
		if !constant && !syntax.IsBasic(p.Under(x), types.IsFloat|types.IsComplex) {
			return Panics
		}
	case token.SHL, token.SHR:
		if !constant && !syntax.IsBasic(p.Under(y), types.IsUnsigned) {
			return Panics
		}
	case token.EQL, token.NEQ:
		if !p.Info.Types[x].IsNil() && !p.Info.Types[y].IsNil() && !SafelyComparable(p.Info.TypeOf(x)) && !SafelyComparable(p.Info.TypeOf(y)) {
			return Panics
		}
	}
	return 0
}

// SafelyComparable reports whether == and hashing never panic on a t.
func SafelyComparable(t types.Type) bool {
	return !syntax.Contains(t, func(t types.Type) bool { return syntax.Is[*types.Interface](t) })
}

func (p Package) CallEffect(call *ast.CallExpr) Effect {
	if operand, ok := p.Conversion(call); ok {
		switch from, to := p.Under(operand), p.Under(call); {
		case syntax.Is[*types.TypeParam](types.Unalias(p.Info.TypeOf(operand))):
			return Panics | Reads
		case !syntax.Is[*types.Slice](from) || syntax.Is[*types.Slice](to):
			return 0
		case syntax.IsBasic(to, types.IsString):
			return Reads
		}
		return Panics | Reads
	}
	switch name := p.Callee(call); name {
	case "len", "cap":
		switch p.Under(call.Args[0]).(type) {
		case *types.Basic, *types.Slice, *types.Array, *types.Pointer:
			return 0
		case *types.Map:
			return Reads
		}
		return Reads | Acts
	case "min", "max", "new", "real", "imag", "complex":
		return 0
	case "make":
		for i, size := range call.Args[1:] {
			// A length may also exceed the capacity.
			if !p.NonNegative(size) || i == 1 && p.Text(call.Args[1]) != "0" {
				return Panics
			}
		}
		return 0
	case "append", "copy", "clear":
		return Reads | Stores
	case "delete":
		return Panics | Reads | Stores
	case "panic":
		return Panics
	default:
		return p.libraryEffect(name, call)
	}
}

// NonNegative reports whether e is a constant, a length, or a sum of a few of
// them: a size that make and Grow accept.
func (p Package) NonNegative(e ast.Expr) bool {
	if n, ok := p.ConstInt(e); ok {
		return n >= 0
	}
	e = ast.Unparen(e)
	if sum, ok := e.(*ast.BinaryExpr); ok {
		return sum.Op == token.ADD && p.NonNegative(sum.X) && p.NonNegative(sum.Y)
	}
	return p.Callee(e) == "len" || p.Callee(e) == "cap"
}

// Invariant reports whether e would have the same value just before a
// statement, such as a loop, and at every point within it. It says nothing of
// whether e may panic, nor of the identity of what e allocates.
func (p Package) Invariant(e ast.Expr, stmt ast.Node) bool {
	does := p.Effects(e)
	if does&(Stores|Acts) != 0 || does&Reads != 0 && p.EffectsBy(stmt, p.OuterEffect)&(Stores|Acts) != 0 {
		return false
	}
	for n := range ast.Preorder(e) {
		if syntax.Is[*ast.FuncLit](n) {
			return false
		}
		if id, ok := n.(*ast.Ident); ok {
			if v := p.Local(id); v != nil && (syntax.Within(v.Pos(), stmt) || p.AssignedIn(v, stmt.Pos(), stmt.End())) {
				return false
			}
			if does&Reads != 0 && p.Unshared(p.Local(id)) && p.Effects(stmt)&Stores != 0 {
				return false
			}
		}
	}
	return p.VisibleAt(e, stmt.Pos())
}

// ContractOf returns what is known of the standard function that a call calls.
func (p Package) ContractOf(call *ast.CallExpr) (stdlib.Contract, bool) {
	name := p.Callee(call)
	fn := typeutil.StaticCallee(p.Info, call)
	if fn == nil || fn.Pkg() == nil {
		return stdlib.Contract{}, false
	}
	if listed := p.Program.Listed(fn.Pkg().Path()); listed == nil || !listed.Standard {
		return stdlib.Contract{}, false
	}
	if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && p.Info.Types[sel.X].IsType() {
		return stdlib.Contract{}, false // a method expression numbers its operands differently
	}
	// A function argument can do anything, with anything that it is given.
	if slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return syntax.Is[*types.Signature](p.Under(arg)) }) {
		return stdlib.Contract{}, false
	}
	if slice, ok := p.Under(call).(*types.Slice); ok && (name == "slices.Clone" || name == "bytes.Clone") && !syntax.HasReferences(slice.Elem()) {
		return stdlib.Contract{KeepsNil: true}, true
	}
	return stdlib.ContractOf(name)
}

func (p Package) libraryEffect(name string, call *ast.CallExpr) Effect {
	c, ok := p.ContractOf(call)
	if _, prints := p.PrintStyle(call, "Sprint"); prints && !slices.ContainsFunc(call.Args, p.printsByMethod) {
		return 0
	}
	if !ok {
		return p.BodyEffect(typeutil.StaticCallee(p.Info, call))
	}
	var does Effect
	if c.Panics {
		does |= Panics
	}
	if len(c.Writes) > 0 {
		does |= Stores
	}
	if c.ReadsGlobals || strings.HasPrefix(name, "(*") || slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return syntax.HasReferences(p.Info.TypeOf(arg)) }) {
		does |= Reads
	}
	if name == "strconv.FormatInt" || name == "strconv.FormatUint" {
		if base, ok := p.ConstInt(call.Args[len(call.Args)-1]); ok && 2 <= base && base <= 36 {
			does &^= Panics
		}
	}
	if name == "strconv.FormatFloat" {
		if bits, _ := p.ConstInt(call.Args[len(call.Args)-1]); bits == 32 || bits == 64 {
			does &^= Panics
		}
	}
	return does
}

// PrintStyle returns "f", "ln" or "" for a call of one of fmt's functions with
// the given stem, such as "Sprint".
func (p Package) PrintStyle(n ast.Node, stem string) (string, bool) {
	style, ok := strings.CutPrefix(p.Callee(n), "fmt."+stem)
	return style, ok && (style == "" || style == "f" || style == "ln")
}

// PrintMethod returns the method through which fmt would print a t, or "".
func (p Package) PrintMethod(t types.Type, directive string) string {
	methods := []string{"Format"}
	if strings.ContainsAny(directive, "vsqxX") {
		methods = append(methods, "Error", "String", "GoString")
	}
	if i := slices.IndexFunc(methods, func(name string) bool { return types.NewMethodSet(t).Lookup(nil, name) != nil }); i >= 0 {
		return methods[i]
	}
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() != nil && p.HasMethodsOutsideBuild(named.Obj()) {
		return "String" // which a file for another system may declare
	}
	return ""
}

// printsByMethod reports whether printing e may run code or follow a pointer.
func (p Package) printsByMethod(e ast.Expr) bool {
	return !syntax.Is[*types.Basic](p.Under(e)) || p.PrintMethod(p.Info.TypeOf(e), "%v") != ""
}
