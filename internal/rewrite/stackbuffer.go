package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strconv"

	"github.com/unheap/unheap/internal/result"
)

var stackBuffer = &Rule{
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
	forms: []form{stackMake, stackGrown, stackCopy, stackClone, stackEncoding},
}

// scratchVariable returns the slice that the site makes or appends to.
func (c *change) scratchVariable() (*types.Var, cursor, bool) {
	v := c.siteVariable()
	if grown := c.grownBy(c.at.Node()); grown != nil {
		v = c.local(sliced(grown))
	}
	if v == nil || v.Kind() != types.LocalVar || !is[*types.Slice](v.Type().Underlying()) || !c.typedByValue(v) {
		return nil, c.at, false
	}
	stmt, ok := c.declaringStatement(v)
	return v, stmt, ok || c.makesSeveral(stmt.Node())
}

// makesSeveral reports whether a statement is "a, b := make(...), make(...)",
// and could as well be one statement for each variable.
func (u unit) makesSeveral(stmt ast.Node) bool {
	assign, ok := stmt.(*ast.AssignStmt)
	if !ok || len(assign.Lhs) != len(assign.Rhs) {
		return false
	}
	for i, rhs := range assign.Rhs {
		if v := u.local(assign.Lhs[i]); v == nil || v.Pos() != assign.Lhs[i].Pos() || u.callee(rhs) != "make" || !u.pure(rhs) || !u.visibleAt(rhs, stmt.End()) {
			return false
		}
	}
	return true
}

// declareAs replaces the declaration of v, and keeps any others of its statement.
func (c *change) declareAs(v *types.Var, stmt cursor, code string) {
	lines := []string{code}
	if assign, ok := stmt.Node().(*ast.AssignStmt); ok && len(assign.Lhs) > 1 {
		if lines = nil; !inBlock(stmt) {
			c.fail(declinef("%s cannot be split into several statements", c.brief(assign)))
		}
		for i, lhs := range assign.Lhs {
			if lines = append(lines, code); c.local(lhs) != v {
				lines[i] = c.text(lhs) + " := " + c.text(assign.Rhs[i])
			}
		}
	}
	c.expand(stmt.Node(), lines...)
}

// scratchMake returns the site's slice, and the statement and call that make it.
func (c *change) scratchMake() (*types.Var, cursor, *ast.CallExpr, bool) {
	v, stmt, ok := c.scratchVariable()
	if assign, assigns := c.at.Parent().Node().(*ast.AssignStmt); assigns && assign.Tok == token.ASSIGN && c.callee(c.at.Node()) == "make" {
		return v, c.at.Parent(), c.at.Node().(*ast.CallExpr), v != nil && len(assign.Lhs) == 1
	}
	if !ok || c.callee(c.initializer(v)) != "make" {
		return nil, stmt, nil, false
	}
	return v, stmt, c.initializer(v).(*ast.CallExpr), true
}

