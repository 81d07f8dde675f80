package explain

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain/escape"
	"github.com/unheap/unheap/internal/explain/flow"
	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/result"
)

// adviseEscape advises on memory that would lie on the stack if it did not escape.
func (t *telling) adviseEscape() {
	switch {
	case t.op.Kind == operation.MakeChannel:
		t.say(result.Redesign, "Make the channel once and reuse it. For a single hand-over, a sync.WaitGroup or a direct call is cheaper.")
	case t.op.Kind == operation.Go || t.told.Cause == result.Goroutine:
		t.say(result.Redesign, "Pass values to the goroutine in place of sharing variables, and for short tasks send them to goroutines that are already running.")
	case t.op.Kind == operation.Defer || len(t.paths) > 0 && t.paths[0].steps.Last().Move == flow.DeferInLoop:
		t.say(result.DropClosure, "Move the loop's body into a function of its own, so that its defer is not in a loop.")
	case t.told.Cause == result.Captured:
		t.adviseCaptured()
	case t.told.Cause == result.Channel:
		t.say(result.ByValue, fmt.Sprintf("Send %s by value, or have the receiver hand it back for reuse.", t.site.Type))
	case t.op.Kind == operation.Variadic:
		t.say(result.DropIntermediate, "This is the slice of trailing arguments. Call a form with fixed parameters, or have the callee copy the elements that it keeps, and not the slice.")
	case t.isConstantError():
		t.say(result.Hoist, "The error is always the same. Declare it once, at package level, and return that.")
	case t.op.Kind == operation.SliceLiteral && constantLiteral(t.op.Syntax):
		t.say(result.Hoist, "The elements are constants. If nothing writes to the slice, declare it once, at package level.")
	default:
		t.adviseWay()
	}
	if slices.Contains(t.told.Also, result.VariableSize) {
		t.told.Notes = append(t.told.Notes, fmt.Sprintf("Its size is not a constant either, so above %d bytes it would allocate even if it did not escape.", smallBuffer))
	}
}

// adviseWay advises on the path that is hardest to close. A call through an
// interface is beside the point if the value is meant to outlive its function.
func (t *telling) adviseWay() {
	w := t.paths[0]
	if i := slices.IndexFunc(t.paths, func(w *escapePath) bool {
		return (w.cause == result.Returned || w.cause == result.Stored) && !w.inLibrary() && !slices.ContainsFunc(w.branches, branch.isBlock)
	}); i >= 0 {
		w = t.paths[i]
	}
	switch w.cause {
	case result.InterfaceCall:
		t.adviseInterfaceCall(w)
	case result.Returned:
		t.adviseReturned(w)
	default:
		t.adviseStored(w)
	}
	if w != t.paths[0] {
		t.told.Advice = fmt.Sprintf("Start with line %d, where it is %s. %s", w.because.Line, w.cause, t.told.Advice)
	}
}

func (t *telling) isConstantError() bool {
	fn := calleeOf(t.at)
	return fn != nil && fn.FullName() == "errors.New" && t.invariantCall() || constantLiteral(t.at) && strings.HasSuffix(t.site.Type, "Error")
}

func (t *telling) isBuffer() bool {
	return t.op.Kind == operation.MakeSlice || source.Is[*types.Array](t.op.Allocates)
}

func (t *telling) adviseCaptured() {
	switch t.op.Kind {
	case operation.MethodValue:
		t.say(result.DropClosure, fmt.Sprintf("Make %s once and keep it, or pass the receiver, with a method expression or an interface.", t.op.Brief()))
	case operation.Instance:
		t.say(result.DropClosure, fmt.Sprintf("Make %s once and keep it, or name it in code that is not generic, where it costs nothing.", t.op.Brief()))
	case operation.LoopBody, operation.LoopState:
		t.say(result.DropClosure, "Range over an iterator that the compiler can inline: a direct call of a small function, not a func value or an interface's method.")
	case operation.Closure:
		t.say(result.DropClosure, fmt.Sprintf("Make the closure once and reuse it, or hand %s to the function some other way, so that it captures nothing.", cmp.Or(listed(captures(t.op.Syntax)), "its state")))
	case operation.Variable:
		t.say(result.DropClosure, fmt.Sprintf("The closure shares %s with its function, as it is changed or its address is taken. Capture a copy that never changes, or keep the state in a struct with a method.", t.op.Brief()))
	default:
		t.say(result.DropClosure, "Keep the closure from escaping, or give it only the values that it needs in place of the pointer.")
	}
}

