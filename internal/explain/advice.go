package explain

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain/flow"
	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/result"
)

// say sets the advice.
func (t *telling) say(kind result.FixKind, text string) { t.told.Fix, t.told.Advice = kind, text }

func (t *telling) advise() {
	switch cause := t.told.Cause; {
	case cause == result.Runtime:
		t.say("", "There is nothing to change, unless it happens on every op.")
	case cause == result.PoolMiss:
		t.advisePool()
	case cause == result.Library:
		t.adviseLibrary()
	case t.op == nil || cause == result.Unknown:
		t.say("", fmt.Sprintf("Run `unheap explain %s:%d` to see everything that can allocate on this line.", t.site.File, t.site.Line))
	case t.allWaysCold() && cause != result.TooLarge && cause != result.Map:
		t.adviseColdCopy()
	case t.onlySunk() && t.op.Kind&(operation.Objects|operation.MakeSlice) != 0:
		t.say("", fmt.Sprintf("It escapes only because the test code keeps it in %s. A caller that keeps it local pays nothing, "+
			"so have the benchmark use it as real callers do.", t.paths[0].steps.Last().Target))
	default:
		t.adviseByCause()
	}
}

func (t *telling) adviseByCause() {
	switch t.told.Cause {
	case result.AppendGrowth:
		t.adviseGrowth()
	case result.Map:
		t.adviseMap()
	case result.StringConcat:
		t.adviseConcat()
	case result.StringConversion:
		t.adviseConversion()
	case result.Boxed:
		t.adviseBoxed()
	case result.TooLarge:
		t.say(result.Pool, "Work in smaller pieces that fit on the stack, or keep one for reuse: in a longer-lived struct, or in a sync.Pool.")
		t.told.Example = poolExample(t.localType(), 0)
	case result.VariableSize:
		t.adviseVariableSize()
	default:
		t.adviseEscape()
	}
}

func (t *telling) allWaysCold() bool {
	return len(t.paths) > 0 && !slices.ContainsFunc(t.paths, func(w *escapePath) bool { return !w.branch(t.ran).Cold() })
}

// onlySunk reports whether only a test's global keeps a value that was made
// outside the test.
func (t *telling) onlySunk() bool {
	return len(t.paths) > 0 && !slices.ContainsFunc(t.paths, func(w *escapePath) bool {
		last := w.steps.Last()
		return last.Move != flow.StoreGlobal || !last.Operand.File.IsTest()
	}) && !t.op.VariableSize()
}

func (t *telling) adviseColdCopy() {
	where := "in that branch"
	if slices.ContainsFunc(t.paths, func(w *escapePath) bool { return w.branch(t.ran).Place != t.paths[0].branch(t.ran).Place }) {
		where = "in each of those branches"
	}
	switch name := t.op.Brief(); t.op.Kind {
	case operation.Variable:
		if t.onlyUsedOnWays() {
			t.say(result.FastPath, fmt.Sprintf("Nothing else uses %s, so declare it %s. Then only that path allocates.", name, where))
			return
		}
		t.say(result.ColdCopy, fmt.Sprintf("Copy it %s (%s := %[2]s) and let the copy escape. Then only that path allocates.", where, name))
	case operation.Conversion, operation.Concat:
		t.say(result.ColdCopy, fmt.Sprintf("Repeat %s %s, in place of using this result. Then the common path can keep it on the stack.", name, where))
	default:
		t.say(result.ColdCopy, "Make a copy "+where+" and let the copy escape. Then only that path allocates.")
	}
}

// onlyUsedOnWays reports whether each use of a variable starts one of its paths.
func (t *telling) onlyUsedOnWays() bool {
	return t.op.Edge() == edge.ValueSpec_Names && !slices.ContainsFunc(t.tracer.Uses(t.op.Syntax, t.op.Variable), func(use source.Syntax) bool {
		return !slices.ContainsFunc(t.paths, func(w *escapePath) bool { return w.steps[0].Operand.Statement() == use.Statement() })
	})
}

func (t *telling) advisePool() {
	switch {
	case t.stack.poolUpkeep():
		t.say("", "There is nothing to change here: it shrinks as the program allocates less and collects less often.")
	case t.counts.Steady:
		t.say(result.Pool, "The pool is empty on op after op. Put the value back on every path, including errors, and check any size limit that drops it.")
	default:
		t.say("", "There is nothing to change: the pool is refilled only now and then.")
	}
}

