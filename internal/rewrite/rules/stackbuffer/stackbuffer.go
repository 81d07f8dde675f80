// Package stackbuffer is a rule of unheap fix: give a scratch slice a constant capacity, so that it fits on the stack.
package stackbuffer

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strconv"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/rewrite"
)

var Rule = &rewrite.Rule{
	Name:  "stack-buffer",
	Title: "Give a scratch slice a constant capacity, so that it fits on the stack",
	Manual: `The compiler keeps a slice on the stack only if it knows the capacity, or if the
slice needs 32 bytes at most. The rule picks a capacity that holds the measured
size. Larger input still goes to the heap.

	row := make([]int, len(s))    →  var row []int
	                                 if len(s) <= 64 {
	                                     row = make([]int, len(s), 64)
	                                 } else {
	                                     row = make([]int, len(s))
	                                 }

	var stack []byte              →  stack := make([]byte, 0, 64)
	key := []byte(s)              →  key := append(make([]byte, 0, 64), s...)
	todo := []*node{root}         →  todo := append(make([]*node, 0, 16), root)
	sorted := slices.Clone(xs)    →  sorted := append(make([]int, 0, 32), xs...)
	hex.EncodeToString(sum[:])    →  string(hex.AppendEncode(make([]byte, 0, 64), sum[:]))

A buffer takes up to 1 KiB. It takes up to 256 bytes if its frame could be part of
a recursion: if the function calls itself or unknown code, or is small enough to
be inlined.

If the code could notice the spare capacity, a slice with a known size is clipped
to that size, and one that grows is declined. So is a slice that could escape in
any caller, and a nil slice that is compared with nil.`,
	Forms:  []rewrite.Form{stackMake, stackGrown, stackCopy, stackClone, stackEncoding},
	Leaves: rewrite.LeavesFallback,
}

// scratchVariable returns the slice that the site makes or appends to.
func scratchVariable(c *rewrite.Change) (*types.Var, syntax.Cursor, bool) {
	v := c.SiteVariable()
	if grown := c.GrownBy(c.At.Node()); grown != nil {
		v = c.Local(syntax.Sliced(grown))
	}
	if v == nil || v.Kind() != types.LocalVar || !syntax.Is[*types.Slice](v.Type().Underlying()) || !c.TypedByValue(v) {
		return nil, c.At, false
	}
	stmt, ok := c.DeclaringStatement(v)
	return v, stmt, ok || makesSeveral(c.Package, stmt.Node())
}

// makesSeveral reports whether a statement is "a, b := make(...), make(...)",
// and could as well be one statement for each variable.
func makesSeveral(p facts.Package, stmt ast.Node) bool {
	assign, ok := stmt.(*ast.AssignStmt)
	if !ok || len(assign.Lhs) != len(assign.Rhs) {
		return false
	}
	for i, rhs := range assign.Rhs {
		if v := p.Local(assign.Lhs[i]); v == nil || v.Pos() != assign.Lhs[i].Pos() || p.Callee(rhs) != "make" || !p.Pure(rhs) || !p.VisibleAt(rhs, stmt.End()) {
			return false
		}
	}
	return true
}

// declareAs replaces the declaration of v, and keeps any others of its statement.
func declareAs(c *rewrite.Change, v *types.Var, stmt syntax.Cursor, code string) {
	lines := []string{code}
	if assign, ok := stmt.Node().(*ast.AssignStmt); ok && len(assign.Lhs) > 1 {
		if lines = nil; !syntax.InBlock(stmt) {
			c.Fail(rewrite.Declinef("%s cannot be split into several statements", c.Brief(assign)))
		}
		for i, lhs := range assign.Lhs {
			if lines = append(lines, code); c.Local(lhs) != v {
				lines[i] = c.Text(lhs) + " := " + c.Text(assign.Rhs[i])
			}
		}
	}
	c.Expand(stmt.Node(), lines...)
}

