package advice

import (
	"fmt"
	"go/ast"
	"go/token"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/result"
)

var stringConcat = &Cause{
	Name:  result.StringConcat,
	Title: "strings were joined",
	Text: "Each + expression copies its parts into a new string, which is on the heap if it escapes or is longer than 32 bytes. " +
		"In a loop, += copies everything again on each round.",
	Example: buildString,
	reason:  concatReason,
	advise:  adviseConcat,
}

func concatReason(d *diagnosis) string {
	return sentences("Strings cannot change, so joining them copies the parts into a new one.", stackBufferReason(d))
}

// stackBufferReason explains a string or slice that has a small stack buffer.
func stackBufferReason(d *diagnosis) string {
	switch {
	case len(d.Paths) > 0:
		if p := d.Paths[0]; p.InLibrary() {
			return "The result escapes: " + pathReason(p)
		}
		return "The result escapes, so it goes on the heap."
	case d.Op != nil && (!d.Measured || d.MaxSize > explain.SmallBuffer):
		return fmt.Sprintf("The result does not escape, but only %d bytes fit on the stack%s.", explain.SmallBuffer, measuredSizes(d, ", and it needed "))
	}
	return ""
}

func adviseConcat(d *diagnosis) advice {
	if sum := accumulator(d); sum.Exists() {
		if step, ok := d.At.Node().(*ast.AssignStmt); ok && isConstant(d.At.Find(step.Rhs[0])) && len(d.At.Loops()) > 0 &&
			d.At.Parent() == syntax.LoopBody(d.At.Loops()[0].Cursor) && len(syntax.StatementsOf(d.At.Parent().Node())) == 1 {
			return cheaperCall.on(within(sum, sum.Brief()), "Use strings.Repeat in place of the loop. It allocates once at most, and not at all for a short run of spaces, tabs, zeros or dashes.").
				warn("It panics on a negative count.")
		}
		return buildString.on(within(sum, sum.Brief()), sum.Brief())
	}
	if syntax.Is[*ast.AssignStmt](d.At.Node()) {
		return adviseText(d)
	}
	uses := d.Uses(d.At)
	if len(uses) == 1 && inMemoryWriter(uses[0]) != "" {
		return writeParts.on("", inMemoryWriter(uses[0]))
	}
	if every(uses, func(use source.Syntax) bool { return use.Outer().Edge() == edge.IndexExpr_Index }) {
		m := uses[0].Outer().Up()
		name := m.File.Brief(m.Node().(*ast.IndexExpr).X)
		return structKey.on(within(m, name), name)
	}
	return adviseText(d)
}

// accumulator returns the variable that the site adds to, if that happens more than once.
func accumulator(d *diagnosis) source.Syntax {
	stmt, ok := d.At.Node().(*ast.AssignStmt)
	if sum, isSum := d.At.Node().(*ast.BinaryExpr); isSum {
		first := ast.Expr(sum)
		for ; isSum; sum, isSum = first.(*ast.BinaryExpr) {
			first = sum.X
		}
		stmt, ok = d.At.Parent().Node().(*ast.AssignStmt)
		ok = ok && (stmt.Tok == token.DEFINE || explain.Variable(d.At.Find(first)) == explain.Variable(d.At.Up().Find(stmt.Lhs[0])))
	}
	if !ok {
		return source.Syntax{}
	}
	sum := d.At.Up().Find(stmt.Lhs[0])
	v, loops := explain.Variable(sum), d.At.Loops()
	if v == nil {
		return source.Syntax{}
	}
	root := explain.Variable(explain.Root(sum))
	if len(loops) > 0 && root != nil && !loops[0].Holds(root.Pos()) && (!hasOps(d) || d.AllocsPerOp > 1) {
		return sum
	}
	for _, other := range d.Siblings {
		if other.Place == d.Place || opKind(other) != operation.Concat || other.At.Function() != d.At.Function() || other.Steady != d.Steady {
			continue
		}
		if step, ok := other.At.Statement().Node().(*ast.AssignStmt); ok && step != stmt && explain.Variable(other.At.Statement().Find(step.Lhs[0])) == v {
			return sum
		}
	}
	return source.Syntax{}
}