func (t *telling) adviseLibrary() {
	switch {
	case t.site.File == "" && t.duringInit():
		t.say("", "It happens once, for importing that package.")
	case t.site.File == "":
		t.say("", "Find the call that starts this goroutine, and see whether its library can be asked to do less.")
	case t.origin.grown.Exists():
		t.adviseBuffer()
	case t.adviseTwin():
	case t.adviseSibling():
	case t.invariantCall():
		t.say(result.Hoist, fmt.Sprintf("The arguments are constants. If the result is not changed later, call %s once, at package level.", t.calleeName()))
	case t.site.TestCode && strings.HasPrefix(t.calleeName(), "testing."):
		t.say("", "This is the test harness at work, not the code under test.")
	default:
		t.say(result.ReuseBuffer, fmt.Sprintf("Call %s less often: keep and reuse its result, or look in its package for a form that fills memory which you pass in.", t.calleeName()))
	}
}

// invariantCall reports whether the site calls a function with constants only.
func (t *telling) invariantCall() bool {
	if !t.at.Exists() {
		return false
	}
	call, ok := t.at.Node().(*ast.CallExpr)
	fn := calleeOf(t.at)
	return ok && fn != nil && fn.Signature().Recv() == nil && fn.Signature().Results().Len() > 0 && len(call.Args) > 0 &&
		!slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return t.at.Info().Types[arg].Value == nil })
}

func (t *telling) adviseBuffer() {
	name := strings.TrimPrefix(t.origin.grown.Brief(), "&")
	switch size := t.origin.reservation(); {
	case size.Exists():
		t.say(result.Preallocate, fmt.Sprintf("The reservation of %s is too small%s. Raise it.", size.Brief(), t.reached()))
	case growingBuffer(t.site.Via) == "":
		t.say(result.StackBuffer, fmt.Sprintf("Give %s enough capacity first%s, or append to a buffer that is reused.", name, t.reached()))
	default:
		t.say(result.Preallocate, fmt.Sprintf("Call %s.Grow with the final size before the first write%s, or reuse one buffer.", name, t.reached()))
	}
}

// reached gives the largest size that the site asked for, as an aside.
func (t *telling) reached() string {
	if t.counts.MaxSize == 0 {
		return ""
	}
	return " (here it grew to " + result.Size(t.counts.MaxSize) + ")"
}

func (t *telling) adviseGrowth() {
	name, most := t.origin.grown.Brief(), ""
	if t.counts.ElemSize > 0 && t.counts.MaxSize > 0 {
		most = fmt.Sprintf(" (its capacity reached %d)", t.counts.MaxSize/t.counts.ElemSize)
	}
	switch size := t.origin.reservation(); {
	case size.Exists():
		t.say(result.Preallocate, fmt.Sprintf("The reservation of %s is too small%s. Raise it there: the append is not at fault.", size.Brief(), most))
	case t.rangedSize() != "":
		t.say(result.Preallocate, fmt.Sprintf("Reserve room before the loop: make(%s, 0, %s).", t.site.Type, t.rangedSize()))
	case isField(t.origin.grown):
		t.say(result.ReuseBuffer, fmt.Sprintf("Reserve room for %s when its owner is made%s. If the owner can be reused, keep the array with %[1]s[:0].", name, most))
	default:
		t.say(result.Preallocate, fmt.Sprintf("Make %s with the capacity that it will need%s, or append to a slice that is reused.", name, most))
	}
}

func isField(s source.Syntax) bool {
	_, ok := s.Node().(*ast.SelectorExpr)
	return ok
}