// scratchMake returns the site's slice, and the statement and call that make it.
func scratchMake(c *rewrite.Change) (*types.Var, syntax.Cursor, *ast.CallExpr, bool) {
	v, stmt, ok := scratchVariable(c)
	if assign, assigns := c.At.Parent().Node().(*ast.AssignStmt); assigns && assign.Tok == token.ASSIGN && c.Callee(c.At.Node()) == "make" {
		return v, c.At.Parent(), c.At.Node().(*ast.CallExpr), v != nil && len(assign.Lhs) == 1
	}
	if !ok || c.Callee(c.Initializer(v)) != "make" {
		return nil, stmt, nil, false
	}
	return v, stmt, c.Initializer(v).(*ast.CallExpr), true
}

// stackMake handles v := make([]T, n) and v := make([]T, n, m). The length, any
// capacity that code can see, and the panics of make stay as they were.
func stackMake(c *rewrite.Change) error {
	v, stmt, call, ok := scratchMake(c)
	if !ok {
		return rewrite.ErrNoMatch
	}
	declares := syntax.Within(v.Pos(), stmt.Node())
	size := call.Args[len(call.Args)-1]
	constant := c.Info.Types[size].Value != nil
	small := 0 < c.Site.MaxSize && c.Site.MaxSize <= rewrite.CompilerBuffer
	if constant || small || c.At.Node() != call && (c.GrownBy(c.At.Node()) == nil || len(call.Args) < 3) {
		return rewrite.ErrNoMatch
	}
	// On the heap, the smallest input would pay for the whole capacity. Where AliasingOf
	// loses track, the compiler's word that the slice stays is good enough, but only
	// for the copy of the function that was measured, so that must be the only one.
	aliasing := c.AliasingOf(c.Definition(v))
	switch n := aliasing.Escapes(); {
	case n == nil:
	case c.Site.Cause == result.VariableSize && (aliasing.Returned != nil || c.MayBeInlined()):
		return rewrite.Declinef("%s may escape through %s in another caller, which would pay for the whole capacity", v.Name(), c.Brief(n))
	case c.Site.Cause == result.VariableSize:
	case aliasing.Returned != nil:
		return rewrite.ErrNoMatch
	default:
		return rewrite.Declinef("%s may outlive the function, through %s", v.Name(), c.Brief(n))
	}
	limit, err := stackCapacity(c, v.Type())
	if err != nil {
		return err
	}
	if length := call.Args[1]; c.Info.Types[length].Value != nil && c.LiteralOf(length) == nil {
		return rewrite.Declinef("the code would not compile if %s became more than %s", c.Brief(length), limit)
	}
	if !syntax.InBlock(stmt) || len(call.Args) == 3 && c.Effects(call.Args[1]) != 0 || !c.VisibleAt(call, stmt.Node().End()) {
		return rewrite.Declinef("%s cannot be split into several statements", c.Brief(stmt.Node()))
	}
	n, setup := c.Text(size), ""
	if c.Effects(size) != 0 || len(n) > 12 || syntax.Is[*ast.BinaryExpr](size) {
		n = c.Fresh("n", "size", v.Name()+"Len", v.Name()+"Size")
		setup = n + " := " + c.Text(size) + "; "
	}
	typ, length := c.Text(call.Args[0]), n
	heap := fmt.Sprintf("make(%s, %s)", typ, n)
	fits := n + " <= " + limit
	blind := c.CapacityUse(v) == nil
	if len(call.Args) == 3 {
		length = c.Text(call.Args[1])
		heap = fmt.Sprintf("make(%s, %s, %s)", typ, length, n)
		// make must still panic if the capacity is below the length.
		if length != "0" || !c.NonNegative(size) && !justFoundPositive(c, size, stmt) {
			fits = syntax.Parenthesize(length, token.LEQ.Precedence()+1) + " <= " + n + " && " + fits
		} else if blind && declares {
			declareAs(c, v, stmt, fmt.Sprintf("%[1]s := make(%[2]s, 0, %[3]s) // constant, to stay on the stack\nif %[4]s%[5]s > %[3]s {\n%[1]s = %[6]s\n}", v.Name(), typ, limit, setup, n, heap))
			c.Describef("keep %s on the stack up to %s elements", v.Name(), limit)
			return nil
		}
	}
	stack := fmt.Sprintf("make(%s, %s, %s)", typ, length, limit)
	if !blind {
		stack += "[:" + length + ":" + n + "]"
	}
	code := fmt.Sprintf("if %[2]s {\n%[1]s = %[3]s // a constant capacity stays on the stack\n} else {\n%[1]s = %[4]s\n}", v.Name(), setup+fits, stack, heap)
	if declares {
		code = "var " + v.Name() + " " + typ + "\n" + code
	}
	declareAs(c, v, stmt, code)
	c.Describef("keep %s on the stack up to %s elements", v.Name(), limit)
	return nil
}

