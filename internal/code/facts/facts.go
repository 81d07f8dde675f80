// Package facts proves things about code: its effects, its aliases, what it calls
// and which paths it takes. An answer holds for every input and in every build, and
// what cannot be seen counts as the worst case.
package facts

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
)

// A Package is a checked package, with the questions that can be asked about its code.
// Its copies share their summaries, and so must stay on one goroutine.
type Package struct {
	Program   *source.Program
	Pkg       *source.Package
	Info      *types.Info
	summaries *summaries
	depth     int // of the calls that an analysis has followed to get here
	trusts    bool
}

// Of returns the facts of a package that has no type errors.
func Of(program *source.Program, pkg *source.Package) Package {
	return Package{Program: program, Pkg: pkg, Info: pkg.Info, summaries: &summaries{uses: syntax.Uses{}}}
}

// Trusting returns facts whose aliasing takes it on trust that code which cannot be
// seen keeps no argument. They prove nothing without that assumption: see Aliasing.Lent.
func (p Package) Trusting() Package {
	p.trusts = true
	return p
}

// in returns the facts of any package of the program, with what is known of it so far.
func (p Package) in(pkg *source.Package) Package {
	if pkg == p.Pkg {
		return p
	}
	other := p.summaries.imported.get(pkg, func() Package { return Of(p.Program, pkg) })
	other.trusts = p.trusts
	return other
}

// summaries holds the answers that are costly to find again.
type summaries struct {
	// What a function does, and what it does with the memory behind a parameter.
	effects    cache[*types.Func, Effect]
	parameters cache[parameter, Aliasing]

	unshared, volatile cache[*types.Var, bool]
	uses               syntax.Uses
	originVaries       cache[types.Object, bool]
	lengthVaries       cache[*types.Array, bool]
	imported           cache[*source.Package, Package]
}

type cache[K comparable, V any] map[K]V

func (c *cache[K, V]) get(key K, find func() V) V {
	value, ok := (*c)[key]
	if !ok {
		value = find()
		if *c == nil {
			*c = cache[K, V]{}
		}
		(*c)[key] = value
	}
	return value
}

// FileOf returns the file of the package that holds pos.
func (p Package) FileOf(pos token.Pos) *source.File {
	for _, f := range p.Pkg.Files() {
		if f.AST.FileStart <= pos && pos <= f.AST.FileEnd {
			return f
		}
	}
	return nil
}

// CursorOf returns the cursor of a node of the package.
func (p Package) CursorOf(n ast.Node) syntax.Cursor {
	c, _ := p.FileOf(n.Pos()).Cursor.FindNode(n)
	return c
}

// Text returns a node's source.
func (p Package) Text(n ast.Node) string { return p.FileOf(n.Pos()).Text(n) }

// Brief returns a node's source, shortened to fit in a sentence.
func (p Package) Brief(n ast.Node) string { return p.FileOf(n.Pos()).Brief(n) }

// Operand returns e's source, in parentheses unless it binds at least as
// tightly as precedence. token.HighestPrec suits a selector or an index.
func (p Package) Operand(e ast.Expr, precedence int) string {
	return syntax.Parenthesize(p.Text(e), precedence)
}

// Spliced returns the source of n with some of the nodes in it replaced.
func (p Package) Spliced(n ast.Node, with map[ast.Node]string) string {
	f, done := p.FileOf(n.Pos()), n.Pos()
	var text strings.Builder
	ast.Inspect(n, func(n ast.Node) bool {
		replacement, ok := with[n]
		if ok {
			text.WriteString(f.Between(done, n.Pos()) + replacement)
			done = n.End()
		}
		return !ok
	})
	return text.String() + f.Between(done, n.End())
}

// ArgumentList returns the source of some arguments, with commas between.
func (p Package) ArgumentList(args ...ast.Expr) string {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = p.Text(arg)
	}
	return strings.Join(texts, ", ")
}

// ShortType spells a type for a message.
func (p Package) ShortType(t types.Type) string {
	return strings.ReplaceAll(types.TypeString(t, (*types.Package).Name), p.Pkg.Types.Name()+".", "")
}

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
		if (from == ByteText && to == StringText || from == StringText && to > StringText) && !p.TypeVaries(operand) {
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
