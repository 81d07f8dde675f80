package source

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/unheap/unheap/internal/code/syntax"
)

// Under returns the underlying type, or for a type parameter that of its first
// term. It returns nil for nil.
func Under(t types.Type) types.Type {
	if t == nil {
		return nil
	}
	if _, isParam := types.Unalias(t).(*types.TypeParam); isParam {
		if term := firstTerm(t.Underlying()); term != nil {
			return term
		}
	}
	return t.Underlying()
}

func firstTerm(t types.Type) types.Type {
	switch t := t.Underlying().(type) {
	case *types.Union:
		return firstTerm(t.Term(0).Type())
	case *types.Interface:
		for embedded := range t.EmbeddedTypes() {
			if term := firstTerm(embedded); term != nil {
				return term
			}
		}
		return nil
	}
	return t.Underlying()
}

// Is reports whether t's underlying type is of the kind T.
func Is[T types.Type](t types.Type) bool { return syntax.Is[T](Under(t)) }

// IsString reports whether t is a string type.
func IsString(t types.Type) bool { return t != nil && syntax.IsBasic(Under(t), types.IsString) }

// IsInterface reports whether t is an interface, and not a type parameter.
func IsInterface(t types.Type) bool {
	return t != nil && !syntax.Is[*types.TypeParam](types.Unalias(t)) && types.IsInterface(t)
}

// Elem returns what a pointer, slice, array, map or channel holds, or nil.
func Elem(t types.Type) types.Type {
	if container, ok := Under(t).(interface{ Elem() types.Type }); ok {
		return container.Elem()
	}
	return nil
}

// HasPointers reports whether a value of type t can refer to other memory.
func HasPointers(t types.Type) bool {
	switch t := Under(t).(type) {
	case *types.Basic:
		return t.Info()&types.IsString != 0 || t.Kind() == types.UnsafePointer
	case *types.Array:
		return t.Len() > 0 && HasPointers(t.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(field *types.Var) bool { return HasPointers(field.Type()) })
	}
	return true
}

// FitsInterface reports whether an interface holds a value of type t as it is,
// and not a pointer to a copy.
func FitsInterface(t types.Type) bool {
	if t == nil || IsInterface(t) {
		return true
	}
	switch t := Under(t).(type) {
	case *types.Pointer, *types.Map, *types.Chan, *types.Signature:
		return true
	case *types.Basic:
		return t.Kind() == types.UnsafePointer || t.Kind() == types.UntypedNil
	case *types.Array:
		return t.Len() == 1 && !IsInterface(t.Elem()) && FitsInterface(t.Elem())
	case *types.Struct:
		return t.NumFields() == 1 && !IsInterface(t.Field(0).Type()) && FitsInterface(t.Field(0).Type())
	}
	return false
}

// Sizeof returns the size of a type, or -1 if it depends on a type parameter.
func (pkg *Package) Sizeof(t types.Type) (size int64) {
	defer func() {
		// Sizes panics on such a type, and on one that failed to check.
		if recover() != nil {
			size = -1
		}
	}()
	return pkg.Sizes.Sizeof(t)
}

// TypeName writes a type as code in another package would.
func TypeName(t types.Type) string {
	if t == nil {
		return ""
	}
	if sig, ok := t.(*types.Signature); ok {
		t = types.NewSignatureType(nil, nil, nil, unnamed(sig.Params()), unnamed(sig.Results()), sig.Variadic())
	}
	return CNames(types.TypeString(types.Default(t), (*types.Package).Name))
}

func unnamed(tuple *types.Tuple) *types.Tuple {
	var vars []*types.Var
	for v := range tuple.Variables() {
		vars = append(vars, types.NewParam(token.NoPos, nil, "", v.Type()))
	}
	return types.NewTuple(vars...)
}

// ConstantInt returns the value of an integer constant, or -1.
func ConstantInt(info *types.Info, e ast.Expr) int64 {
	if value := info.Types[e].Value; value != nil {
		if n, exact := constant.Int64Val(constant.ToInt(value)); exact {
			return n
		}
	}
	return -1
}

