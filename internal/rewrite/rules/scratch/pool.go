// Package scratch holds two rules of unheap fix -suggest, which reuse memory from call to call.
package scratch

import (
	"fmt"
	"go/ast"
	"go/types"
	"math/bits"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/rewrite"
)

var Pool = &rewrite.Rule{
	Name:  "pool",
	Title: "Take scratch memory from a sync.Pool",
	Manual: `A buffer, slice, map or array that a function is done with when it returns comes
from a pool, and goes back empty:

	var buf bytes.Buffer      →  buf := renderBufPool.Get().(*bytes.Buffer)
	fmt.Fprintf(&buf, ...)       defer func() {
	return buf.String()              if buf.Cap() <= 1024 {
	                                     buf.Reset()
	                                     renderBufPool.Put(buf)
	                                 }
	                             }()

It assumes that the code which is given the memory does not keep it. Package io
asks that of every Read and Write. Code that can be seen is checked. One that has
grown to over twice the measured size, or over 64 KiB, is not put back.

It declines a variable that is declared in a loop, used in a closure, returned or
stored, and a nil slice that could be told from an empty one.`,
	Lives: []result.LifeKind{result.LifeScratch, result.LifeOp},
	Forms: []rewrite.Form{poolBuffer, poolMade, poolGrown, poolMap, poolValue},
}

const maxPooled = 64 << 10

// pool declares a pool of what made gives, and returns its name.
func (l local) pool(made string) string {
	name := l.FreshGlobal(rewrite.Camel(l.Func.Decl.Name.Name, l.v.Name(), "pool"), rewrite.Camel(strings.ReplaceAll(source.PlainName(l.Func.Decl), ".", ""), l.v.Name(), "pool"))
	var assumption string
	if l.Lent != nil {
		also := ""
		if syntax.IsNamed(syntax.Pointee(l.v.Type()), "bytes.Buffer") {
			also = " or tells nil bytes from none"
		}
		assumption = l.Assumef("nothing that is given %s, such as %s, keeps it%s", l.v.Name(), l.Brief(l.Lent.(*ast.CallExpr).Fun), also)
	} else {
		assumption = l.Assumef("what %s held may stay in memory after the call", l.v.Name())
	}
	l.Describef("take %s from a pool", l.v.Name())
	l.Declare(rewrite.CommentLines(name+" holds scratch memory for "+l.Func.Decl.Name.Name+". "+assumption) +
		l.Code(fmt.Sprintf("var %s = %s{New: func() %s { return %s }}", name, l.Std("sync", "Pool"), l.Any(), made)))
	return name
}

// limit returns the most elements that are worth keeping.
func (l local) limit(size int64) int64 {
	measured := l.Site.MaxSize
	if life := l.Site.Life; life != nil && life.Sizes != nil {
		measured = max(measured, life.Sizes.Max*size)
	}
	return 1 << (bits.Len64(uint64(max(min(max(4*measured, 1024), maxPooled)/size, 1))) - 1)
}

// putBack defers some statements, for when a size is within the limit.
func (l local) putBack(before, measure string, size int64, statements ...string) {
	l.InsertAfter(l.stmt, before+fmt.Sprintf("defer func() {\nif %s <= %d {\n%s\n}\n}()", measure, l.limit(size), strings.Join(statements, "\n")))
}

func poolBuffer(c *rewrite.Change) error {
	v := variableOf(c)
	if v == nil || !syntax.IsNamed(syntax.Pointee(v.Type()), "bytes.Buffer") || !c.IsNewBuffer(v) {
		return rewrite.ErrNoMatch
	}
	isPointer := syntax.Is[*types.Pointer](v.Type())
	l, err := findLocal(c, v, isPointer)
	if err != nil {
		return err
	}
	for _, use := range c.Uses(v) {
		method, call := c.BufferCall(use)
		// A new buffer gives nil bytes, and a used one does not.
		if how := c.AccessAt(use); method == "Cap" || method == "Available" || how == facts.Assigned || !isPointer && how == facts.Loaded ||
			method == "Bytes" && c.AliasingOf(call).Compared != nil && !strings.HasSuffix(c.Callee(call.Parent().Node()), ").Write") {
			return rewrite.Declinef("%s could tell a used buffer from a new one", c.Brief(use.Parent().Node()))
		}
	}
	buffer := c.Std("bytes", "Buffer")
	pool := l.pool("new(" + buffer + ")")
	if !isPointer {
		l.throughPointer()
	}
	l.putBack("", v.Name()+".Cap()", 1, v.Name()+".Reset()", pool+".Put("+v.Name()+")")
	return l.redeclare(pool + ".Get().(*" + buffer + ")")
}

// clear spells a call of clear, or before Go 1.21 a loop that does the same.
func (l local) clear(what string, loop func() string) string {
	if l.Allows("go1.21") && !l.Redeclared("clear") {
		return "clear(" + what + ")"
	}
	return loop()
}

// poolMap needs the length to tell how large the map has been, so no key may be deleted.
func poolMap(c *rewrite.Change) error {
	v := variableOf(c)
	if v == nil || !syntax.Is[*types.Map](v.Type().Underlying()) || !c.StartsFresh(v) || c.Initializer(v) == nil || c.Reassigned(v) {
		return rewrite.ErrNoMatch
	}
	l, err := findLocal(c, v, true)
	if err != nil {
		return err
	}
	t := v.Type().Underlying().(*types.Map)
	size, known := c.SizeOf(types.NewStruct([]*types.Var{types.NewField(0, nil, "K", t.Key(), false), types.NewField(0, nil, "V", t.Elem(), false)}, nil))
	if lit, ok := l.init.(*ast.CompositeLit); !known || ok && len(lit.Elts) > 0 || !c.Pure(l.init) {
		return rewrite.ErrNoMatch
	}
	for _, use := range c.Uses(v) {
		if kind := use.ParentEdgeKind(); kind != edge.IndexExpr_X && kind != edge.RangeStmt_X && c.Callee(use.Parent().Node()) != "len" {
			return rewrite.Declinef("%s could take keys out of %s, and hide how large it has been", c.Brief(use.Parent().Node()), v.Name())
		}
	}
	if !c.Allows("go1.21") && syntax.Contains(t.Key(), func(t types.Type) bool {
		return types.IsInterface(t) || syntax.IsBasic(t, types.IsFloat|types.IsComplex)
	}) {
		return rewrite.Declinef("only clear removes a key that is NaN, and it needs Go 1.21")
	}
	typ, name := c.GlobalType(v.Type()), v.Name()
	pool := l.pool(typ + "{}")
	l.putBack("", c.Builtin("len")+"("+name+")", 2*max(size, 1), l.clear(name, func() string {
		return "for key := range " + name + " {\n" + c.Builtin("delete") + "(" + name + ", key)\n}"
	}), pool+".Put("+name+")")
	return l.redeclare(pool + ".Get().(" + typ + ")")
}

func poolValue(c *rewrite.Change) error {
	l, value, err := findValue(c, maxPooled)
	if err != nil {
		return err
	}
	name, typ := l.v.Name(), l.typeText()
	pool := l.pool("new(" + typ + ")")
	c.InsertAfter(l.stmt, "defer "+pool+".Put("+name+")\n*"+name+" = "+value)
	return l.redeclare(pool + ".Get().(*" + typ + ")")
}
