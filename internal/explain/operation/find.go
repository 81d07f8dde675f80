package operation

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
)

// An Index finds and remembers the operations of declarations.
type Index struct {
	byDecl map[ast.Node]*[]*Op
	byFile map[*source.File][]declaration
}

// In returns the operations of a top-level function or variable, outer ones first.
func (x *Index) In(decl source.Syntax) []*Op {
	if ops := x.byDecl[decl.Node()]; ops != nil {
		return *ops
	}
	f := finder{ops: new([]*Op)}
	for c := range decl.Preorder() {
		f.visit(decl.With(c))
	}
	if x.byDecl == nil {
		x.byDecl = map[ast.Node]*[]*Op{}
	}
	x.byDecl[decl.Node()] = f.ops
	return *f.ops
}

type finder struct{ ops *[]*Op }

func (f finder) add(kind Kind, s source.Syntax, anchor token.Pos, t types.Type) *Op {
	op := &Op{Kind: kind, Syntax: s, Anchor: anchor, Allocates: t, siblings: f.ops}
	start, end := Extent(s)
	op.first, op.last = s.File.Line(start), s.File.Line(end)
	*f.ops = append(*f.ops, op)
	return op
}

func (f finder) visit(s source.Syntax) {
	info := s.Info()
	switch n := s.Node().(type) {
	case *ast.Ident:
		f.variable(s, n)
		f.instance(s, n)
	case *ast.CompositeLit:
		f.literal(s, n)
	case *ast.CallExpr:
		f.call(s, n)
	case *ast.FuncLit:
		f.add(Closure, s, n.Pos(), s.Type())
	case *ast.SelectorExpr:
		if sel := info.Selections[n]; sel != nil && sel.Kind() == types.MethodVal && s.Outer().Edge() != edge.CallExpr_Fun {
			f.add(MethodValue, s, Anchor(n), s.Type())
		}
	case *ast.BinaryExpr:
		f.concat(s, n)
	case *ast.AssignStmt:
		if t := info.TypeOf(n.Lhs[0]); n.Tok == token.ADD_ASSIGN && source.IsString(t) {
			f.add(Concat, s, n.TokPos, t)
		}
	case *ast.IndexExpr:
		written := s.Outer().Edge() == edge.AssignStmt_Lhs || s.Outer().Edge() == edge.IncDecStmt_X
		if t := info.TypeOf(n.X); written && source.Is[*types.Map](t) {
			f.add(MapInsert, s, n.Lbrack, t)
		}
	case *ast.GoStmt:
		f.add(Go, s, n.Go, nil)
	case *ast.DeferStmt:
		f.add(Defer, s, n.Defer, nil)
	case *ast.RangeStmt:
		f.iterate(s, n)
	}
	f.boxes(s)
}

// iterate adds a range over a function: its body, and the variables that the
// compiler makes for the body to tell its function how the loop ended.
func (f finder) iterate(s source.Syntax, loop *ast.RangeStmt) {
	sig, ok := source.Under(s.Info().TypeOf(loop.X)).(*types.Signature)
	if !ok || sig.Params().Len() != 1 {
		return
	}
	f.add(LoopBody, s, loop.For, sig.Params().At(0).Type())
	f.add(LoopState, s, loop.For, types.Typ[types.Int])

	function := s.Function()
	// A function's results are made once, however many loops return them.
	known := func(op *Op) bool { return op.IsResult && op.Function() == function }
	if !function.Exists() || function.Signature() == nil || !returns(s) || slices.ContainsFunc(*f.ops, known) {
		return
	}
	for result := range function.Signature().Results().Variables() {
		if result.Name() == "" || result.Name() == "_" {
			op := f.add(LoopState, s, loop.For, result.Type())
			op.IsResult, op.heading = true, s.File.Line(function.Node().Pos())
		}
	}
}

// returns reports whether a statement can return from its function.
func returns(s source.Syntax) bool {
	return slices.ContainsFunc(syntax.ExitsOf(s.Cursor), func(exit syntax.Cursor) bool { return syntax.Is[*ast.ReturnStmt](exit.Node()) })
}

// concat adds a sum of strings. The compiler joins all the parts at once, even
// across += or a conversion to []byte.
func (f finder) concat(s source.Syntax, sum *ast.BinaryExpr) {
	if !isConcat(s.Info(), sum) {
		return
	}
	switch parent := s.Outer().Up(); n := parent.Node().(type) {
	case *ast.BinaryExpr:
		if n.Op == token.ADD {
			return
		}
	case *ast.AssignStmt:
		if n.Tok == token.ADD_ASSIGN {
			return
		}
	case *ast.CallExpr:
		if joinsIntoBytes(s.Info(), n) {
			s = parent
		}
	}
	f.add(Concat, s, sum.OpPos, s.Type())
}

