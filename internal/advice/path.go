package advice

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/explain/flow"
	"github.com/unheap/unheap/internal/result"
)

// describePath puts a path into words, with the branch that it runs under, if any.
func describePath(p *explain.EscapePath, branch *result.Branch) result.Way {
	way := result.Way{Cause: p.Cause, Because: p.Because, Branch: branch, Reason: pathReason(p)}
	if branch != nil && branch.After {
		branch.Text = "after " + branch.Text
	}
	if p.Blamed.Operand.Exists() {
		way.Label = label(p.Blamed)
	}
	for _, step := range p.Steps {
		way.Flow = append(way.Flow, describeStep(step))
	}
	return way
}

func describeStep(step flow.Step) result.Step {
	did := participle(step)
	if step.Move == flow.Pass && !step.Receiver {
		did += " as " + step.Param
	}
	subject := step.Operand.Brief()
	if _, bare := step.Operand.Node().(*ast.ReturnStmt); bare {
		subject = "the named result"
	}
	s := result.Step{Place: step.Operand.Place(), Text: subject + " is " + did}
	if step.Move == flow.Pass || step.Move == flow.Capture {
		s.Label = did
	}
	return s
}

// target names where a step takes the value.
func target(step flow.Step) string { return cmp.Or(step.Target, unnamedTargets[step.Move]) }

var unnamedTargets = map[flow.Move]string{
	flow.Return: "a function literal", flow.ReturnInlined: "a function literal", flow.Send: "a channel", flow.StoreIndirect: "an atomic variable",
}

// moves holds the words for each move.
var moves = map[flow.Move]struct {
	// participle completes "x is", with $ for the target. It is empty for a call.
	participle string
	// names is the cause that the move's label tells by itself, if any.
	names result.Cause
	// consequence ends the sentence, for a move that ends a path.
	consequence string
}{
	flow.Assign:         {"assigned to $", "", ""},
	flow.Through:        {"passed to $, which returns it", "", ""},
	flow.Wrap:           {"put in $", "", ""},
	flow.Capture:        {"captured by a closure", result.Captured, ""},
	flow.Bind:           {"bound in the method value $", "", ""},
	flow.ReturnInlined:  {"returned by $ to its caller", result.Returned, ""},
	flow.Return:         {"returned by $", result.Returned, ", so it must outlive that function's stack frame."},
	flow.StoreInResult:  {"stored in what $ returns", result.Returned, ", which is on the heap, since that function is not inlined."},
	flow.StoreGlobal:    {"stored in $", result.Stored, ", a package-level variable, which outlives every call."},
	flow.StoreIndirect:  {"stored in $", result.Stored, behindPointer},
	flow.StoreOuterLoop: {"stored in $", result.Stored, ", which is declared outside the loop, so it outlives the round that made it."},
	flow.StoreOuterFunc: {"stored in $", result.Stored, ", which is declared outside the closure, so it outlives the call that made it."},
	flow.StoreMap:       {"stored in the map $", result.Stored, ", and what a map holds always escapes."},
	flow.Append:         {"stored in the slice $", result.Stored, behindPointer},
	flow.Send:           {"sent on $", "", ", so another goroutine may use it after this function returns."},
	flow.Go:             {"handed to a new goroutine", "", ", which may still run after this function returns."},
	flow.DeferInLoop:    {"kept for a deferred call", "", " in a loop, which runs only when the function returns."},
	flow.Panic:          {"passed to panic", "", ", whose argument always escapes."},
	flow.Recurse:        {"", "", ", a recursive call. The compiler treats that as an assignment to the function's own parameter, which outlives this round of the loop or call of the closure."},
	flow.CallFunc:       {"", "", ", a func value. The compiler cannot see which code runs, so it must assume that the call keeps the pointer."},
	flow.CallOpaque:     {"", "", ", which has no Go body and no //go:noescape, so the compiler must assume that it keeps the pointer."},
	flow.CallC:          {"", "", ". C code may call back into Go, which can move the stack, so cgo keeps on the heap whatever a C function is pointed to."},
	flow.CallGeneric:    {"", "", ", which is inlined from another package and calls a generic function. The compiler then takes that function's parameters to escape."},
	flow.Untraced:       {"", "", ". The compiler says that it escapes there, but unheap could not find how."},
}

const behindPointer = ". The compiler takes whatever lies behind a pointer or in a slice to be on the heap, and the heap may not point into a stack."

func participle(step flow.Step) string {
	call := "passed to $"
	if step.Receiver {
		call = "the receiver of $"
	}
	return strings.Replace(cmp.Or(moves[step.Move].participle, call), "$", target(step), 1)
}

