// Package reserve holds two rules of unheap fix -suggest, which make room for what is likely to come.
package reserve

import (
	"fmt"
	"go/ast"
	"go/types"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/rewrite"
)

var Filter = &rewrite.Rule{
	Name:  "presize",
	Title: "Make room for every round of a loop, though some may add nothing",
	Manual: `The rule preallocate makes room only for what is sure to come. This one also
covers a filter, a loop that may end early, a field, and a map whose keys may repeat:

	for _, u := range users {           for _, u := range users {
	    if u.Active {                       if u.Active {
	        ids = append(ids, u.ID)  →          if cap(ids) == 0 {
	    }                                           ids = make([]int, 0, len(users))
	}                                           }
	                                            ids = append(ids, u.ID)

	seen := map[string]bool{}        →  seen := make(map[string]bool, len(names))

It assumes that most rounds add an element. If few do, the room is wasted, but it
is at most four times the size of the list that the loop reads. A slice stays nil
if nothing is added. It gains spare capacity, so the rule declines if it sees two
appends that could share that, and assumes that there are none out of its sight.`,
	Lives:  rewrite.Mortal,
	Forms:  []rewrite.Form{presizeSlice, presizeMap},
	Leaves: rewrite.LeavesFewer,
}

var Measured = &rewrite.Rule{
	Name:  "reserve",
	Title: "Start a slice or buffer at the size that it was measured to reach",
	Manual: `What grows from nothing starts at the size that saves most allocations without
costing bytes, among the sizes that it was seen to end with:

	parts = append(parts, p)    →  if cap(parts) == 0 {
	                                   parts = make([]string, 0, 4)
	                               }
	                               parts = append(parts, p)

	var b strings.Builder       →  var b strings.Builder
	                               b.Grow(48)

It assumes that your inputs are like the measured ones. It reserves at most 256
bytes, so that a smaller input loses little. A slice stays nil if nothing is added,
and its spare capacity is treated as by presize.

Beyond 256 elements, append grows a slice by less and less, down to a quarter. One
that was seen to get far longer doubles, and so may end with twice the room it needs.`,
	Lives:  rewrite.Mortal,
	Forms:  []rewrite.Form{double, reserveSlice, reserveBuffer},
	Leaves: rewrite.LeavesFewer,
}

const (
	maxReserved = 256
	// maxRatio bounds the size of an element, to that of one that the loop reads.
	maxRatio = 4
)

// A growth is a statement x = append(x, v), which is sure to add to x.
type growth struct {
	*rewrite.Change
	stmt  syntax.Cursor
	slice ast.Expr
	size  int64 // of an element
}

func findGrowth(c *rewrite.Change) (growth, bool) {
	call := c.SelfAppend(c.At.Parent().Node())
	if call == nil || call != c.At.Node() || len(call.Args) < 2 || call.Ellipsis.IsValid() || !syntax.InBlock(c.At.Parent()) || !syntax.Is[*types.Slice](c.Under(call)) {
		return growth{}, false
	}
	size, known := c.SizeOf(source.Elem(c.Under(call)))
	return growth{c, c.At.Parent(), call.Args[0], size}, known && size > 0
}

// makeFirst gives the slice its first array just before the append. No other slice can
// share an array that does not exist, so only the spare capacity differs afterwards.
func (g growth) makeFirst(capacity, assumption string) error {
	call, name := g.At.Node().(*ast.CallExpr), g.Text(g.slice)
	if before, ok := g.stmt.PrevSibling(); ok && syntax.Is[*ast.IfStmt](before.Node()) && g.Text(before.Node().(*ast.IfStmt).Cond) == "cap("+name+") == 0" {
		return rewrite.ErrNoMatch
	}
	v := g.Local(g.slice)
	isPrivate := v != nil && !g.Volatile(v)
	for _, operand := range call.Args[1:] {
		calls := g.EffectsBy(operand, func(c syntax.Cursor) facts.Effect {
			if syntax.Is[*ast.CallExpr](c.Node()) {
				return g.OwnEffect(c) &^ facts.Panics
			}
			return 0
		})
		if !isPrivate && calls != 0 || syntax.Mentions([]byte(g.Text(operand)), lastName(g.slice)) {
			return rewrite.Declinef("%s could see %s before it has its element", g.Brief(operand), name)
		}
	}
	if types.Implements(source.Elem(g.Under(g.slice)), syntax.ErrorType.Underlying().(*types.Interface)) {
		return rewrite.Declinef("errors are rare, however many a benchmark makes")
	}
	if fork := g.fork(); fork != nil {
		return rewrite.Declinef("%s could then overwrite what another append has added", g.Brief(fork))
	}
	if v == nil || g.AliasingOf(g.Definition(v)).Escapes() != nil {
		assumption += ", and that nothing appends to two copies of it"
	}
	g.InsertBefore(g.stmt, fmt.Sprintf("if %s(%s) == 0 {\n%s%[2]s = %[4]s(%s, 0, %s)\n}", g.Builtin("cap"), name,
		rewrite.CommentLines(g.Assumef("%s", assumption)), g.Builtin("make"), g.TypeTextOf(g.slice, call.Pos()), capacity))
	return nil
}

