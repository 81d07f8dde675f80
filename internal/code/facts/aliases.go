package facts

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
)

// An Aliasing is what may happen to the memory that a slice, map or pointer refers
// to. Each node is the first code found that may do the thing, or nil. Where
// the analysis loses track, it sets them all.
type Aliasing struct {
	// Leaked lets a reference outlive the function, or go where it is not followed.
	Leaked ast.Node
	// Returned is a return statement that passes a reference on. It is not
	// counted in Leaked; see Escapes.
	Returned ast.Node
	// Written changes the memory.
	Written ast.Node
	// Extended depends on a slice's capacity: append, cap, or a slice
	// expression with an upper bound.
	Extended ast.Node
	// Compared compares a reference, with nil or with another.
	Compared ast.Node
	// Lent hands a reference to code that is trusted not to keep it. Only Trusting sets it.
	Lent ast.Node
	// Aliases are the local variables that may hold a reference.
	Aliases []*types.Var
}

// Escapes returns the code through which a reference may outlive its function.
func (f Aliasing) Escapes() ast.Node {
	if f.Leaked != nil {
		return f.Leaked
	}
	return f.Returned
}

// AliasingOf follows the value of the expression at c, or of the variable that is
// declared at c. References that are loaded from its elements are not followed.
func (p Package) AliasingOf(c syntax.Cursor) Aliasing { return p.track(c, false) }

// DeepAliasingOf is AliasingOf for everything that can be reached from the value.
func (p Package) DeepAliasingOf(c syntax.Cursor) Aliasing { return p.track(c, true) }

func (p Package) track(c syntax.Cursor, deep bool) Aliasing {
	t := &tracker{Package: p, deep: deep, plainFuncs: deep && p.isPlainLiteral(c)}
	if id, ok := c.Node().(*ast.Ident); ok && p.Info.Defs[id] != nil {
		t.store(id, id)
	} else {
		t.follow(c)
	}
	return t.Aliasing
}

// isPlainLiteral reports whether the value at c is a literal that makes no function
// by a call, or by binding a method.
func (p Package) isPlainLiteral(c syntax.Cursor) bool {
	plain := syntax.Is[*ast.CompositeLit](c.Node())
	c.Inspect(nil, func(at syntax.Cursor) bool {
		switch n := at.Node().(type) {
		case *ast.CallExpr:
			plain = plain && !syntax.HasReferences(p.Info.TypeOf(n))
		case *ast.SelectorExpr:
			plain = plain && (p.Info.Selections[n] == nil || p.Info.Selections[n].Kind() != types.MethodVal)
		}
		return plain && !syntax.Is[*ast.FuncLit](at.Node())
	})
	return plain
}

type tracker struct {
	Package
	Aliasing
	deep  bool
	depth int // of calls followed
	// plainFuncs is set if no function in the value has state of its own.
	plainFuncs bool
}

const maxCallDepth = 4

func note(slot *ast.Node, n ast.Node) {
	if *slot == nil {
		*slot = n
	}
}

func (t *tracker) giveUp(n ast.Node) {
	for _, slot := range []*ast.Node{&t.Leaked, &t.Written, &t.Extended, &t.Compared} {
		note(slot, n)
	}
}

// store follows a reference into the left side of an assignment.
func (t *tracker) store(lhs ast.Expr, stmt ast.Node) {
	if id, ok := lhs.(*ast.Ident); ok && id.Name == "_" {
		return
	}
	if v := t.Local(lhs); v != nil && (t.trusts || !types.IsInterface(v.Type())) {
		t.addAlias(v)
	} else {
		t.giveUp(stmt)
	}
}

func (t *tracker) addAlias(v *types.Var) {
	if slices.Contains(t.Aliases, v) {
		return
	}
	t.Aliases = append(t.Aliases, v)
	if v.Kind() == types.ResultVar {
		t.returns(t.Definition(v))
	}
	for _, use := range t.Uses(v) {
		switch how := t.AccessAt(use); {
		// A pointer method of a slice or map can load the reference itself.
		case t.Captured(use, v), how == Addressed && (!t.isReceiver(use) || !t.deep && !syntax.Is[*types.Struct](v.Type().Underlying())):
			t.giveUp(syntax.Outer(use).Parent().Node())
		case how != Assigned:
			t.follow(use)
		}
	}
}