// label is the few words beside the blamed operand.
func label(step flow.Step) string {
	if moves[step.Move].names == result.Returned {
		return "returned"
	}
	if !passesAsInterface(step) {
		return participle(step)
	}
	name := source.TypeName(step.Operand.Destination(0))
	if strings.ContainsAny(name[:1], "aeioAEIO") {
		return "passed as an " + name
	}
	return "passed as a " + name
}

// passesAsInterface reports whether a step converts an argument to an
// interface that has a name of its own.
func passesAsInterface(step flow.Step) bool {
	if step.Move != flow.Pass || step.Receiver {
		return false
	}
	to := step.Operand.Destination(0)
	return source.IsInterface(to) && !source.IsInterface(step.Operand.Type()) && !syntax.Is[*types.Interface](to) && !isAny(to)
}

func isAny(t types.Type) bool { return t == types.Universe.Lookup("any").Type() }

// pathReason says why the last step of a path forces the heap.
func pathReason(p *explain.EscapePath) string {
	last := p.Steps.Last()
	lead, beyond := "", false
	for _, step := range p.Steps {
		switch {
		case step.Move != flow.Capture:
		case beyond:
			lead = cmp.Or(lead, "A closure of the library's refers to it, and escapes. ")
		case step.Indirect:
			lead = "A closure captures " + target(step) + ", which refers to it, and escapes. "
		default:
			lead = "A closure captures " + target(step) + ", and escapes. "
		}
		beyond = beyond || p.InLibrary() && step == p.Blamed
	}
	if p.InLibrary() && p.Blamed.Operand.Exists() {
		return lead + libraryPathReason(p.Blamed, last)
	}
	subject := "It"
	switch {
	case lead != "":
		subject = "The closure"
	case last.Move == flow.StoreInResult:
	case last.Indirect || p.Steps.Has(flow.Wrap):
		subject = last.Operand.Brief() + ", which refers to it,"
	}
	consequence := moves[last.Move].consequence
	if last.Move == flow.CallInterface {
		consequence = fmt.Sprintf(", a method of %s. The compiler cannot see which code runs, so it must assume that %s keeps the pointer.", interfaceName(last), explain.BaseName(last.Target))
	}
	return lead + subject + " is " + participle(last) + consequence
}

func interfaceName(step flow.Step) string {
	if syntax.Is[*types.Interface](step.Interface) {
		return "an unnamed interface"
	}
	return "the interface " + source.TypeName(step.Interface)
}

// isFormatted reports whether a step passes an operand to fmt or log.
func isFormatted(step flow.Step) bool {
	return inPackage(step.Callee, "fmt", "log") && !step.Receiver && isAny(step.Operand.Destination(0))
}

// libraryPathReason says what a library does with the user's value.
func libraryPathReason(call, last flow.Step) string {
	callee, method, where := target(call), explain.BaseName(last.Target), cite(last.Operand.Place())
	if isFormatted(call) {
		return fmt.Sprintf("Every operand of %s escapes, whatever the verb, since fmt may keep it or call its methods (%s).", callee, where)
	}
	if call.Move != flow.Pass {
		callee = "Inlined code of a library"
	}
	if fn := last.Operand.File.FuncAround(last.Operand.Cursor); fn != nil && call.Callee != nil && fn.Decl.Name.Name != call.Callee.Name() && last.Move != flow.CallInterface {
		where = "in " + fn.Name() + ", " + where
	}
	switch last.Move {
	case flow.CallInterface:
		how := "hands it to " + method + " through " + interfaceName(last)
		if last.Receiver {
			how = "calls " + method + " through that interface"
			if !passesAsInterface(call) {
				how = "may call a method on it, such as " + method + ", through an interface"
			}
		}
		return fmt.Sprintf("%s %s (%s), so the compiler must assume that %s keeps the pointer.", callee, how, where, method)
	case flow.CallFunc, flow.CallOpaque, flow.CallC:
		return fmt.Sprintf("%s hands it to %s (%s), a call that the compiler cannot see into, so it must assume that the pointer is kept.", callee, target(last), where)
	case flow.StoreInResult:
		return fmt.Sprintf("%s keeps it in an object that it makes on the heap (%s).", callee, where)
	case flow.Untraced:
		return fmt.Sprintf("The compiler says that %s lets it escape, but unheap could not find how.", callee)
	case flow.StoreIndirect, flow.StoreGlobal:
		return fmt.Sprintf("%s stores it in %s (%s), which outlives the call.", callee, target(last), where)
	default:
		return fmt.Sprintf("Within %s it is %s (%s), so it may outlive the call.", cmp.Or(target(call), "a library"), participle(last), where)
	}
}