func (t *telling) adviseInterfaceCall(w *escapePath) {
	last := w.steps.Last()
	concrete, entered := t.concreteReceiver(w)
	switch {
	case last.Move == flow.CallC && !w.inLibrary():
		t.say(result.Redesign, fmt.Sprintf("If %[1]s neither keeps the pointer nor calls back into Go, say so in the preamble, with `#cgo noescape %[1]s` "+
			"and `#cgo nocallback %[1]s`. Or have it return the value, or reuse one %[2]s.", strings.TrimPrefix(last.Target, "C."), t.site.Type))
	case concrete.Exists() && w.inLibrary() && !strings.HasPrefix(w.blamed.Target, "fmt."):
		t.say(result.ConcreteType, fmt.Sprintf("Call %s.%s directly, in place of %s.", strings.TrimPrefix(concrete.Brief(), "&"), methodOf(last), w.blamed.Target))
	case t.adviseFormatted(w), t.adviseTwinOf(w.blamed), t.at != t.op.Syntax && t.adviseTwin():
	case concrete.Exists() && entered != "":
		t.say(result.ConcreteType, fmt.Sprintf("If %s only ever gets the type %s, declare its parameter so, and the compiler can see the call.", entered, source.TypeName(concrete.Type())))
	case last.Receiver:
		t.say(result.ConcreteType, fmt.Sprintf("Keep it in a variable of its own type and call %s on that, or make one %s and reuse it.", methodOf(last), t.site.Type))
	case t.isBuffer():
		t.say(result.ReuseBuffer, "Use one buffer for every call: "+t.longerLived()+".")
	case source.IsInterface(last.Operand.Destination(0)) || w.inLibrary():
		t.say(result.ReuseBuffer, fmt.Sprintf("If %s does not keep it, reuse one %s: %s.", w.blamed.Target, t.site.Type, t.longerLived()))
	default:
		t.say(result.ReuseBuffer, fmt.Sprintf("Pass %s a value in place of a pointer, or reuse one %s: %s.", last.Target, t.site.Type, t.longerLived()))
	}
}

// concreteReceiver finds, among the user's calls on a path, an argument of a
// concrete type that becomes the interface whose method ends the path.
func (t *telling) concreteReceiver(w *escapePath) (arg source.Syntax, callee string) {
	last := w.steps.Last()
	for _, step := range slices.Backward(w.steps) {
		call, ok := step.Operand.Outer().Parent().Node().(*ast.CallExpr)
		if !ok || step.Move != flow.Pass || last.Move != flow.CallInterface || !t.owns(step.Operand.File.Location) {
			continue
		}
		for i, e := range call.Args {
			arg := step.Operand.Outer().Up().Find(e)
			if source.IsInterface(arg.Destination(0)) && arg.Type() != nil && !source.IsInterface(arg.Type()) && t.receives(step.Callee, i, last) {
				return arg, step.Target
			}
		}
	}
	return source.Syntax{}, ""
}

// receives reports whether a function's parameter is the receiver of the call
// that a step is part of.
func (t *telling) receives(callee *types.Func, param int, step flow.Step) bool {
	fn := t.program.Declaration(callee)
	return fn != nil && slices.ContainsFunc(t.tracer.Parameter(fn, param, 0), func(w flow.Path) bool {
		last := w.Last()
		return last.Receiver && last.Target == step.Target && last.Operand.Statement() == step.Operand.Statement()
	})
}