func isConcat(info *types.Info, e ast.Expr) bool {
	sum, ok := ast.Unparen(e).(*ast.BinaryExpr)
	return ok && sum.Op == token.ADD && source.IsString(info.TypeOf(sum)) && info.Types[sum].Value == nil
}

func joinsIntoBytes(info *types.Info, call *ast.CallExpr) bool {
	element, _ := source.Under(source.Elem(info.TypeOf(call))).(*types.Basic)
	return info.Types[call.Fun].IsType() && element != nil && element.Kind() == types.Byte && isConcat(info, call.Args[0])
}

func (f finder) variable(s source.Syntax, id *ast.Ident) {
	if v, ok := s.Info().Defs[id].(*types.Var); ok && !v.IsField() && v.Kind() != types.PackageVar && id.Name != "_" {
		f.add(Variable, s, id.Pos(), v.Type()).Variable = v
		return
	}
	// The name in a type switch declares one variable in each clause.
	if s.Edge() == edge.AssignStmt_Lhs && s.Up().Edge() == edge.TypeSwitchStmt_Assign {
		for _, clause := range s.Up().Parent().Node().(*ast.TypeSwitchStmt).Body.List {
			if v := s.Info().Implicits[clause]; v != nil {
				anchor := clause.Pos()
				if list := clause.(*ast.CaseClause).List; len(list) > 0 {
					anchor = list[len(list)-1].Pos()
				}
				f.add(Variable, s, anchor, v.Type()).Variable = v
			}
		}
	}
}

// instance adds a generic function that is used as a value. In generic code that
// is a closure, which holds the type arguments.
func (f finder) instance(s source.Syntax, id *ast.Ident) {
	if _, generic := s.Info().Instances[id].Type.(*types.Signature); !generic {
		return
	}
	for s.Edge() == edge.SelectorExpr_Sel || s.Edge() == edge.IndexExpr_X || s.Edge() == edge.IndexListExpr_X {
		s = s.Up()
	}
	if s.Outer().Edge() != edge.CallExpr_Fun {
		f.add(Instance, s, id.Pos(), s.Type())
	}
}

func (f finder) literal(s source.Syntax, lit *ast.CompositeLit) {
	t := source.LiteralType(s.Info(), lit)
	if address, ok := s.Outer().Parent().Node().(*ast.UnaryExpr); ok && address.Op == token.AND {
		f.add(Object, s.Outer().Up(), address.OpPos, t)
	} else if t != s.Type() {
		f.add(Object, s, lit.Lbrace, t)
	}
	switch source.Under(t).(type) {
	case *types.Slice:
		f.add(SliceLiteral, s, lit.Lbrace, t)
	case *types.Map:
		f.add(MakeMap, s, lit.Lbrace, t)
	}
}

func (f finder) call(s source.Syntax, call *ast.CallExpr) {
	info, t := s.Info(), s.Type()
	if info.Types[call].Value != nil {
		return
	}
	if info.Types[call.Fun].IsType() {
		if len(call.Args) != 1 || source.IsInterface(t) || info.Types[call.Args[0]].IsNil() || joinsIntoBytes(info, call) {
			return
		}
		if source.IsString(t) != source.IsString(info.TypeOf(call.Args[0])) {
			f.add(Conversion, s, Anchor(call.Args[0]), t)
		}
		return
	}
	switch source.Builtin(info, call) {
	case "new":
		f.add(Object, s, call.Lparen, source.Elem(t))
	case "append":
		f.add(Append, s, call.Lparen, t)
	case "make":
		switch source.Under(t).(type) {
		case *types.Slice:
			f.add(MakeSlice, s, call.Lparen, t)
		case *types.Map:
			f.add(MakeMap, s, call.Lparen, t)
		case *types.Chan:
			f.add(MakeChannel, s, call.Lparen, t)
		}
	case "", "panic":
		f.add(Call, s, call.Lparen, nil)
		sig, ok := source.Under(info.TypeOf(call.Fun)).(*types.Signature)
		if ok && sig.Variadic() && !call.Ellipsis.IsValid() && len(call.Args) >= sig.Params().Len() {
			f.add(Variadic, s, call.Lparen, sig.Params().At(sig.Params().Len()-1).Type())
		}
	}
}

func (f finder) boxes(s source.Syntax) {
	e, ok := s.Node().(ast.Expr)
	if !ok || s.Edge() == edge.ParenExpr_X || !s.Info().Types[e].IsValue() {
		return
	}
	values := []types.Type{s.Type()}
	if tuple, ok := s.Type().(*types.Tuple); ok {
		values = nil
		for v := range tuple.Variables() {
			values = append(values, v.Type())
		}
	}
	for nth, t := range values {
		if !source.FitsInterface(t) && source.IsInterface(s.Destination(nth)) {
			f.add(Box, s, Anchor(e), t).Nth = nth
		}
	}
}