func (t *tracker) isReceiver(c syntax.Cursor) bool {
	c = syntax.Outer(c)
	return c.ParentEdgeKind() == edge.SelectorExpr_X && c.Parent().ParentEdgeKind() == edge.CallExpr_Fun
}

// returns notes that a reference is a result of the function around c.
func (t *tracker) returns(c syntax.Cursor) {
	if syntax.Is[*ast.FuncLit](syntax.FuncOf(c).Node()) {
		t.giveUp(c.Node())
	}
	note(&t.Returned, c.Node())
}

// follow looks at what is done with the reference that the expression at c yields.
func (t *tracker) follow(c syntax.Cursor) {
	if t.plainFuncs && syntax.Is[*types.Signature](t.Under(syntax.ExprAt(c))) {
		return
	}
	c = syntax.Outer(c)
	parent := c.Parent()
	switch n := parent.Node(); c.ParentEdgeKind() {
	case edge.ExprStmt_X:
	case edge.AssignStmt_Rhs, edge.ValueSpec_Values:
		t.assign(c)
	case edge.ReturnStmt_Results:
		// A caller's analysis does not follow the errors that it gets.
		if t.depth > 0 && types.AssignableTo(t.Info.TypeOf(syntax.ExprAt(c)), syntax.ErrorType) {
			t.giveUp(n)
		}
		t.returns(parent)
	case edge.BinaryExpr_X, edge.BinaryExpr_Y:
		note(&t.Compared, n)
	case edge.SliceExpr_X:
		if slice := n.(*ast.SliceExpr); slice.High != nil {
			if high, ok := t.ConstInt(slice.High); !ok || high != 0 || slice.Max != nil {
				note(&t.Extended, n)
			}
		}
		t.follow(parent)
	case edge.IndexExpr_X, edge.StarExpr_X:
		t.element(parent)
	case edge.SelectorExpr_X:
		switch sel := t.Info.Selections[n.(*ast.SelectorExpr)]; {
		case sel.Kind() == types.FieldVal:
			t.element(parent)
		case parent.ParentEdgeKind() == edge.CallExpr_Fun && len(sel.Index()) == 1:
			t.call(parent.Parent(), stdlib.Receiver)
		default:
			t.giveUp(n)
		}
	case edge.RangeStmt_X:
		loop := n.(*ast.RangeStmt)
		if syntax.Is[*types.Signature](t.Under(loop.X)) {
			t.giveUp(loop.X)
		}
		for _, e := range []ast.Expr{loop.Key, loop.Value} {
			if e != nil && t.deep && t.Info.TypeOf(e) != nil && syntax.HasReferences(t.Info.TypeOf(e)) {
				t.store(e, e)
			}
		}
	case edge.CallExpr_Args:
		_, i := c.ParentEdge()
		t.call(parent, i)
	default:
		t.giveUp(n)
	}
}

func (t *tracker) assign(c syntax.Cursor) {
	stmt := c.Parent().Node()
	if lhs, ok := syntax.AssignedTo(c); ok {
		t.store(lhs, stmt)
	} else if assign, ok := stmt.(*ast.AssignStmt); ok {
		// A call's error holds no reference, or the callee's analysis has lost it.
		fromCall := syntax.Is[*ast.CallExpr](ast.Unparen(syntax.ExprAt(c)))
		for _, lhs := range assign.Lhs {
			if typ := t.Info.TypeOf(lhs); typ != nil && syntax.HasReferences(typ) && (typ != syntax.ErrorType || !fromCall) {
				t.store(lhs, stmt)
			}
		}
	} else {
		t.giveUp(stmt)
	}
}

// element looks at an expression that denotes part of the memory.
func (t *tracker) element(c syntax.Cursor) {
	switch t.AccessAt(c) {
	case Assigned:
		note(&t.Written, c.Node())
	case Addressed:
		if c = syntax.Outer(c); c.ParentEdgeKind() == edge.SliceExpr_X || t.isReceiver(c) {
			t.follow(c)
		} else if c.ParentEdgeKind() == edge.UnaryExpr_X {
			t.follow(c.Parent())
		} else {
			t.giveUp(c.Parent().Node())
		}
	case Loaded:
		if t.deep && syntax.HasReferences(t.Info.TypeOf(c.Node().(ast.Expr))) {
			t.follow(c)
		}
	}
}