// longerLived suggests where to keep memory for reuse.
func (t *telling) longerLived() string {
	if len(t.at.Loops()) > 0 {
		return "declare it before the loop"
	}
	if fn := t.at.File.FuncAround(t.at.Cursor); fn != nil && fn.Signature() != nil {
		if recv := fn.Signature().Recv(); recv != nil && source.Is[*types.Pointer](recv.Type()) {
			return fmt.Sprintf("keep it in a field of %s, if one goroutine uses that at a time", strings.TrimPrefix(source.TypeName(recv.Type()), "*"))
		}
	}
	return "let the caller pass it in, or keep it in a sync.Pool"
}

func (t *telling) adviseReturned(w *escapePath) {
	last := w.steps.Last()
	to := last.Operand.Destination(0)
	kept := t.keptByCallers(last)
	switch {
	case (last.Indirect || w.steps.Has(flow.Wrap)) && t.op.Kind&(operation.MakeSlice|operation.SliceLiteral) != 0:
		t.say(result.FastPath, "Make the slice only when it is first needed, or give its owner a small array to start from.")
	case last.Indirect || w.steps.Has(flow.Wrap):
		t.say(result.ByValue, fmt.Sprintf("Allocate the %s together with what %s returns, as a field of one struct, or make it only when it is needed.", t.site.Type, last.Target))
	case t.isBuffer() || t.op.Kind == operation.SliceLiteral:
		t.say(result.AppendAPI, fmt.Sprintf("Let the caller supply the memory: add a form of %s that appends to a slice which it is given.", last.Target))
		t.told.Example = t.appendExample()
	case source.TypeName(to) == "error":
		t.say(result.FastPath, "An error with details needs its memory. If this path is common, report it with a package-level error or a boolean.")
	case kept != "" || source.IsInterface(to) || t.isRecursiveType():
		t.say(result.Pool, strings.TrimSpace(fmt.Sprintf("%s Cut many values of %s from one slice if they die together, or reuse them with a sync.Pool.", kept, t.site.Type)))
		t.told.Example = poolExample(t.localType(), 0)
	case t.op.Size() > 256:
		t.say(result.ReuseBuffer, fmt.Sprintf("Give %s a way to be reset, so that callers can reuse one, or let them pass one to fill in.", t.site.Type))
	default:
		t.say(result.ByValue, fmt.Sprintf("Return the %s by value, or let the caller pass one to fill in.", t.site.Type))
	}
	if fn := last.Operand.File.FuncAround(last.Operand.Cursor); fn != nil && last.Operand.Function() == fn.Syntax() && kept == "" && !t.op.VariableSize() {
		t.noteInlining(fn)
	}
}

// keptByCallers follows a result up the heaviest stack. If a caller lets it
// escape too, it says so, since a change to the function alone would not help.
func (t *telling) keptByCallers(returned flow.Step) string {
	s := t.heaviest
	for i := 0; s != nil && s.user >= 0 && returned.Operand.Edge() == edge.ReturnStmt_Results; {
		if i = s.physical(i) + 1; i >= len(s.frames) || !s.frames[i].own || s.frames[i].location.IsTest() {
			break
		}
		found := t.callsAt(s, i)
		if len(found) != 1 || found[0].Kind != operation.Call {
			break
		}
		paths := t.tracer.Result(found[0].Syntax, returned.Operand.ParentEdgeIndex())
		kept := slices.IndexFunc(paths, func(w flow.Path) bool {
			return (w.Last().Move != flow.Return || w.Has(flow.Wrap)) && !w.MayBeDevirtualized()
		})
		if kept >= 0 {
			return fmt.Sprintf("Its caller %s lets it escape too (line %d), so returning it by value would only move the allocation.",
				result.ShortName(s.frames[i].Function), paths[kept][0].Operand.Place().Line)
		}
		if len(paths) == 0 || s.frames[i].inlined {
			break
		}
		returned = paths[0].Last()
	}
	return ""
}

// isRecursiveType reports whether the type points to its own kind, as a node does.
func (t *telling) isRecursiveType() bool {
	fields, ok := source.Under(t.op.Allocates).(*types.Struct)
	return ok && slices.ContainsFunc(slices.Collect(fields.Fields()), func(field *types.Var) bool {
		return strings.TrimLeft(source.TypeName(field.Type()), "[]*") == t.site.Type
	})
}

