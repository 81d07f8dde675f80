package scratch

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

// A pooledSlice is a local slice, and the pointer by which its array comes from a pool.
type pooledSlice struct {
	local
	typ, box string
	size     int64 // of an element
}

func findSlice(c *rewrite.Change, matches func(v *types.Var, init ast.Expr) bool) (s pooledSlice, err error) {
	v := variableOf(c)
	if v == nil || !syntax.Is[*types.Slice](v.Type().Underlying()) || !c.TypedByValue(v) || !matches(v, c.Initializer(v)) {
		return s, rewrite.ErrNoMatch
	}
	if s.local, err = findLocal(c, v, true); err != nil {
		return s, err
	}
	if s.size, _ = c.SizeOf(source.Elem(v.Type())); s.size <= 0 {
		return s, rewrite.ErrElementSize
	}
	s.typ, s.box = c.GlobalType(v.Type()), c.Fresh("pooled", rewrite.Camel("pooled", v.Name()))
	return s, nil
}

// borrow gets the pointer, runs some code before the declaration and after it, and defers putting back a slice.
func (s pooledSlice) borrow(before, after, slice string) {
	pool, elem := s.pool("&"+s.typ+"{}"), source.Elem(s.v.Type())
	s.InsertBefore(s.stmt, s.box+" := "+pool+".Get().(*"+s.typ+")"+s.Code(before))
	var statements []string
	if source.HasPointers(elem) {
		statements = append(statements, s.clear(slice, func() string {
			return "var zero " + s.GlobalType(elem) + "\nfor i := range " + slice + " {\n" + syntax.Parenthesize(slice, token.HighestPrec) + "[i] = zero\n}"
		}))
	}
	if slice != "*"+s.box {
		statements = append(statements, "*"+s.box+" = "+slice)
	}
	s.putBack(after, s.Builtin("cap")+"("+slice+")", s.size, append(statements, pool+".Put("+s.box+")")...)
}

// poolMade handles make and []byte(s). The slice has the same elements and no more capacity,
// so no code can reach what an earlier call left.
func poolMade(c *rewrite.Change) error {
	s, err := findSlice(c, func(_ *types.Var, init ast.Expr) bool {
		_, text := c.TextConversion(init)
		return init == c.At.Node() && (text == facts.ByteText || c.Callee(init) == "make")
	})
	if err != nil {
		return err
	}
	args := s.init.(*ast.CallExpr).Args
	capacity := c.Text(args[len(args)-1])
	length, elements := capacity, c.Builtin("make")+"("+s.typ+", "+capacity+")"
	if len(args) == 1 {
		elements, capacity = capacity, c.Builtin("len")+"("+capacity+")"
		length = capacity
	} else if len(args) == 3 {
		length = c.Text(args[1])
	}
	// The size is evaluated earlier, and more than once.
	if !c.Pure(s.stmt.Node()) || !c.VisibleAt(s.init, s.stmt.Node().Pos()) {
		return rewrite.Declinef("the size of %s cannot be worked out twice", s.v.Name())
	}
	s.borrow(fmt.Sprintf("\n*%s = append((*%[1]s)[:0], %s...)", s.box, elements), "", "*"+s.box)
	c.Replace(s.init, fmt.Sprintf("(*%s)[:%s:%s]", s.box, length, capacity))
	return nil
}

// poolGrown handles a slice that starts empty, and only ever has arrays of its own.
func poolGrown(c *rewrite.Change) error {
	s, err := findSlice(c, func(v *types.Var, init ast.Expr) bool { return c.StartsEmpty(init) && c.OwnsArray(v) })
	if err != nil {
		return err
	}
	name, empty := s.v.Name(), "(*"+s.box+")[:0]"
	if !syntax.Is[*ast.CompositeLit](s.init) && s.Compared != nil {
		return rewrite.Declinef("%s could tell nil from empty", c.Brief(s.Compared))
	}
	if s.growsElsewhere() || slices.ContainsFunc(c.Uses(s.v), func(use syntax.Cursor) bool {
		return c.AccessAt(use) == facts.Loaded && c.ReachesPastLength(use) != nil
	}) {
		return rewrite.Declinef("the code depends on the capacity of %s", name)
	}
	if _, alone := c.DeclaresOnly(s.stmt, s.v); alone {
		s.borrow("", "", name)
		return s.redeclare(empty)
	}
	s.borrow("", name+" = "+empty+"\n", name)
	return nil
}

// growsElsewhere reports whether some append's result does not go back to the variable,
// or that of another slice of its array. With spare capacity, two of those could collide.
func (l local) growsElsewhere() bool {
	return slices.ContainsFunc(l.Aliases, func(alias *types.Var) bool {
		return slices.ContainsFunc(l.Uses(alias), func(use syntax.Cursor) bool {
			grown := syntax.AroundSliced(use).Parent()
			if l.GrownBy(grown.Node()) != syntax.AroundSliced(use).Node() {
				return false
			}
			lhs, ok := syntax.AssignedTo(grown)
			return alias != l.v || !ok || l.Local(lhs) != l.v || len(l.Aliases) > 1
		})
	})
}
