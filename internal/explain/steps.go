package explain

import (
	"cmp"
	"fmt"
	"go/ast"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain/flow"
	"github.com/unheap/unheap/internal/result"
)

// tell puts one path into words.
func tell(w *escapePath, ran map[Probe]bool) result.Way {
	told := result.Way{Cause: w.cause, Because: w.because, Branch: w.branch(ran), Reason: wayReason(w), Flow: []result.Step{}}
	if w.blamed.Operand.Exists() {
		told.Label = label(w.blamed)
	}
	for _, step := range w.steps {
		told.Flow = append(told.Flow, tellStep(step))
	}
	return told
}

func tellStep(step flow.Step) result.Step {
	did := participle(step)
	if step.Move == flow.Pass && !step.Receiver {
		did += " as " + step.Detail
	}
	subject := step.Operand.Brief()
	if _, bare := step.Operand.Node().(*ast.ReturnStmt); bare {
		subject = "the named result"
	}
	told := result.Step{Place: step.Operand.Place(), Text: subject + " is " + did}
	if step.Move == flow.Pass || step.Move == flow.Capture {
		told.Label = did
	}
	return told
}

// participle completes "x is ...".
func participle(step flow.Step) string {
	target := step.Target
	switch step.Move {
	case flow.Assign:
		return "assigned to " + target
	case flow.Through:
		return "passed to " + target + ", which returns it"
	case flow.Wrap:
		return "put in " + target
	case flow.Capture:
		return "captured by a closure"
	case flow.Bind:
		return "bound in the method value " + target
	case flow.ReturnInlined:
		return "returned by " + target + " to its caller"
	case flow.Return:
		return "returned by " + target
	case flow.StoreGlobal, flow.StoreIndirect, flow.StoreOuterLoop, flow.StoreOuterFunc:
		return "stored in " + target
	case flow.StoreInResult:
		return "stored in what " + target + " returns"
	case flow.StoreMap:
		return "stored in the map " + target
	case flow.Append:
		return "stored in the slice " + target
	case flow.Send:
		return "sent on " + target
	case flow.Go:
		return "handed to a new goroutine"
	case flow.DeferInLoop:
		return "kept for a deferred call"
	case flow.Panic:
		return "passed to panic"
	}
	if step.Receiver {
		return "the receiver of " + target
	}
	return "passed to " + target
}

// label is the few words beside the blamed operand.
func label(step flow.Step) string {
	if step.Move == flow.Return || step.Move == flow.ReturnInlined || step.Move == flow.StoreInResult {
		return "returned"
	}
	if step.Move == flow.Pass && !step.Receiver {
		to := step.Operand.Destination(0)
		if name := source.TypeName(to); source.IsInterface(to) && !source.IsInterface(step.Operand.Type()) && !strings.Contains(name, "{") && name != "any" {
			return "passed as " + article(name)
		}
	}
	return participle(step)
}

func article(noun string) string {
	if strings.ContainsAny(noun[:1], "aeioAEIO") {
		return "an " + noun
	}
	return "a " + noun
}

// methodOf returns the name of the method that a step calls.
func methodOf(step flow.Step) string {
	return step.Target[strings.LastIndexByte(step.Target, '.')+1:]
}

// wayReason says why the last step of a path forces the heap.
func wayReason(w *escapePath) string {
	last := w.steps.Last()
	lead, beyond := "", false
	for _, step := range w.steps {
		switch {
		case step.Move != flow.Capture:
		case beyond:
			lead = cmp.Or(lead, "A closure of the library's refers to it, and escapes. ")
		case step.Indirect:
			lead = "A closure captures " + step.Target + ", which refers to it, and escapes. "
		default:
			lead = "A closure captures " + step.Target + ", and escapes. "
		}
		beyond = beyond || w.inLibrary() && step == w.blamed
	}
	if w.inLibrary() && w.blamed.Operand.Exists() {
		return lead + libraryWayReason(w.blamed, last)
	}
	subject := "It"
	switch {
	case lead != "":
		subject = "The closure"
	case last.Move == flow.StoreInResult:
	case last.Indirect || w.steps.Has(flow.Wrap):
		subject = last.Operand.Brief() + ", which refers to it,"
	}
	return lead + fmt.Sprintf("%s is %s%s", subject, participle(last), consequence(last))
}