// rangedSize returns the number of rounds of the one loop that lies between
// where a container is made and where it grows, or "".
func (t *telling) rangedSize() string {
	loops := t.op.Loops()
	if !t.origin.at.Exists() || t.origin.at.Function() != t.op.Function() || len(loops) != len(t.origin.at.Loops())+1 {
		return ""
	}
	if call, ok := t.op.Node().(*ast.CallExpr); ok && (len(call.Args) != 2 || call.Ellipsis.IsValid()) {
		return ""
	}
	switch loop := loops[0].Node().(type) {
	case *ast.RangeStmt:
		over := t.op.Info().TypeOf(loop.X)
		if _, computed := loop.X.(*ast.CallExpr); computed || source.Is[*types.Signature](over) || source.Is[*types.Chan](over) {
			return ""
		} else if source.Is[*types.Basic](over) && !source.IsString(over) {
			return t.op.File.Brief(loop.X)
		}
		return "len(" + t.op.File.Brief(loop.X) + ")"
	case *ast.ForStmt:
		_, counts := loop.Post.(*ast.IncDecStmt)
		if cond, ok := loop.Cond.(*ast.BinaryExpr); ok && counts && cond.Op == token.LSS {
			return t.op.File.Brief(cond.Y)
		}
	}
	return ""
}

func (t *telling) adviseMap() {
	switch size := t.origin.reservation(); {
	case t.op.Kind == operation.MakeMap && constantLiteral(t.op.Syntax):
		t.say(result.Hoist, "The entries are constants. If nothing changes the map, make it once, at package level, or use a switch.")
	case t.op.Kind == operation.MakeMap:
		t.say(result.FastPath, "Make the map only when its first entry comes, or reuse one with clear. For a few entries, a slice is cheaper.")
	case size.Exists():
		t.say(result.Preallocate, fmt.Sprintf("The size hint of %s does not cover this. Raise it, or reuse one map with clear. Up to 8 entries, the first insert makes the table.", size.Brief()))
	case t.rangedSize() != "":
		t.say(result.Preallocate, fmt.Sprintf("Give the map its size when it is made: make(%s, %s).", t.site.Type, t.rangedSize()))
	default:
		t.say(result.Preallocate, fmt.Sprintf("Make %s with a size hint, or reuse one map with clear.", t.origin.grown.Brief()))
	}
}

// constantLiteral reports whether s is a composite literal, perhaps behind &,
// with elements that are all constants.
func constantLiteral(s source.Syntax) bool {
	e, _ := s.Node().(ast.Expr)
	if address, ok := e.(*ast.UnaryExpr); ok {
		e = address.X
	}
	lit, ok := e.(*ast.CompositeLit)
	return ok && len(lit.Elts) > 0 && !slices.ContainsFunc(lit.Elts, func(element ast.Expr) bool {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			if _, isMap := source.Under(s.Type()).(*types.Map); isMap && s.Info().Types[pair.Key].Value == nil {
				return true
			}
			element = pair.Value
		}
		return s.Info().Types[element].Value == nil
	})
}

// consumer returns the call that the operation's value is an argument of.
func (t *telling) consumer() *types.Func {
	if outer := t.op.Outer(); outer.Edge() == edge.CallExpr_Args {
		return calleeOf(outer.Up())
	}
	return nil
}

func (t *telling) adviseConcat() {
	stmt, accumulates := t.op.Node().(*ast.AssignStmt)
	switch fn := t.consumer(); {
	case accumulates && len(t.op.Loops()) > 0:
		t.say(result.FmtToAppend, fmt.Sprintf("Each round copies all of %s again. Write the parts to a strings.Builder, and take its String once.", t.op.File.Brief(stmt.Lhs[0])))
	case accumulates:
		t.say(result.FmtToAppend, "Join all the parts in one expression, or write them to a strings.Builder, so that there is one copy and not one for each step.")
	case fn != nil && strings.HasPrefix(fn.Name(), "Write"):
		t.say(result.DropIntermediate, "Write the parts one after another, in place of joining them first.")
	case t.op.Outer().Edge() == edge.IndexExpr_Index:
		t.say(result.DropIntermediate, "Key the map by a struct of the parts, which needs no copy.")
	case len(t.paths) == 0:
		t.say(result.StackBuffer, "Append the parts to a byte slice with a constant capacity, which stays on the stack, or use them without joining.")
	case t.paths[0].cause == result.Returned:
		t.say(result.AppendAPI, fmt.Sprintf("A new string needs one allocation. For callers that only write it out, add a form of %s that appends to their buffer.", t.functionName()))
		t.told.Example = t.appendExample()
	default:
		t.say(result.FastPath, "Keep the parts, and join them only when the whole is asked for.")
	}
}