// Builtin returns the name of the built-in function that a call calls, or "".
// Those of package unsafe count too.
func Builtin(info *types.Info, call *ast.CallExpr) string {
	if b, ok := typeutil.Callee(info, call).(*types.Builtin); ok {
		return b.Name()
	}
	return ""
}

// Destination returns the type that an expression's value is assigned to, or
// nil. For a call with several results, nth picks one.
func (s Syntax) Destination(nth int) types.Type {
	s = s.Outer()
	info := s.Info()
	index := s.ParentEdgeIndex() + nth
	switch parent := s.Parent().Node().(type) {
	case *ast.AssignStmt:
		if s.Edge() == edge.AssignStmt_Rhs && index < len(parent.Lhs) && (parent.Tok == token.ASSIGN || parent.Tok == token.DEFINE) {
			return info.TypeOf(parent.Lhs[index])
		}
	case *ast.ValueSpec:
		if s.Edge() == edge.ValueSpec_Values && index < len(parent.Names) {
			return info.TypeOf(parent.Names[index])
		}
	case *ast.ReturnStmt:
		if sig := s.Function().Signature(); sig != nil && index < sig.Results().Len() {
			return sig.Results().At(index).Type()
		}
	case *ast.SendStmt:
		if s.Edge() == edge.SendStmt_Value {
			return Elem(info.TypeOf(parent.Chan))
		}
	case *ast.IndexExpr:
		if m, ok := Under(info.TypeOf(parent.X)).(*types.Map); ok && s.Edge() == edge.IndexExpr_Index {
			return m.Key()
		}
	case *ast.CallExpr:
		if s.Edge() == edge.CallExpr_Args {
			return parameterType(info, parent, index)
		}
	case *ast.CompositeLit:
		if s.Edge() == edge.CompositeLit_Elts {
			return elementType(LiteralType(info, parent), index)
		}
	case *ast.KeyValueExpr:
		return keyedType(info, parent, LiteralType(info, s.Parent().Parent().Node().(*ast.CompositeLit)), s.Edge())
	}
	return nil
}

// LiteralType returns the type of a composite literal, without the pointer
// that an elided & adds.
func LiteralType(info *types.Info, lit *ast.CompositeLit) types.Type {
	t := info.TypeOf(lit)
	if Is[*types.Pointer](t) {
		return Elem(t)
	}
	return t
}

func parameterType(info *types.Info, call *ast.CallExpr, index int) types.Type {
	fun := info.Types[call.Fun]
	if fun.IsType() {
		return fun.Type
	}
	sig, ok := Under(fun.Type).(*types.Signature)
	if !ok {
		return nil
	}
	last := sig.Params().Len() - 1
	switch {
	case sig.Variadic() && index >= last && !call.Ellipsis.IsValid():
		return Elem(sig.Params().At(last).Type())
	case index <= last:
		return sig.Params().At(index).Type()
	}
	return nil
}

func elementType(literal types.Type, index int) types.Type {
	if fields, ok := Under(literal).(*types.Struct); ok && index < fields.NumFields() {
		return fields.Field(index).Type()
	}
	return Elem(literal)
}

func keyedType(info *types.Info, pair *ast.KeyValueExpr, literal types.Type, side edge.Kind) types.Type {
	m, isMap := Under(literal).(*types.Map)
	switch {
	case side == edge.KeyValueExpr_Key && isMap:
		return m.Key()
	case side == edge.KeyValueExpr_Key:
		return nil
	case Is[*types.Struct](literal):
		return info.TypeOf(pair.Key)
	}
	return Elem(literal)
}

// Parameters returns a function's receiver, if it has one, and its parameters.
func Parameters(sig *types.Signature) []*types.Var {
	params := slices.Collect(sig.Params().Variables())
	if sig.Recv() != nil {
		return slices.Insert(params, 0, sig.Recv())
	}
	return params
}