// fork returns code that appends to the slice, or copies it to a local variable, and
// leaves the slice itself as it was. Two such appends would share the spare capacity.
func (g growth) fork() ast.Node {
	name, _ := g.slice.(*ast.Ident)
	if sel, ok := g.slice.(*ast.SelectorExpr); ok {
		name = sel.Sel
	}
	if name == nil {
		return g.slice
	}
	for _, use := range g.Uses(g.Info.ObjectOf(name)) {
		if use.ParentEdgeKind() == edge.SelectorExpr_Sel {
			use = use.Parent()
		}
		use = syntax.AroundSliced(use)
		lhs, copied := syntax.AssignedTo(use)
		if g.GrownBy(use.Parent().Node()) == use.Node() {
			lhs, _ = syntax.AssignedTo(use.Parent())
		} else if !copied || g.Local(lhs) == nil {
			continue
		}
		if lhs == nil || !g.SamePath(lhs, syntax.Sliced(syntax.ExprAt(use))) {
			return use.Parent().Node()
		}
	}
	return nil
}

// restart returns code in a loop that may give the slice another value. Each
// time, it would get room for the whole loop again.
func (g growth) restart(root *types.Var, loop syntax.Cursor) ast.Node {
	for _, use := range g.Uses(root) {
		if g.SelectsField(use) {
			if use = use.Parent(); !g.SamePath(syntax.ExprAt(use), g.slice) {
				continue
			}
		}
		isWhole := !g.SamePath(syntax.ExprAt(use), g.slice)
		if loop.Contains(use) && (isWhole || g.AccessAt(use) != facts.Loaded && g.SelfAppend(use.Parent().Node()) == nil) || g.Captured(use, root) && g.AccessAt(use) != facts.Loaded {
			return use.Parent().Node()
		}
	}
	return nil
}

func lastName(path ast.Expr) string {
	if sel, ok := path.(*ast.SelectorExpr); ok {
		return sel.Sel.Name
	}
	return types.ExprString(path)
}

// rangedList returns what the loop around the site ranges over, if the loop does not
// declare v, and the list's elements are not much smaller than size.
func rangedList(c *rewrite.Change, v *types.Var, size int64) ast.Expr {
	loops := syntax.LoopsAround(c.At)
	if len(loops) == 0 || v == nil || syntax.Within(v.Pos(), loops[0].Node()) {
		return nil
	}
	r, ok := loops[0].Node().(*ast.RangeStmt)
	if !ok || !c.SamePath(r.X, r.X) {
		return nil
	}
	var each int64
	switch t := c.Under(r.X).(type) {
	case *types.Slice:
		each, _ = c.SizeOf(t.Elem())
	case *types.Map:
		key, _ := c.SizeOf(t.Key())
		value, _ := c.SizeOf(t.Elem())
		each = key + value
	case *types.Basic:
		if source.IsString(t) {
			each = 1
		}
	}
	if root, _ := c.RootOf(r.X); each*maxRatio < size || root == nil || c.Volatile(root) || c.AssignedIn(root, r.Pos(), r.End()) {
		return nil
	}
	return r.X
}

func presizeSlice(c *rewrite.Change) error {
	g, ok := findGrowth(c)
	if !ok {
		return rewrite.ErrNoMatch
	}
	root, _ := c.RootOf(g.slice)
	list := rangedList(c, root, g.size)
	if list == nil || !c.VisibleAt(list, c.At.Node().Pos()) {
		return rewrite.ErrNoMatch
	}
	if n := g.restart(root, syntax.LoopsAround(c.At)[0]); n != nil {
		return rewrite.Declinef("%s may start %s again within the loop", c.Brief(n), c.Brief(g.slice))
	}
	c.Describef("make room in %s for every round of the loop", c.Brief(g.slice))
	return g.makeFirst(c.Builtin("len")+"("+c.Text(list)+")", fmt.Sprintf("most of %s add to %s", c.Text(list), c.Text(g.slice)))
}

