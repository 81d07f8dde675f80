package advice

import (
	"strings"

	"github.com/unheap/unheap/internal/code/source"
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
	Before: `func magic(r *bytes.Reader) byte {
	var head [4]byte
	io.ReadFull(r, head[:])
	return head[0]
}`,
	After: `func magic(r *bytes.Reader) byte {
	var head [4]byte
	r.Read(head[:])
	return head[0]
}`,
	Call:   "reader.Reset(data); magic(reader)",
	reason: escapeReason,
	advise: adviseEscape,
}

func adviseInterfaceCall(d *diagnosis, p *explain.EscapePath) remedy {
	last := p.Steps.Last()
	concrete, entered := d.ConcreteReceiver(p)
	switch cheaper := adviseCheaperCall(d, p); {
	case last.Move == flow.CallC && !p.InLibrary():
		return suggest(result.Redesign, "If %[1]s neither keeps the pointer nor calls back into Go, say so in the preamble, with `#cgo noescape %[1]s` "+
			"and `#cgo nocallback %[1]s`. Or have it return the value, or reuse one %[2]s.", strings.TrimPrefix(target(last), "C."), d.Type)
	case concrete.Exists() && p.InLibrary() && !inPackage(p.Blamed.Callee, "fmt"):
		return suggest(result.ConcreteType, "Call %s.%s directly, in place of %s.", strings.TrimPrefix(concrete.Brief(), "&"), explain.BaseName(last.Target), target(p.Blamed))
	case cheaper.exists():
		return cheaper
	case concrete.Exists() && entered != "":
		return suggest(result.ConcreteType, "If %s only ever gets the type %s, declare its parameter so, and the compiler can see the call.", entered, source.TypeName(concrete.Type()))
	case last.Receiver:
		return suggest(result.ConcreteType, "Keep it in a variable of its own type and call %s on that, or make one %s and reuse it.", explain.BaseName(last.Target), d.Type)
	case isBuffer(d):
		return suggest(result.ReuseBuffer, "Use one buffer for every call: %s.", whereToKeep(d))
	case source.IsInterface(last.Operand.Destination(0)) || p.InLibrary():
		return suggest(result.ReuseBuffer, "If %s does not keep it, reuse one %s: %s.", target(p.Blamed), d.Type, whereToKeep(d))
	default:
		return suggest(result.ReuseBuffer, "Pass %s a value in place of a pointer, or reuse one %s: %s.", target(last), d.Type, whereToKeep(d))
	}
}
