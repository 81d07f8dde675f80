package advice

import (
	"cmp"
	"go/ast"
	"go/types"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/explain/flow"
	"github.com/unheap/unheap/internal/result"
)

var interfaceCall = &Cause{
	Name:  result.InterfaceCall,
	Title: "it is passed to a call that the compiler cannot see into: an interface method or a func value",
	Text: "The compiler does not know which code such a call runs, so it assumes that the receiver and every argument are kept. " +
		"The call is often deep in a library. Call the concrete type, or reuse one buffer for all calls. " +
		"A call of a C function counts too, unless the cgo preamble marks it noescape and nocallback.",
	Example: directCall,
	reason:  escapeReason,
	advise:  adviseEscape,
}

// adviseLent looks for a change to the calls that makes a temporary object stay on the stack.
func adviseLent(d *diagnosis, o outcome) advice {
	p := o.path
	if p == nil || !p.Blamed.Operand.Exists() {
		return advice{}
	}
	last, call := p.Steps.Last(), receivingCall(p.Blamed.Operand)
	if last.Move == flow.CallC && !p.InLibrary() {
		note(d, "If %[1]s neither keeps the pointer nor calls back into Go, `#cgo noescape %[1]s` and `#cgo nocallback %[1]s` in the preamble leave it on the stack.",
			strings.TrimPrefix(target(last), "C."))
	}
	switch {
	case isInterfaceSum(call):
		return adviseSum(d, call)
	case d.Op.VariableSize() && d.MaxSize > explain.SmallBuffer, d.Cause == result.TooLarge:
		return advice{} // it would not fit on the stack
	case last.Move == flow.CallGeneric && d.IsUsers(last.Callee):
		return noInline.on(target(last), target(last))
	case allPaths(d, func(other *explain.EscapePath) bool { return other.Blamed.Callee == p.Blamed.Callee }):
		return cmp.Or(adviseDirectCall(d, p), adviseOperand(d, call))
	}
	return advice{}
}

func adviseDirectCall(d *diagnosis, p *explain.EscapePath) advice {
	concrete, entered := d.ConcreteReceiver(p)
	if !concrete.Exists() {
		return advice{}
	}
	call, name := receivingCall(concrete), strings.TrimPrefix(concrete.Brief(), "&")
	switch fn := explain.Callee(call); {
	case fullName(call) == "io.ReadFull" && stdlib.InMemory(concrete.Type()):
		return directCall.on(within(call, entered), name+".Read", entered, "Read gives no error for a short read, so check its count.")
	case fn != nil && d.IsUsers(fn) && !fn.Exported() && !p.InLibrary() && len(d.Paths) == 1 && concrete.File.IsTest() == d.TestCode && onlyGets(call, concrete):
		return concreteParameter.on(entered, entered, localType(d, concrete.Type()))
	}
	return advice{}
}

// onlyGets reports whether all calls of a function pass one type in the place of arg.
func onlyGets(call, arg source.Syntax) bool {
	for other := range explain.InPackage(call, (*ast.CallExpr)(nil)) {
		if explain.Callee(other) == explain.Callee(call) {
			if passed := argument(other, arg.Outer().ParentEdgeIndex()); !passed.Exists() || !types.Identical(passed.Type(), arg.Type()) {
				return false
			}
		}
	}
	return true
}
