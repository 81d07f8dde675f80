package facts

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/unheap/unheap/internal/code/syntax"
)

// Callee returns the full name of what a call calls: "append", "strings.Split",
// "(*bytes.Buffer).Write" or "(io.Writer).Write". It is "" for anything else.
func (p Package) Callee(n ast.Node) string {
	call, ok := n.(*ast.CallExpr)
	if !ok {
		return ""
	}
	switch obj := typeutil.Callee(p.Info, call).(type) {
	case *types.Builtin:
		return obj.Name()
	case *types.Func:
		return obj.Origin().FullName()
	}
	return ""
}

// Conversion returns the operand of e, if e is a conversion.
func (p Package) Conversion(e ast.Node) (ast.Expr, bool) {
	if call, ok := e.(*ast.CallExpr); ok && len(call.Args) == 1 && p.Info.Types[call.Fun].IsType() {
		return call.Args[0], true
	}
	return nil, false
}

// ConstInt returns the value of an integer constant.
func (p Package) ConstInt(e ast.Expr) (int64, bool) {
	if v := p.ConstantOf(e); v != nil {
		return constant.Int64Val(constant.ToInt(v))
	}
	return 0, false
}

// ConstString returns the value of a string constant.
func (p Package) ConstString(e ast.Expr) (string, bool) {
	if v := p.ConstantOf(e); v != nil && v.Kind() == constant.String {
		return constant.StringVal(v), true
	}
	return "", false
}

// LiteralInt is ConstInt for a value that a rule may write into the code.
func (p Package) LiteralInt(e ast.Expr) (int64, bool) {
	n, ok := p.ConstInt(e)
	return n, ok && p.LiteralOf(e) != nil
}

// LiteralString is ConstString for a value that a rule may write into the code.
func (p Package) LiteralString(e ast.Expr) (string, bool) {
	text, ok := p.ConstString(e)
	return text, ok && p.LiteralOf(e) != nil
}

// Under returns the underlying type of an expression.
func (p Package) Under(e ast.Expr) types.Type {
	if t := p.Info.TypeOf(e); t != nil {
		return t.Underlying()
	}
	return types.Typ[types.Invalid]
}

// A TextKind is a type that holds text.
type TextKind int

const (
	NotText TextKind = iota
	StringText
	ByteText
	RuneText
)

func KindOfText(t types.Type) TextKind {
	switch under := t.Underlying(); {
	case syntax.IsBasic(t, types.IsString):
		return StringText
	case types.Identical(under, syntax.ByteSlice):
		return ByteText
	case types.Identical(under, types.NewSlice(types.Typ[types.Rune])):
		return RuneText
	}
	return NotText
}

// TextConversion returns the operand and the new kind of a conversion from
// []byte to string, or from string to []byte or []rune.
func (p Package) TextConversion(n ast.Node) (ast.Expr, TextKind) {
	if operand, ok := p.Conversion(n); ok {
		from, to := KindOfText(p.Info.TypeOf(operand)), KindOfText(p.Info.TypeOf(n.(ast.Expr)))
		if from == ByteText && to == StringText || from == StringText && to > StringText {
			return operand, to
		}
	}
	return nil, NotText
}

// MakesPointer reports whether n is &T{...} or new(T).
func (p Package) MakesPointer(n ast.Node) bool {
	address, ok := n.(*ast.UnaryExpr)
	return ok && address.Op == token.AND && syntax.Is[*ast.CompositeLit](address.X) || p.Callee(n) == "new"
}

// IsText reports whether e is a string literal that is not empty.
func (p Package) IsText(e ast.Expr) bool {
	text, _ := p.LiteralString(e)
	return text != ""
}

// widest has the largest sizes of any platform.
var widest = types.SizesFor("gc", "amd64")

// SizeOf returns the most bytes that a t takes, if that is known.
func (p Package) SizeOf(t types.Type) (bytes int64, known bool) {
	if p.sizeVaries(t) {
		return 0, false
	}
	bytes = widest.Sizeof(t)
	return bytes, bytes >= 0
}

// Fits reports whether a t is known to take at most limit bytes.
func (p Package) Fits(t types.Type, limit int64) bool {
	bytes, known := p.SizeOf(t)
	return known && bytes <= limit
}

// SizeInThisBuild returns the value of an integer constant, or 0.
func (p Package) SizeInThisBuild(e ast.Expr) int64 {
	if value := p.Info.Types[e].Value; value != nil {
		n, _ := constant.Int64Val(constant.ToInt(value))
		return n
	}
	return 0
}