func (t *telling) functionName() string {
	return t.site.Function[strings.LastIndexByte(t.site.Function, '.')+1:]
}

func (t *telling) adviseConversion() {
	operand := t.op.File.Brief(t.op.Node().(*ast.CallExpr).Args[0])
	from := source.TypeName(t.op.Info().TypeOf(t.op.Node().(*ast.CallExpr).Args[0]))
	fn := t.consumer()
	switch {
	case t.site.Type == "[]rune":
		t.say(result.Conversion, fmt.Sprintf("Range over %s itself, or use utf8.DecodeRuneInString and utf8.RuneCountInString, which copy nothing.", operand))
	case from == "rune" || from == "byte" || from == "int32":
		t.say(result.Conversion, "Write the character with WriteRune, WriteByte or utf8.AppendRune, or slice it out of the string that it came from.")
	case fn != nil && fn.Name() == "Write":
		t.say(result.Conversion, fmt.Sprintf("Use WriteString or io.WriteString with %s, which avoids the copy where the writer supports it.", operand))
	case fn != nil && fn.Name() == "WriteString":
		t.say(result.Conversion, fmt.Sprintf("Call Write with %s itself.", operand))
	case fn != nil && fn.Pkg() != nil && (fn.Pkg().Path() == "strings" || fn.Pkg().Path() == "bytes"):
		twin := map[string]string{"strings": "bytes", "bytes": "strings"}[fn.Pkg().Path()]
		t.say(result.Conversion, fmt.Sprintf("Pass %s as it is to the matching function of package %s.", operand, twin))
	case t.op.Info().Types[t.op.Node().(*ast.CallExpr).Args[0]].Value != nil:
		t.say(result.Hoist, "The text is a constant. If nothing writes to the bytes, convert it once, at package level.")
	case source.IsString(t.op.Allocates) && len(t.paths) == 1 && t.paths[0].cause == result.Returned && t.madeHere():
		t.say(result.AppendAPI, fmt.Sprintf("A new string needs this one copy. For callers that only write it out, add a form of %s that appends to their buffer.", t.functionName()))
		t.told.Example = t.appendExample()
	case source.IsString(t.op.Allocates) && len(t.paths) > 0:
		t.say(result.Conversion, "Convert only where a string must be kept: comparing string(b), or looking it up in a map, is free. "+
			"If the same texts recur, intern them; if they are parts of one input, convert that once and slice it.")
	default:
		t.say(result.Conversion, fmt.Sprintf("Work on %s as it is: most functions of strings and bytes have a twin in the other. Or append it to a buffer that is reused.", operand))
	}
}

// madeHere reports whether a conversion's operand was built in its own function.
func (t *telling) madeHere() bool {
	made := t.search(&diagnosis{}, t.op.Find(t.op.Node().(*ast.CallExpr).Args[0])).at
	return made.Exists() && made.Declaration() == t.op.Declaration() && calleeOf(made) == nil
}

func (t *telling) adviseVariableSize() {
	call := t.op.Node().(*ast.CallExpr)
	size := t.op.File.Brief(call.Args[len(call.Args)-1])
	const roomy = 8 << 10
	if t.counts.MaxSize > roomy {
		t.say(result.ReuseBuffer, "It is too big for the stack. Keep one buffer for reuse, in a longer-lived struct or a sync.Pool, or work in smaller pieces.")
		t.told.Example = poolExample(t.localType(), 2*t.counts.MaxSize/max(t.counts.ElemSize, 1))
		return
	}
	capacity := max(64/max(t.counts.ElemSize, 1), 4)
	for capacity*max(t.counts.ElemSize, 1) < t.counts.MaxSize {
		capacity *= 2
	}
	if stmt, ok := t.op.Parent().Node().(*ast.AssignStmt); ok && stmt.Tok == token.ASSIGN && len(t.op.Loops()) == 0 && t.op.Statement().Up().Edge() != edge.FuncDecl_Body {
		t.say(result.StackBuffer, fmt.Sprintf("If this is the fallback for a buffer on the stack, raise that buffer's size to %d. If not, give it one.", capacity))
		return
	}
	t.say(result.StackBuffer, fmt.Sprintf("Start from a constant capacity, such as make(%s, 0, %d), which stays on the stack, and allocate only when %s is larger.", t.site.Type, capacity, size))
}