// presizeMap changes only a hint, which no code can read.
func presizeMap(c *rewrite.Change) error {
	index, ok := c.At.Node().(*ast.IndexExpr)
	if !ok || !syntax.Is[*types.Map](c.Under(index.X)) || c.Local(index.X) == nil || c.Local(index.X).Kind() != types.LocalVar {
		return rewrite.ErrNoMatch
	}
	v, t := c.Local(index.X), c.Under(index.X).(*types.Map)
	key, keyKnown := c.SizeOf(t.Key())
	value, valueKnown := c.SizeOf(t.Elem())
	list := rangedList(c, v, key+value)
	var typ ast.Expr
	if lit, ok := c.Initializer(v).(*ast.CompositeLit); ok && len(lit.Elts) == 0 {
		typ = lit.Type
	} else if call, ok := c.Initializer(v).(*ast.CallExpr); ok && c.Callee(call) == "make" && len(call.Args) == 1 {
		typ = call.Args[0]
	}
	stmt, _ := syntax.StatementOf(c.Definition(v))
	if !keyKnown || !valueKnown || list == nil || typ == nil || c.Effects(list) != 0 || !c.VisibleAt(list, stmt.Node().Pos()) {
		return rewrite.ErrNoMatch
	}
	c.Describef("make room in %s for every round of the loop", v.Name())
	c.InsertBefore(stmt, comment(c.Assumef("most of %s add a key to %s", c.Text(list), v.Name())))
	c.Replace(c.Initializer(v), c.Builtin("make")+"("+c.Text(typ)+", "+c.Builtin("len")+"("+c.Text(list)+"))")
	return nil
}

func comment(text string) string {
	lines := rewrite.CommentLines(text)
	return lines[:len(lines)-1]
}

// reservation returns how many elements of some size to start with, or 0.
func reservation(life *result.Life, size int64) int64 {
	if life == nil || life.Sizes == nil || life.Sizes.Reserve == nil {
		return 0
	}
	if n := min(life.Sizes.Reserve.Size, maxReserved/size); n > 1 {
		return n
	}
	return 0
}

func reserveSlice(c *rewrite.Change) error {
	g, ok := findGrowth(c)
	if !ok || reservation(c.Site.Life, g.size) == 0 {
		return rewrite.ErrNoMatch
	}
	n := reservation(c.Site.Life, g.size)
	c.Describef("start %s with room for %d", c.Brief(g.slice), n)
	return g.makeFirst(strconv.FormatInt(n, 10), fmt.Sprintf("%s often reaches a length near %d", c.Text(g.slice), n))
}

// double moves the elements to a new array just when append would, and before its operands
// are read, which are only names.
func double(c *rewrite.Change) error {
	const slowsAt = 256 // where append stops doubling
	call, life := c.SelfAppend(c.At.Parent().Node()), c.Site.Life
	if call == nil || len(call.Args) != 2 || !syntax.InBlock(c.At.Parent()) || !syntax.Is[*types.Slice](c.Under(call)) || c.Local(call.Args[1]) == nil ||
		life == nil || life.Sizes == nil || life.Sizes.Max < 8*slowsAt {
		return rewrite.ErrNoMatch
	}
	name, added := c.Text(call.Args[0]), "1"
	if call.Ellipsis.IsValid() {
		added = c.Builtin("len") + "(" + c.Text(call.Args[1]) + ")"
	}
	test := fmt.Sprintf("%s(%s) >= %d && %[1]s(%[2]s)+%[4]s > %[5]s(%[2]s)", c.Builtin("len"), name, slowsAt, added, c.Builtin("cap"))
	if before, ok := c.At.Parent().PrevSibling(); ok && strings.HasPrefix(c.Text(before.Node()), "if "+test) {
		return rewrite.ErrNoMatch
	}
	c.Describef("double the room in %s when it runs out", name)
	c.InsertBefore(c.At.Parent(), fmt.Sprintf("if %s {\n%s%s = append(%s(%s, 0, 2*len(%[3]s)+%[6]s), %[3]s...)\n}", test,
		rewrite.CommentLines(c.Assumef("a long %s goes on growing", name)), name, c.Builtin("make"), c.TypeTextOf(call.Args[0], call.Pos()), added))
	return nil
}

func reserveBuffer(c *rewrite.Change) error {
	for at, id := range syntax.Nodes[*ast.Ident](c.At) {
		v, n := c.Local(id), reservation(c.Site.Life, 1)
		if _, call := c.BufferCall(at); call != c.At || v == nil || n == 0 || v.Kind() != types.LocalVar || !stdlib.IsTextBuffer(syntax.Pointee(v.Type())) || !c.IsNewBuffer(v) {
			continue
		}
		for _, use := range c.Uses(v) {
			// An empty buffer's bytes would no longer be nil, and a used Builder must not be copied.
			if method, _ := c.BufferCall(use); method == "" || method == "Grow" || method == "Bytes" || method == "Cap" {
				return rewrite.Declinef("%s could tell that %s was grown in advance", c.Brief(syntax.AroundSliced(use).Parent().Node()), v.Name())
			}
		}
		stmt, _ := syntax.StatementOf(c.Definition(v))
		if !syntax.Is[*ast.DeclStmt](stmt.Node()) && c.Definition(v).Parent() != stmt {
			break
		}
		c.Describef("start %s with room for %d bytes", v.Name(), n)
		c.InsertAfter(stmt, rewrite.CommentLines(c.Assumef("%s often reaches a length near %d", v.Name(), n))+fmt.Sprintf("%s.Grow(%d)", v.Name(), n))
		return nil
	}
	return rewrite.ErrNoMatch
}