// stackMake handles v := make([]T, n) and v := make([]T, n, m). The length, any
// capacity that code can see, and the panics of make stay as they were.
func stackMake(c *change) error {
	v, stmt, call, ok := c.scratchMake()
	if !ok {
		return ErrNoMatch
	}
	declares := within(v.Pos(), stmt.Node())
	size := call.Args[len(call.Args)-1]
	constant := c.info.Types[size].Value != nil
	small := 0 < c.site.MaxSize && c.site.MaxSize <= compilerBuffer
	if constant || small || c.at.Node() != call && (c.grownBy(c.at.Node()) == nil || len(call.Args) < 3) {
		return ErrNoMatch
	}
	// On the heap, the smallest input would pay for the whole capacity. Where fateOf
	// loses track, the compiler's word that the slice stays is good enough, but only
	// for the copy of the function that was measured, so that must be the only one.
	fate := c.fateOf(c.definition(v))
	switch n := fate.escapes(); {
	case n == nil:
	case c.site.Cause == result.VariableSize && (fate.returned != nil || c.mayBeInlined()):
		return declinef("%s may escape through %s in another caller, which would pay for the whole capacity", v.Name(), c.brief(n))
	case c.site.Cause == result.VariableSize:
	case fate.returned != nil:
		return ErrNoMatch
	default:
		return declinef("%s may outlive the function, through %s", v.Name(), c.brief(n))
	}
	limit, err := c.stackCapacity(v.Type(), 1)
	if err != nil {
		return err
	}
	if length := call.Args[1]; c.info.Types[length].Value != nil && c.literalOf(length) == nil {
		return declinef("the code would not compile if %s became more than %s", c.brief(length), limit)
	}
	if !inBlock(stmt) || len(call.Args) == 3 && c.effects(call.Args[1]) != 0 || !c.visibleAt(call, stmt.Node().End()) {
		return declinef("%s cannot be split into several statements", c.brief(stmt.Node()))
	}
	n, setup := c.text(size), ""
	if c.effects(size) != 0 || len(n) > 12 || is[*ast.BinaryExpr](size) {
		n = c.fresh("n", "size", v.Name()+"Len", v.Name()+"Size")
		setup = n + " := " + c.text(size) + "; "
	}
	typ, length := c.text(call.Args[0]), n
	heap := fmt.Sprintf("make(%s, %s)", typ, n)
	fits := n + " <= " + limit
	blind := c.capacityUse(v) == nil
	if len(call.Args) == 3 {
		length = c.text(call.Args[1])
		heap = fmt.Sprintf("make(%s, %s, %s)", typ, length, n)
		// make must still panic if the capacity is below the length.
		if length != "0" || !c.nonNegative(size) {
			fits = bind(length, token.LEQ.Precedence()+1) + " <= " + n + " && " + fits
		} else if blind && declares {
			c.declareAs(v, stmt, fmt.Sprintf("%[1]s := make(%[2]s, 0, %[3]s) // constant, to stay on the stack\nif %[4]s%[5]s > %[3]s {\n%[1]s = %[6]s\n}", v.Name(), typ, limit, setup, n, heap))
			c.describef("keep %s on the stack up to %s elements", v.Name(), limit)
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
	c.declareAs(v, stmt, code)
	c.describef("keep %s on the stack up to %s elements", v.Name(), limit)
	return nil
}

// roomFor returns a capacity for the slice v, if no code could notice it. As v
// does not escape in any caller, the buffer never lands on the heap.
func (c *change) roomFor(v *types.Var) (string, error) {
	fate := c.fateOf(c.definition(v))
	if fate.escapes() != nil {
		return "", ErrNoMatch
	}
	if n := c.capacityUse(v); n != nil {
		return "", declinef("%s depends on the capacity of %s", c.brief(n), v.Name())
	}
	if fate.compared != nil && !is[*ast.CompositeLit](c.initializer(v)) && c.callee(c.initializer(v)) != "make" {
		return "", declinef("%s tells a nil slice from an empty one", c.brief(fate.compared))
	}
	return c.stackCapacity(v.Type(), 1)
}

// stackGrown handles a slice that starts empty, or as a literal, and grows by append.
func stackGrown(c *change) error {
	v, stmt, ok := c.scratchVariable()
	if !ok || c.grownBy(c.at.Node()) == nil {
		return ErrNoMatch
	}
	init := c.initializer(v)
	literal, isLiteral := init.(*ast.CompositeLit)
	var asked int64
	if c.callee(init) == "make" {
		args := init.(*ast.CallExpr).Args
		var named ast.Expr
		if named, asked = c.linear(args[len(args)-1]); named != nil || c.text(args[1]) != "0" {
			return ErrNoMatch
		}
	} else if !isLiteral && !c.startsEmpty(init) {
		return ErrNoMatch
	}
	limit, err := c.roomFor(v)
	if err != nil {
		return err
	}
	if room, _ := strconv.ParseInt(limit, 10, 64); room <= asked {
		return declinef("%s already has as much room as the stack can give it", v.Name())
	}
	if isLiteral && c.file.Line(literal.Lbrace) != c.file.Line(literal.Rbrace) {
		return declinef("its literal of several lines would become one call")
	}
	made := fmt.Sprintf("%s(%s, 0, %s)", c.builtin("make"), c.typeText(v.Type(), stmt.Node().Pos()), limit)
	if isLiteral && len(literal.Elts) > 0 {
		made = c.builtin("append") + "(" + made + ", " + c.elementList(literal) + ")"
	}
	c.declareAs(v, stmt, v.Name()+" := "+made)
	c.describef("start %s with room for %s elements on the stack", v.Name(), limit)
	return nil
}

// stackCopy handles v := []byte(s).
func stackCopy(c *change) error {
	operand, kind := c.textConversion(c.at.Node())
	if kind != byteText {
		return ErrNoMatch
	}
	v, _, ok := c.soleDeclaration(c.at)
	if !ok || is[*types.Named](types.Unalias(v.Type())) {
		return ErrNoMatch
	}
	limit, err := c.roomFor(v)
	if err != nil {
		return err
	}
	c.describef("copy %s to the stack if it has up to %s bytes", c.brief(operand), limit)
	c.replace(c.at.Node(), fmt.Sprintf("%s(%s([]%s, 0, %s), %s...)", c.builtin("append"), c.builtin("make"), c.builtin("byte"), limit, c.text(operand)))
	return nil
}

// stackClone handles v := slices.Clone(xs) and v := append([]T(nil), xs...).
func stackClone(c *change) error {
	v, _, ok := c.soleDeclaration(c.at)
	call, _ := c.at.Node().(*ast.CallExpr)
	switch name := c.callee(c.at.Node()); {
	case !ok || !is[*types.Slice](v.Type().Underlying()):
		return ErrNoMatch
	case name == "append" && call.Ellipsis.IsValid() && c.startsEmpty(call.Args[0]):
	case name != "slices.Clone" && name != "bytes.Clone" || c.info.Types[call.Args[0]].IsNil():
		return ErrNoMatch
	}
	limit, err := c.roomFor(v)
	if err != nil {
		return err
	}
	original := call.Args[len(call.Args)-1]
	c.replace(call, fmt.Sprintf("%s(%s(%s, 0, %s), %s...)", c.builtin("append"), c.builtin("make"), c.typeText(v.Type(), call.Pos()), limit, c.text(original)))
	c.describef("copy %s to the stack if it has up to %s elements", c.brief(original), limit)
	return nil
}

// stackEncoding handles EncodeToString, which encodes into a slice on the heap
// and then copies that to the string. The conversion still makes that copy.
func stackEncoding(c *change) error {
	switch c.callee(c.at.Node()) {
	case "encoding/hex.EncodeToString", "(*encoding/base64.Encoding).EncodeToString", "(*encoding/base32.Encoding).EncodeToString":
	default:
		return ErrNoMatch
	}
	call := c.at.Node().(*ast.CallExpr)
	encoder, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || len(call.Args) != 1 || c.site.MaxSize <= compilerBuffer || c.info.Selections[encoder] != nil && len(c.info.Selections[encoder].Index()) > 1 {
		return ErrNoMatch
	}
	limit, err := c.stackCapacity(byteSlice, 1)
	if err != nil {
		return err
	}
	c.needs("go1.22", "AppendEncode")
	c.replace(call, fmt.Sprintf("%s(%s.AppendEncode(%s([]%s, 0, %s), %s))", c.builtin("string"), c.text(encoder.X), c.builtin("make"), c.builtin("byte"), limit, c.text(call.Args[0])))
	c.describef("encode up to %s bytes on the stack", limit)
	return nil
}