// consequence completes the sentence that participle began.
func consequence(last flow.Step) string {
	switch last.Move {
	case flow.Return:
		return ", so it must outlive that function's stack frame."
	case flow.StoreGlobal:
		return ", a package-level variable, which outlives every call."
	case flow.StoreIndirect, flow.Append:
		return ". The compiler takes whatever lies behind a pointer or in a slice to be on the heap, and the heap may not point into a stack."
	case flow.StoreInResult:
		return ", which is on the heap, since that function is not inlined."
	case flow.StoreMap:
		return ", and what a map holds always escapes."
	case flow.StoreOuterLoop:
		return ", which is declared outside the loop, so it outlives the round that made it."
	case flow.StoreOuterFunc:
		return ", which is declared outside the closure, so it outlives the call that made it."
	case flow.Recurse:
		return ", a recursive call. The compiler treats that as an assignment to the function's own parameter, which outlives this round of the loop or call of the closure."
	case flow.CallInterface:
		return fmt.Sprintf(", a method of %s. The compiler cannot see which code runs, so it must assume that %s keeps the pointer.", interfaceName(last), methodOf(last))
	case flow.CallFunc:
		return ", a func value. The compiler cannot see which code runs, so it must assume that the call keeps the pointer."
	case flow.CallOpaque:
		return ", which has no Go body and no //go:noescape, so the compiler must assume that it keeps the pointer."
	case flow.CallC:
		return ". C code may call back into Go, which can move the stack, so cgo keeps on the heap whatever a C function is pointed to."
	case flow.Send:
		return ", so another goroutine may use it after this function returns."
	case flow.Go:
		return ", which may still run after this function returns."
	case flow.DeferInLoop:
		return " in a loop, which runs only when the function returns."
	case flow.Panic:
		return ", whose argument always escapes."
	default:
		return ". The compiler says that it escapes there, but unheap could not find how."
	}
}

func interfaceName(step flow.Step) string {
	if strings.Contains(step.Detail, "{") {
		return "an unnamed interface"
	}
	return "the interface " + step.Detail
}

// isFormatted reports whether a step passes an operand to fmt or log.
func isFormatted(step flow.Step) bool {
	fn := step.Callee
	return fn != nil && fn.Pkg() != nil && (fn.Pkg().Path() == "fmt" || fn.Pkg().Path() == "log") &&
		!step.Receiver && source.TypeName(step.Operand.Destination(0)) == "any"
}

// libraryWayReason says what a library does with the user's value.
func libraryWayReason(gate, last flow.Step) string {
	callee, where := gate.Target, cite(last.Operand.Place())
	if isFormatted(gate) {
		return fmt.Sprintf("Every operand of %s escapes, whatever the verb, since fmt may keep it or call its methods (%s).", callee, where)
	}
	if gate.Move != flow.Pass {
		callee = "Inlined code of a library"
	}
	if fn := last.Operand.File.FuncAround(last.Operand.Cursor); fn != nil && gate.Callee != nil && fn.Decl.Name.Name != gate.Callee.Name() && last.Move != flow.CallInterface {
		where = "in " + fn.Name() + ", " + where
	}
	switch last.Move {
	case flow.CallInterface:
		how := "hands it to " + methodOf(last) + " through " + interfaceName(last)
		if last.Receiver {
			how = "calls " + methodOf(last) + " through that interface"
			if !strings.HasPrefix(label(gate), "passed as") {
				how = "may call a method on it, such as " + methodOf(last) + ", through an interface"
			}
		}
		return fmt.Sprintf("%s %s (%s), so the compiler must assume that %s keeps the pointer.", callee, how, where, methodOf(last))
	case flow.CallFunc, flow.CallOpaque, flow.CallC:
		return fmt.Sprintf("%s hands it to %s (%s), a call that the compiler cannot see into, so it must assume that the pointer is kept.", callee, last.Target, where)
	case flow.StoreInResult:
		return fmt.Sprintf("%s keeps it in an object that it makes on the heap (%s).", callee, where)
	case flow.Untraced:
		return fmt.Sprintf("The compiler says that %s lets it escape, but unheap could not find how.", callee)
	case flow.StoreIndirect, flow.StoreGlobal:
		return fmt.Sprintf("%s stores it in %s (%s), which outlives the call.", callee, last.Target, where)
	default:
		return fmt.Sprintf("Within %s it is %s (%s), so it may outlive the call.", cmp.Or(gate.Target, "a library"), participle(last), where)
	}
}