// justFoundPositive reports whether stmt is the first under "if size > 0", for a local size.
func justFoundPositive(c *rewrite.Change, size ast.Expr, stmt syntax.Cursor) bool {
	guard, ok := stmt.Parent().Parent().Node().(*ast.IfStmt)
	return ok && len(guard.Body.List) > 0 && guard.Body.List[0] == stmt.Node() &&
		c.Local(size) != nil && c.Effects(size) == 0 && c.Text(guard.Cond) == c.Text(size)+" > 0"
}

// roomFor returns a capacity for the slice v, if no code could notice it. As v
// does not escape in any caller, the buffer never lands on the heap.
func roomFor(c *rewrite.Change, v *types.Var) (string, error) {
	aliasing := c.AliasingOf(c.Definition(v))
	if aliasing.Escapes() != nil {
		return "", rewrite.ErrNoMatch
	}
	if n := c.CapacityUse(v); n != nil {
		return "", rewrite.Declinef("%s depends on the capacity of %s", c.Brief(n), v.Name())
	}
	if aliasing.Compared != nil && !syntax.Is[*ast.CompositeLit](c.Initializer(v)) && c.Callee(c.Initializer(v)) != "make" {
		return "", rewrite.Declinef("%s tells a nil slice from an empty one", c.Brief(aliasing.Compared))
	}
	return stackCapacity(c, v.Type())
}

// stackGrown handles a slice that starts empty, or as a literal, and grows by append.
func stackGrown(c *rewrite.Change) error {
	v, stmt, ok := scratchVariable(c)
	if !ok || c.GrownBy(c.At.Node()) == nil {
		return rewrite.ErrNoMatch
	}
	init := c.Initializer(v)
	literal, isLiteral := init.(*ast.CompositeLit)
	var asked int64
	if c.Callee(init) == "make" {
		args := init.(*ast.CallExpr).Args
		var named ast.Expr
		if named, asked = c.Linear(args[len(args)-1]); named != nil || c.Text(args[1]) != "0" {
			return rewrite.ErrNoMatch
		}
	} else if !isLiteral && !c.StartsEmpty(init) {
		return rewrite.ErrNoMatch
	}
	limit, err := roomFor(c, v)
	if err != nil {
		return err
	}
	if room, _ := strconv.ParseInt(limit, 10, 64); room <= asked {
		return rewrite.Declinef("%s already has as much room as the stack can give it", v.Name())
	}
	if isLiteral && c.File.Line(literal.Lbrace) != c.File.Line(literal.Rbrace) {
		return rewrite.Declinef("its literal of several lines would become one call")
	}
	made := fmt.Sprintf("%s(%s, 0, %s)", c.Builtin("make"), c.TypeText(v.Type(), stmt.Node().Pos()), limit)
	if isLiteral && len(literal.Elts) > 0 {
		made = c.Builtin("append") + "(" + made + ", " + c.ElementList(literal) + ")"
	}
	declareAs(c, v, stmt, v.Name()+" := "+made)
	c.Describef("start %s with room for %s elements on the stack", v.Name(), limit)
	return nil
}

