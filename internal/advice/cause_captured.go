package advice

import (
	"cmp"
	"fmt"
	"go/ast"
	"strings"

	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/explain/flow"
	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/result"
)

var captured = &Cause{
	Name:  result.Captured,
	Title: "it is a closure or method value that escapes, or a variable that one captures",
	Text: "A closure that uses outer variables is a small object that holds them. When it escapes, so does each variable " +
		"that it shares. Keep the state in a struct with a method, or pass it as arguments.",
	Before: `//go:noinline
func counter() func() int {
	n := 0
	return func() int { n++; return n }
}`,
	After: `type count struct{ n int }

func (c *count) next() int { c.n++; return c.n }

//go:noinline
func counter() count { return count{} }`,
	Call:   "counter()",
	reason: capturedReason,
	advise: adviseCaptured,
}

func capturedReason(d *diagnosis) string {
	if d.Op.Kind == operation.Defer {
		return "A defer in a loop can run any number of times, so each deferred call is kept on the heap."
	}
	return escapeReason(d)
}

// closureReason says what a func value holds. It is empty for any other operation.
func closureReason(d *diagnosis) string {
	switch {
	case opKind(d)&operation.Closures == 0:
		return ""
	case d.Op.Kind == operation.Instance:
		return fmt.Sprintf("In generic code, the func value %s is a closure that holds the type arguments.", d.Op.Brief())
	case d.Op.IsResult:
		return "The body of a range over a function is a closure, which returns from its function through this hidden variable."
	case d.Op.Kind == operation.LoopState:
		return "The body of a range over a function is a closure, which keeps the loop's state in this hidden variable."
	}
	switch n := d.Op.Node().(type) {
	case *ast.SelectorExpr:
		return fmt.Sprintf("The method value %s is a closure that holds %s.", d.Op.Brief(), d.Op.File.Brief(n.X))
	case *ast.RangeStmt:
		return "The body of a range over a function is a closure."
	}
	if names := explain.Captures(d.Op.Syntax); len(names) > 0 {
		return "The closure holds " + andList(names) + "."
	}
	return ""
}

func adviseCaptured(d *diagnosis) remedy {
	if d.Op.Kind == operation.Defer || len(d.Paths) > 0 && d.Paths[0].Steps.Last().Move == flow.DeferInLoop {
		return suggest(result.DropClosure, "Move the loop's body into a function of its own, so that its defer is not in a loop.")
	}
	switch d.Op.Kind {
	case operation.MethodValue:
		return suggest(result.DropClosure, "Make %s once and keep it, or pass the receiver, with a method expression or an interface.", d.Op.Brief())
	case operation.Instance:
		return suggest(result.DropClosure, "Make %s once and keep it, or name it in code that is not generic, where it costs nothing.", d.Op.Brief())
	case operation.LoopBody, operation.LoopState:
		return suggest(result.DropClosure, "Range over an iterator that the compiler can inline: a direct call of a small function, not a func value or an interface's method.")
	case operation.Closure:
		return suggest(result.DropClosure, "Make the closure once and reuse it, or hand %s to the function some other way, so that it captures nothing.", cmp.Or(andList(explain.Captures(d.Op.Syntax)), "its state"))
	case operation.Variable:
		return suggest(result.DropClosure, "The closure shares %s with its function, as it is changed or its address is taken. Capture a copy that never changes, or keep the state in a struct with a method.", d.Op.Brief())
	default:
		return suggest(result.DropClosure, "Keep the closure from escaping, or give it only the values that it needs in place of the pointer.")
	}
}

func andList(names []string) string {
	if n := len(names); 1 < n && n <= 4 {
		return strings.Join(names[:n-1], ", ") + " and " + names[n-1]
	}
	return result.Some(names)
}
