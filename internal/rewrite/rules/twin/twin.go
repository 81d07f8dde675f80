// Package twin is a rule of unheap fix: build a result in the caller's buffer.
package twin

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"math/bits"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

var Rule = &rewrite.Rule{
	Name:  "caller-buffer",
	Title: "Build a result in a buffer that the caller lends",
	Manual: `An unexported function that appends to a slice and returns it takes that slice
as a parameter. A caller that only reads or copies the result lends it a buffer
on the stack, and any other passes nil:

	func word(s string) []byte {      →  func word(buf []byte, s string) []byte {
	    var buf []byte                       ...
	    ...
	name := string(word(s))           →  name := string(word(make([]byte, 0, 64), s))

If a test calls the function, it stays, and calls a twin with the new parameter.
It is declined if the function shares the slice, or could tell nil from empty.`,
	Forms:  []rewrite.Form{lend},
	Leaves: rewrite.LeavesToWorkload,
}

// maxBuffer suits a caller that may recurse.
const maxBuffer = 256

// lend is safe because nil gives the function as it was, and an empty buffer differs
// from nil only in what neither the function nor the lending caller looks at.
func lend(c *rewrite.Change) error {
	v := c.SiteVariable()
	if v == nil || v.Kind() != types.LocalVar || c.SelfAppend(c.At.Parent().Node()) == nil || !c.StartsZero(v) || !syntax.Is[*types.Slice](v.Type().Underlying()) {
		return rewrite.ErrNoMatch
	}
	decl, alone := c.DeclaringStatement(v)
	aliasing, results := c.AliasingOf(c.Definition(v)), c.Func.Signature().Results()
	calls, err := c.CallsOf(c.Func)
	size, known := c.SizeOf(source.Elem(v.Type()))
	if !alone || decl.Parent().Node() != c.Func.Decl.Body || aliasing.Returned == nil || err != nil || !known || size == 0 || 2*size > maxBuffer ||
		!types.Identical(results.At(0).Type(), v.Type()) || c.Func.Signature().Variadic() || syntax.HasGoto(c.Func.Cursor) {
		return rewrite.ErrNoMatch
	}
	if n := onlyGrows(c, v); n != nil {
		return rewrite.Declinef("%s could tell a lent buffer from nil", c.Brief(n))
	}
	isTest := func(call syntax.Cursor) bool { return c.FileOf(call.Node().Pos()).IsTest() }
	lends := func(call syntax.Cursor) bool { return !isTest(call) && onlyReads(c, call) }
	if !slices.ContainsFunc(calls, lends) || c.Reaches(c.Func.Decl.Body, c.Func) || !c.OnlyMeaning(v, c.Func.Cursor) {
		return rewrite.ErrNoMatch
	}

	fn, name := c.Func.Decl, c.Func.Decl.Name.Name
	param := v.Name() + " " + c.GlobalType(v.Type())
	needsTwin := slices.ContainsFunc(calls, isTest)
	if needsTwin {
		name = c.FreshGlobal(name + "Into")
		c.Insert(fn.Body.Lbrace+1, "\nreturn "+forward(c, name)+"\n}\n\n"+rewrite.CommentLines(name+" is "+fn.Name.Name+", but builds its result in "+v.Name()+", which is empty.")+
			c.File.Between(fn.Pos(), fn.Name.Pos())+name+"("+param+", "+c.File.Between(fn.Type.Params.Opening+1, fn.Body.Lbrace+1))
	} else {
		c.Insert(fn.Type.Params.Opening+1, param+", ")
	}
	c.Remove(decl.Node())
	room := min(int64(1)<<bits.Len64(uint64(max(c.Site.MaxSize/size, 2)-1)), maxBuffer/size)
	for _, at := range calls {
		call, buffer := at.Node().(*ast.CallExpr), "nil"
		if needsTwin && !lends(at) {
			continue
		}
		leave := c.Visit(at)
		if lends(at) {
			buffer = fmt.Sprintf("%s(%s, 0, %d)", c.Builtin("make"), c.TypeText(v.Type(), call.Pos()), room)
		}
		c.ReplaceRange(call.Fun.End()-token.Pos(len(fn.Name.Name)), call.Lparen+1, name+"("+buffer+", ")
		leave()
	}
	c.Describef("build %s in a buffer on the caller's stack", v.Name())
	return nil
}

// onlyGrows returns code that does more with v than to append to it, use its elements
// or length, and return it as the first result.
func onlyGrows(c *rewrite.Change, v *types.Var) ast.Node {
	for _, use := range c.Uses(v) {
		parent := use.Parent()
		kind, i := use.ParentEdge()
		if c.Captured(use, v) {
			return parent.Node()
		}
		if c.SelfAppend(parent.Node()) != nil || kind == edge.ReturnStmt_Results && i == 0 ||
			c.GrownBy(parent.Node()) == use.Node() && (c.SelfAppend(parent.Parent().Node()) != nil || parent.ParentEdgeKind() == edge.ReturnStmt_Results && len(c.Func.Decl.Type.Results.List) == 1) {
			continue
		}
		if a := c.AliasingAt(use, v, true); c.AccessAt(use) != facts.Loaded || a.Escapes() != nil || a.Compared != nil || a.Extended != nil || len(a.Aliases) > 0 {
			return parent.Node()
		}
	}
	return nil
}

// onlyReads reports whether a caller keeps the result to itself, and looks at neither its
// capacity nor whether it is nil.
func onlyReads(c *rewrite.Change, call syntax.Cursor) bool {
	a := c.AliasingOf(call)
	return !syntax.RunsLater(call) && call.ParentEdgeKind() != edge.ExprStmt_X && a.Escapes() == nil && a.Compared == nil && a.Extended == nil &&
		!slices.ContainsFunc(a.Aliases, func(v *types.Var) bool { return syntax.Repeats(call, v.Pos()) })
}

// forward spells a call of the twin, with the function's own parameters.
func forward(c *rewrite.Change, twin string) string {
	args := []string{c.Builtin("nil")}
	for _, v := range source.Parameters(c.Func.Signature()) {
		if v.Name() == "" || v.Name() == "_" {
			c.Fail(rewrite.Declinef("a parameter has no name"))
		}
		if v.Kind() == types.RecvVar {
			twin = v.Name() + "." + twin
		} else {
			args = append(args, v.Name())
		}
	}
	if c.SeesCallers(c.Func.Decl.Body) {
		c.Fail(rewrite.Declinef("%s makes a call that could look at the stack", c.Func.Decl.Name.Name))
	}
	return twin + "(" + strings.Join(args, ", ") + ")"
}
