package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strconv"
	"strings"

	"github.com/unheap/unheap/internal/result"
)

var stackBuffer = &Rule{
	Name:  "stack-buffer",
	Title: "Give a scratch slice a constant capacity, so that it fits on the stack",
	Manual: `The compiler keeps a slice on the stack only if it knows the capacity, or if the
slice needs 32 bytes at most. The rule picks a capacity that holds the measured
size, up to 4 KiB, or 512 bytes in a recursive function. Larger input still goes
to the heap.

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

If the code could notice the spare capacity, a slice with a known size is clipped
to that size, and one that grows is declined. So is a slice that escapes, and a
nil slice that is compared with nil.`,
	forms: []form{stackMake, stackGrown, stackCopy, stackClone, stackEncoding},
}

const (
	// compilerBuffer is how many bytes the compiler reserves by itself.
	compilerBuffer = 32
	// maxStackBuffer bounds what each call must zero, and how its frame grows.
	maxStackBuffer = 4096
	// maxRecursiveBuffer keeps deep recursion from running out of stack much sooner.
	maxRecursiveBuffer = 512
)

// stackCapacity returns a capacity for a slice that holds the measured size.
func (c *change) stackCapacity(slice types.Type, least int64) (string, error) {
	elem := slice.Underlying().(*types.Slice).Elem()
	if holds(elem, func(t types.Type) bool { return is[*types.Interface](t) }) && isGeneric(c.fn) {
		return "", declinef("the size of an element depends on a type parameter")
	}
	size := c.pkg.Sizes.Sizeof(elem)
	if size == 0 {
		return "", ErrNoMatch
	}
	n, most := least, int64(maxStackBuffer)
	if c.mayRecurse() {
		most = maxRecursiveBuffer
	}
	for n*size < max(c.site.MaxSize, 2*compilerBuffer) && 2*n*size <= most {
		n *= 2
	}
	if n*size < c.site.MinSize || size > most {
		return "", declinef("it needs %d bytes, too many for a buffer on the stack", max(size, c.site.MinSize))
	}
	return strconv.FormatInt(n, 10), nil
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
	c.replace(stmt.Node(), strings.Join(lines, "\n"))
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

// stackMake handles v := make([]T, n) and v := make([]T, n, m).
func stackMake(c *change) error {
	v, stmt, call, ok := c.scratchMake()
	if !ok {
		return ErrNoMatch
	}
	declares := within(v.Pos(), stmt.Node())
	size := call.Args[len(call.Args)-1]
	_, constant := c.constInt(size)
	small := 0 < c.site.MaxSize && c.site.MaxSize <= compilerBuffer
	if constant || small || c.at.Node() != call && (c.grownBy(c.at.Node()) == nil || len(call.Args) < 3) {
		return ErrNoMatch
	}
	// The capacity can be kept exactly, so the change is safe wherever the slice
	// goes. It only gains if the slice stays, which the compiler knows best.
	fate := c.fateOf(c.definition(v))
	if c.site.Cause == result.VariableSize && fate.kept == nil && fate.returned != nil && c.fn.Decl.Name.IsExported() {
		// The measured caller inlines the function and drops the result.
		return declinef("%s returns %s, and a caller that keeps it would pay for the whole capacity", c.fn.Name(), v.Name())
	}
	if n := fate.escapes(); n != nil && c.site.Cause != result.VariableSize {
		if fate.returned != nil {
			return ErrNoMatch
		}
		return declinef("%s may outlive the function, through %s", v.Name(), c.brief(n))
	}
	limit, err := c.stackCapacity(v.Type(), 1)
	if err != nil {
		return err
	}
	if !inBlock(stmt) || len(call.Args) == 3 && c.effects(call.Args[1]) != 0 || !c.visibleAt(call, stmt.Node().End()) {
		return declinef("%s cannot be split into several statements", c.brief(stmt.Node()))
	}
	n, setup := c.text(size), ""
	if c.effects(size) != 0 || len(n) > 12 || is[*ast.BinaryExpr](size) {
		n = c.fresh("n", "size", v.Name()+"Len")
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
		if zero, ok := c.constInt(call.Args[1]); !ok || zero != 0 || !c.nonNegative(size) {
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

// roomFor returns a capacity for the slice v, if no code could notice it.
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
	if c.callee(init) == "make" {
		args := init.(*ast.CallExpr).Args
		length, fixed := c.constInt(args[1])
		room, bounded := c.constInt(args[len(args)-1])
		if !fixed || !bounded || length != 0 || room > 0 && room*c.pkg.Sizes.Sizeof(v.Type().Underlying().(*types.Slice).Elem()) >= min(c.site.MaxSize, maxStackBuffer) {
			return ErrNoMatch
		}
	} else if !isLiteral && !c.startsEmpty(init) {
		return ErrNoMatch
	}
	limit, err := c.roomFor(v)
	if err != nil {
		return err
	}
	made := fmt.Sprintf("%s(%s, 0, %s)", c.builtin("make"), c.typeText(v.Type(), stmt.Node().Pos()), limit)
	if isLiteral && len(literal.Elts) > 0 {
		made = c.builtin("append") + "(" + made + ", " + c.elementList(literal) + ")"
	}
	c.declareAs(v, stmt, v.Name()+" := "+made)
	c.describef("start %s with room for %s elements on the stack", v.Name(), limit)
	return nil
}

// stackCopy handles v := []byte(s) and v := []rune(s).
func stackCopy(c *change) error {
	operand, kind := c.textConversion(c.at.Node())
	if kind != byteText && kind != runeText {
		return ErrNoMatch
	}
	v, def, ok := c.soleDeclaration(c.at)
	if !ok || is[*types.Named](types.Unalias(v.Type())) {
		return ErrNoMatch
	}
	limit, err := c.roomFor(v)
	if err != nil {
		return err
	}
	c.describef("copy %s to the stack if it has up to %s bytes", c.brief(operand), limit)
	if kind == runeText {
		if !inBlock(def) || !is[*ast.Ident](operand) || !c.visibleAt(operand, def.Node().End()) {
			return ErrNoMatch
		}
		// A string has no more runes than bytes.
		c.replace(def.Node(), fmt.Sprintf("%[1]s := %[2]s([]%[3]s, 0, %[4]s) // constant, to stay on the stack\nif %[5]s(%[6]s) > %[4]s {\n%[1]s = %[7]s\n} else {\nfor _, %[8]s := range %[6]s {\n%[1]s = %[9]s(%[1]s, %[8]s)\n}\n}",
			v.Name(), c.builtin("make"), c.builtin("rune"), limit, c.builtin("len"), c.text(operand), c.text(c.at.Node()), c.fresh("r", "char"), c.builtin("append")))
		return nil
	}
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
// and then copies that to the string.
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