// call follows a reference that is operand i of the call at c.
func (t *tracker) call(c syntax.Cursor, i int) {
	call := c.Node().(*ast.CallExpr)
	if syntax.RunsLater(c) {
		t.giveUp(call)
		return
	}
	if _, ok := t.Conversion(call); ok {
		switch t.Under(call).(type) {
		case *types.Slice, *types.Map, *types.Pointer:
			t.follow(c)
		default:
			if syntax.HasReferences(t.Under(call)) {
				t.giveUp(call)
			}
		}
		return
	}
	if syntax.Is[*types.Builtin](typeutil.Callee(t.Info, call)) {
		t.builtinCall(c, i)
		return
	}
	if i != stdlib.Receiver && syntax.Is[*types.Tuple](t.Info.TypeOf(call.Args[i])) {
		t.giveUp(call)
	} else if known, ok := t.ContractOf(call); ok {
		if slices.Contains(known.Writes, i) {
			note(&t.Written, call)
		}
		if known.KeepsNil {
			note(&t.Compared, call)
		}
		if slices.Contains(known.Shares, i) {
			note(&t.Extended, call)
			t.followResult(c)
		}
	} else if !t.trusts || !t.lend(c, i) {
		t.enter(c, i)
	}
}

// lend follows a reference into a call of an interface's method, of a function value,
// or of the standard library. It reports false for any other call.
func (t *tracker) lend(c syntax.Cursor, i int) bool {
	call := c.Node().(*ast.CallExpr)
	callee, _ := typeutil.Callee(t.Info, call).(*types.Func)
	borrows := stdlib.Borrows(callee)
	if typeutil.StaticCallee(t.Info, call) != nil && !stdlib.Wraps(callee) && (!borrows || t.DeclarationOf(call) != nil) {
		return false
	}
	for _, slot := range []*ast.Node{&t.Lent, &t.Written, &t.Compared} {
		note(slot, call)
	}
	// An error is trusted too. What a borrower returns is new, unless it may be a view.
	for result := range t.Info.TypeOf(call.Fun).Underlying().(*types.Signature).Results().Variables() {
		if r := result.Type(); syntax.HasReferences(r) && r != syntax.ErrorType && (!borrows || i == stdlib.Receiver || types.Identical(r.Underlying(), t.Under(call.Args[i]))) {
			t.followResult(c)
			break
		}
	}
	return true
}

// followResult follows a call's result, which may hold the reference at any depth.
func (t *tracker) followResult(c syntax.Cursor) {
	if slice, ok := t.Under(c.Node().(ast.Expr)).(*types.Slice); ok && !syntax.HasReferences(slice.Elem()) || t.deep {
		t.follow(c)
		return
	}
	// Variables already seen must be seen again, now with their elements.
	deeper := &tracker{Package: t.Package, Aliasing: t.Aliasing, deep: true, depth: t.depth}
	deeper.Aliases = nil
	deeper.follow(c)
	for _, v := range t.Aliases {
		if !slices.Contains(deeper.Aliases, v) {
			deeper.Aliases = append(deeper.Aliases, v)
		}
	}
	t.Aliasing = deeper.Aliasing
}

func (t *tracker) builtinCall(c syntax.Cursor, i int) {
	call := c.Node().(*ast.CallExpr)
	// Copying elements out copies the references in them.
	slice, isSlice := t.Under(call.Args[i]).(*types.Slice)
	flat := !t.deep || isSlice && !syntax.HasReferences(slice.Elem())
	switch name := t.Callee(call); {
	case name == "len":
	case name == "cap":
		note(&t.Extended, call)
	case name == "append" && i == 0:
		note(&t.Extended, call)
		note(&t.Written, call)
		t.follow(c)
	case i == 0 && (name == "copy" || name == "clear" || name == "delete"):
		note(&t.Written, call)
	case flat && (name == "copy" || name == "append" && call.Ellipsis != token.NoPos):
	default:
		t.giveUp(call)
	}
}

// A parameter is the key of a summary. One that is found deeper in the calls may say less.
type parameter struct {
	v      *types.Var
	deep   bool
	depth  int
	trusts bool
}