// noteInlining says why a constructor's result cannot lie on its caller's stack.
func (t *telling) noteInlining(fn *source.Func) {
	verdict := t.notes.Inlining(fn)
	if verdict == nil || verdict.Kind != escape.CannotInline {
		return
	}
	const withinReach = 3 // times the budget; a bigger function is no constructor
	name := fn.Decl.Name.Name
	switch {
	case verdict.Cost > withinReach*verdict.Budget:
	case verdict.Cost > 0:
		t.told.Notes = append(t.told.Notes, fmt.Sprintf("%s is not inlined: it costs %d, and the budget is %d. If it only made the value and left the rest to a second function, "+
			"callers that do not keep the result would get it on their own stack.", name, verdict.Cost, verdict.Budget))
	default:
		t.told.Notes = append(t.told.Notes, fmt.Sprintf("%s is not inlined (%s), so the result cannot lie on its caller's stack.", name, notInlined(verdict)))
	}
}

// adviseFormatted advises on a value that escapes as an operand of fmt or log.
func (t *telling) adviseFormatted(w *escapePath) bool {
	if !isFormatted(w.blamed) {
		return false
	}
	t.say(result.FmtToAppend, fmt.Sprintf("Pass %s a copy, or do without it: strconv formats and parses plain values.", w.blamed.Target))
	return true
}

func (t *telling) adviseStored(w *escapePath) {
	last := w.steps.Last()
	switch {
	case t.adviseFormatted(w), t.adviseTwinOf(w.blamed), t.at != t.op.Syntax && t.adviseTwin():
	case w.inLibrary():
		t.say(result.ReuseBuffer, fmt.Sprintf("%s needs it on the heap, so reuse one %s: %s.", w.blamed.Target, t.site.Type, t.longerLived()))
	case last.Move == flow.Recurse:
		t.say(result.ByValue, "Pass it by value, or declare it at the top of the function, outside any loop or closure.")
	case last.Move == flow.StoreOuterLoop:
		t.say(result.ByValue, fmt.Sprintf("Keep a copy of the value, or its index, in %s in place of a pointer, or declare the value before the loop.", last.Target))
	case t.isBuffer() || t.op.Kind == operation.SliceLiteral:
		t.say(result.ReuseBuffer, fmt.Sprintf("If %s holds a slice from an earlier use, reuse its array. Many small slices can also be cut from one large one.", last.Target))
	case last.Move == flow.Panic:
		t.say(result.Hoist, "Panic with a package-level value, or report the failure as a result.")
	case source.IsInterface(last.Operand.Destination(0)) || source.IsInterface(last.Operand.Type()) || last.Indirect || t.isRecursiveType():
		t.say(result.Pool, fmt.Sprintf("Each %s lives on in %s. Cut many from one slice if they die together, or reuse them.", t.site.Type, last.Target))
	case last.Move == flow.Append || last.Move == flow.StoreMap:
		t.say(result.ByValue, fmt.Sprintf("Hold %s by value in %s, or point into one slice of them that is made at once.", t.site.Type, last.Target))
	default:
		t.say(result.ByValue, fmt.Sprintf("Hold the %s by value in %s, or overwrite the one that is there.", t.site.Type, last.Target))
	}
}

var logsAtLevel = regexp.MustCompile(`^(?i:trace|debug|info|log)`)