// stackCopy handles v := []byte(s).
func stackCopy(c *rewrite.Change) error {
	operand, kind := c.TextConversion(c.At.Node())
	if kind != facts.ByteText {
		return rewrite.ErrNoMatch
	}
	v, _, ok := c.SoleDeclaration(c.At)
	if !ok || syntax.Is[*types.Named](types.Unalias(v.Type())) {
		return rewrite.ErrNoMatch
	}
	return copyToStack(c, v, operand, "[]"+c.Builtin("byte"), "bytes")
}

// stackClone handles v := slices.Clone(xs) and v := append([]T(nil), xs...).
func stackClone(c *rewrite.Change) error {
	v, _, ok := c.SoleDeclaration(c.At)
	call, _ := c.At.Node().(*ast.CallExpr)
	switch name := c.Callee(c.At.Node()); {
	case !ok || !syntax.Is[*types.Slice](v.Type().Underlying()):
		return rewrite.ErrNoMatch
	case name == "append" && call.Ellipsis.IsValid() && c.StartsEmpty(call.Args[0]):
	case name != "slices.Clone" && name != "bytes.Clone" || c.Info.Types[call.Args[0]].IsNil():
		return rewrite.ErrNoMatch
	}
	return copyToStack(c, v, call.Args[len(call.Args)-1], c.TypeTextOf(call, call.Pos()), "elements")
}

// copyToStack replaces the site, which makes v as a copy of original.
func copyToStack(c *rewrite.Change, v *types.Var, original ast.Expr, typ, units string) error {
	limit, err := roomFor(c, v)
	c.Replace(c.At.Node(), fmt.Sprintf("%s(%s(%s, 0, %s), %s...)", c.Builtin("append"), c.Builtin("make"), typ, limit, c.Text(original)))
	c.Describef("copy %s to the stack if it has up to %s %s", c.Brief(original), limit, units)
	return err
}

// stackEncoding handles EncodeToString, which encodes into a slice on the heap
// and then copies that to the string. The conversion still makes that copy.
func stackEncoding(c *rewrite.Change) error {
	switch c.Callee(c.At.Node()) {
	case "encoding/hex.EncodeToString", "(*encoding/base64.Encoding).EncodeToString", "(*encoding/base32.Encoding).EncodeToString":
	default:
		return rewrite.ErrNoMatch
	}
	call := c.At.Node().(*ast.CallExpr)
	encoder, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || len(call.Args) != 1 || c.Site.MaxSize <= rewrite.CompilerBuffer || c.Info.Selections[encoder] != nil && len(c.Info.Selections[encoder].Index()) > 1 {
		return rewrite.ErrNoMatch
	}
	limit, err := stackCapacity(c, syntax.ByteSlice)
	if err != nil {
		return err
	}
	c.Needs("go1.22", "AppendEncode")
	c.Replace(call, fmt.Sprintf("%s(%s.AppendEncode(%s([]%s, 0, %s), %s))", c.Builtin("string"), c.Text(encoder.X), c.Builtin("make"), c.Builtin("byte"), limit, c.Text(call.Args[0])))
	c.Describef("encode up to %s bytes on the stack", limit)
	return nil
}

// stackCapacity returns a capacity for a slice that holds the measured size, where
// the frame allows.
func stackCapacity(c *rewrite.Change, slice types.Type) (string, error) {
	size, known := c.SizeOf(slice.Underlying().(*types.Slice).Elem())
	if !known {
		return "", rewrite.ErrElementSize
	}
	if size == 0 {
		return "", rewrite.ErrNoMatch
	}
	n, most := int64(1), c.StackAllowance()
	for n*size < max(c.Site.MaxSize, 2*rewrite.CompilerBuffer) && 2*n*size <= most {
		n *= 2
	}
	if n*size < c.Site.MinSize || size > most {
		return "", rewrite.TooLargeForStack(max(size, c.Site.MinSize), most)
	}
	return strconv.FormatInt(n, 10), nil
}