// summaryOf returns what a function may do with the memory behind a parameter.
func (p Package) summaryOf(param parameter) Aliasing {
	return p.summaries.parameters.get(param, func() Aliasing {
		t := &tracker{Package: p, deep: param.deep, depth: param.depth}
		if name := param.v.Name(); name != "" && name != "_" {
			t.addAlias(param.v)
		}
		return t.Aliasing
	})
}

// enter follows a reference into the body of the function that receives it.
func (t *tracker) enter(c syntax.Cursor, i int) {
	call := c.Node().(*ast.CallExpr)
	fn := t.sourceOf(call)
	if fn == nil || t.depth == maxCallDepth {
		t.giveUp(call)
		return
	}
	sig := fn.Signature()
	sel, isSelector := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	spread := sig.Variadic() && i >= sig.Params().Len()-1 && call.Ellipsis == token.NoPos
	if spread && !t.trusts || isSelector && t.Info.Types[sel.X].IsType() || t.Program.Listed(fn.File.Owner.ImportPath()) == nil {
		t.giveUp(call)
		return
	}
	param := sig.Recv()
	if i != stdlib.Receiver {
		param = sig.Params().At(min(i, sig.Params().Len()-1))
	}
	if types.IsInterface(param.Type()) && !t.trusts {
		t.giveUp(call)
		return
	}
	callee := t.in(fn.File.Pkg).summaryOf(parameter{param, t.deep || spread, t.depth + 1, t.trusts})
	for slot, found := range map[*ast.Node]ast.Node{&t.Leaked: callee.Leaked, &t.Written: callee.Written, &t.Extended: callee.Extended, &t.Compared: callee.Compared, &t.Lent: callee.Lent} {
		if found != nil {
			note(slot, call)
		}
	}
	if callee.Returned != nil {
		for v := range sig.Results().Variables() {
			if types.IsInterface(v.Type()) && v.Type() != syntax.ErrorType || sig.Results().Len() == 1 && types.IsInterface(v.Type()) {
				t.giveUp(call)
			}
		}
		t.followResult(c)
	}
}

// PlainlyEscapes reports whether the value at c is returned or stored where all
// can see it. It only spares hopeless changes; safety needs AliasingOf.
func (p Package) PlainlyEscapes(c syntax.Cursor) bool {
	c = syntax.AroundSliced(c)
	kind, i := c.ParentEdge()
	switch kind {
	case edge.ReturnStmt_Results, edge.SendStmt_Value:
		return true
	case edge.CallExpr_Args:
		return i > 0 && p.Callee(c.Parent().Node()) == "append" && !c.Parent().Node().(*ast.CallExpr).Ellipsis.IsValid()
	case edge.AssignStmt_Rhs:
		lhs := c.Parent().Node().(*ast.AssignStmt).Lhs[i]
		if v := p.Local(lhs); v != nil && v.Pos() == lhs.Pos() {
			return slices.ContainsFunc(p.Uses(v), func(use syntax.Cursor) bool {
				return len(syntax.BranchesAround(use, v.Pos())) == 0 && p.PlainlyEscapes(use)
			})
		}
		return p.Local(lhs) == nil && p.Text(lhs) != "_"
	}
	return false
}

// AliasingAt returns what one mention of v does with the memory that v stands for:
// what it refers to, if indirect, or else its own storage. Other mentions of v
// are not followed, and v is not among the aliases.
func (p Package) AliasingAt(use syntax.Cursor, v *types.Var, indirect bool) Aliasing {
	t := &tracker{Package: p, Aliasing: Aliasing{Aliases: []*types.Var{v}}}
	switch how := p.AccessAt(use); {
	case p.Captured(use, v), indirect && how == Addressed:
		t.giveUp(use.Node())
	case indirect && how == Loaded:
		t.follow(use)
	case how == Addressed:
		// Go up to the field or element whose address is taken.
		for use = syntax.Outer(use); use.ParentEdgeKind() == edge.IndexExpr_X || p.SelectsField(use); {
			use = syntax.Outer(use.Parent())
		}
		t.element(use)
	}
	t.Aliases = t.Aliases[1:]
	return t.Aliasing
}

func (p Package) SelectsField(c syntax.Cursor) bool {
	return c.ParentEdgeKind() == edge.SelectorExpr_X && p.Info.Selections[c.Parent().Node().(*ast.SelectorExpr)].Kind() == types.FieldVal
}