func (t *telling) adviseBoxed() {
	callee := ""
	if fn := t.consumer(); fn != nil {
		callee = fn.FullName()
	}
	to := source.TypeName(t.op.Destination(t.op.Nth))
	switch {
	case callee == "(*sync.Pool).Put":
		t.say(result.Pool, fmt.Sprintf("Keep a pointer in the pool (*%s), which fits in an interface as it is.", t.site.Type))
	case strings.HasPrefix(callee, "fmt.Errorf"):
		t.say(result.FastPath, "If this error is common, return a small error type that holds the values and formats them in its Error method.")
	case strings.HasPrefix(callee, "fmt."), strings.HasPrefix(callee, "log."), strings.HasPrefix(callee, "(*log.Logger)"):
		t.say(result.FmtToAppend, "Format without fmt: "+formatTwin(t.op.Allocates)+".")
	case strings.Contains(callee, "log/slog"):
		t.say(result.CheaperCall, "Use LogAttrs with typed attributes, such as slog.String and slog.Int, which hold their values without an interface.")
	case strings.HasPrefix(callee, "sort."):
		t.say(result.CheaperCall, "Use slices.Sort or slices.SortFunc, which take the slice as it is.")
	case strings.HasPrefix(callee, "container/"):
		t.say(result.CheaperCall, "Keep pointers in the container, or use a typed one, so that nothing is copied into an interface.")
	case callee != "" && t.consumer().Signature().Variadic() && logsAtLevel.MatchString(t.consumer().Name()):
		t.say(result.FastPath, "The arguments are copied even if nothing is logged. Check the level before the call.")
	case to == "error":
		t.say(result.Hoist, "If the error has few values, declare them once, at package level, with the type error.")
	case callee != "" && t.consumer().Pkg() != nil && !IsUsers(t.program.Listed(t.consumer().Pkg().Path()), t.named):
		t.say(result.Hoist, "Pass a pointer to a value that is on the heap already. If the value never changes, convert it to the interface once.")
	case callee != "" && to == "any":
		t.say(result.ConcreteType, fmt.Sprintf("Give %s a typed or generic form for %s, or pass a pointer to a value that is on the heap already.", t.consumer().Name(), t.site.Type))
	default:
		t.say(result.ConcreteType, fmt.Sprintf("Use the type %s here in place of %s, or a pointer to a value that is on the heap already. If the value never changes, convert it once.", t.site.Type, to))
	}
}

// formatTwin says how to format a value of type t without fmt.
func formatTwin(t types.Type) string {
	basic, _ := source.Under(t).(*types.Basic)
	switch {
	case basic == nil:
		return "write its parts with strconv and append"
	case basic.Info()&types.IsString != 0:
		return "join or write the strings directly"
	case basic.Info()&types.IsUnsigned != 0:
		return "use strconv.AppendUint or strconv.FormatUint"
	case basic.Info()&types.IsInteger != 0:
		return "use strconv.AppendInt or strconv.Itoa"
	}
	return "use strconv.AppendFloat"
}

// localType writes the site's type as code in the site's own package would.
func (t *telling) localType() string {
	if !t.at.Exists() {
		return t.site.Type
	}
	return regexp.MustCompile(`\b`+regexp.QuoteMeta(t.at.File.Pkg.Listed.Name)+`\.`).ReplaceAllString(t.site.Type, "")
}

func (t *telling) appendExample() string {
	element := t.localType()
	if !strings.HasPrefix(element, "[]") {
		element = "[]byte"
	}
	name := t.functionName()
	return fmt.Sprintf("func Append%s(dst %s, ...) %[2]s {\n\t// Append to dst; never keep it.\n\treturn append(dst, ...)\n}\n\n"+
		"buf = Append%[1]s(buf[:0], ...) // the caller reuses buf", strings.ToUpper(name[:1])+name[1:], element)
}

// poolExample writes the safe use of a pool. limit is the largest capacity to
// keep, for a slice.
func poolExample(typeName string, limit int64) string {
	start := fmt.Sprintf("var pool = sync.Pool{New: func() any { return new(%s) }}\n\nv := pool.Get().(*%[1]s)\n", typeName)
	if !strings.HasPrefix(typeName, "[]") {
		return start + "defer func() {\n\t*v = " + typeName + "{} // reset, so that nothing leaks to the next user\n\tpool.Put(v) // nothing may refer to v after this\n}()"
	}
	if limit == 0 {
		limit = 1 << 20
	}
	return start + fmt.Sprintf("*v = (*v)[:0] // reset\ndefer func() {\n\tif cap(*v) <= %d { // do not keep a rare giant\n\t\tpool.Put(v) // nothing may refer to *v after this\n\t}\n}()", limit)
}
