package advice

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/explain/flow"
	"github.com/unheap/unheap/internal/result"
)

var boxed = &Cause{
	Name:  result.Boxed,
	Title: "a value is copied into an interface that escapes",
	Text: "An interface holds one pointer. Any other value is copied to the heap when the interface escapes, as every " +
		"argument of fmt does. Constants, empty values and integers below 256 need no copy. Use a typed or generic function.",
	Example: withoutFmt,
	reason:  boxedReason,
	advise:  adviseBoxed,
}

func boxedReason(d *diagnosis) string {
	value := "the value"
	if d.Op != nil {
		value = d.Op.Brief()
	}
	return sentences("An interface holds a pointer, so "+value+" is copied to the heap to go into one.", escapeReason(d))
}

// adviseBoxed never offers a pointer in place of the value: that changes the dynamic
// type, and with it what is printed, what a type switch does, and which keys are equal.
func adviseBoxed(d *diagnosis) advice {
	call := receivingCall(d.At)
	if a := firstOf(d, adviseLogging, adviseContainer); a.exists() {
		return a
	}
	if a := cmp.Or(adviseOperand(d, call), adviseConstantBox(d), adviseCheckFirst(d, call), adviseTypedParameter(d, call), adviseLocalMap(d)); a.exists() {
		return a
	}
	if formats(call) {
		return noneKnown("%s takes its operands as interfaces", called(call))
	}
	if hasDuplicates(d) && syntax.IsBasic(d.Op.Allocates, types.IsInteger|types.IsString) && d.Op.Destination(d.Op.Nth) != nil && d.Op.Nth == 0 {
		return intern.on("", percent(d.Life.DuplicateShare), fmt.Sprintf("map[%s]%s", localType(d, d.Op.Allocates), localType(d, d.Op.Destination(0))), d.At.Brief())
	}
	return noneKnown("the %s must be in an interface, which %s. Only its own type in place of %s there would save the copy",
		d.Type, outcomeOfSite(d), cmp.Or(source.TypeName(d.Op.Destination(d.Op.Nth)), "the interface"))
}

// adviseConstantBox is for a value that depends on no call, and on no variable that is seen to change.
func adviseConstantBox(d *diagnosis) advice {
	to, caveat := d.Op.Destination(d.Op.Nth), ""
	for c := range d.At.Preorder((*ast.Ident)(nil), (*ast.CallExpr)(nil)) {
		name := d.At.With(c)
		if call, ok := c.Node().(*ast.CallExpr); ok && !d.At.Info().Types[call.Fun].IsType() {
			return advice{}
		}
		if v := explain.Variable(name); v != nil && (!v.IsField() || name.Edge() != edge.KeyValueExpr_Key) {
			if v.Kind() != types.PackageVar || !isFixed(d, name) {
				return advice{}
			}
			caveat = "It then reads " + v.Name() + " only once, when the package starts."
		}
	}
	if to == nil {
		return advice{}
	}
	return makeOnce.on(constantSubject(d.At), d.At.Brief(), " of type "+localType(d, to)).warn(caveat)
}

// isFixed reports whether a package-level variable is a constant in all but name, or is
// a library's, such as io.Discard, in a literal.
func isFixed(d *diagnosis, name source.Syntax) bool {
	if explain.Variable(name).Pkg() != d.At.File.Pkg.Types {
		return syntax.Is[*ast.CompositeLit](d.At.Node()) && !everChanges(name)
	}
	return name == d.At && initialValue(name).Exists() && isConstant(initialValue(name)) && !everChanges(name)
}

// everChanges reports whether the package assigns to a variable, or takes its address.
func everChanges(name source.Syntax) bool {
	v := explain.Variable(name)
	for use := range explain.InPackage(name, (*ast.Ident)(nil)) {
		if use.Info().Uses[use.Node().(*ast.Ident)] != v {
			continue
		}
		method := syntax.Method(v.Type(), v.Pkg(), methodCalled(use))
		if isAssigned(use) || method != nil && source.Is[*types.Pointer](method.Signature().Recv().Type()) {
			return true
		}
	}
	return false
}

func adviseContainer(d *diagnosis) advice {
	call := receivingCall(d.At)
	switch name := fullName(call); {
	case name == "(*sync.Pool).Put":
		return poolPointer.on(poolOf(call).Brief(), localType(d, d.Op.Allocates))
	case name == "(*sync.Map).LoadOrStore" && !loadsFirst(call):
		return loadFirst.on(within(call, called(call)), receiver(call).Brief())
	case strings.HasPrefix(name, "(*sync.Map)."):
		return adviseSyncMap(d, call)
	case inPackage(explain.Callee(call), "container/heap"), isHeapPop(d):
		return typedContainer.on("container/heap", "heap.Push and heap.Pop", "an append to the slice, or a swap with its last element and a cut, and then heap.Fix", "")
	case inPackage(explain.Callee(call), "container/list", "container/ring"):
		return typedContainer.on(receiver(call).Brief(), receiver(call).Brief(), "a list whose nodes have a field of type "+localType(d, d.Op.Allocates), "")
	}
	return advice{}
}

// adviseLocalMap is for a key of a map that never leaves its function, if all its keys are of one type.
func adviseLocalMap(d *diagnosis) advice {
	index, ok := d.At.Parent().Node().(*ast.IndexExpr)
	if !ok || !variableOf(d.At.Up().Find(index.X)).Exists() {
		return advice{}
	}
	m := d.At.Up().Find(index.X)
	if explain.Variable(m).Kind() != types.LocalVar || !every(d.Mentions(m), func(use source.Syntax) bool {
		if other, ok := use.Parent().Node().(*ast.IndexExpr); ok && isAssigned(use) {
			return types.Identical(use.Info().TypeOf(other.Index), d.Op.Allocates)
		}
		return use.Edge() == edge.IndexExpr_X || use.Edge() == edge.RangeStmt_X || builtin(receivingCall(use)) != "" || use.Node().Pos() == explain.Variable(m).Pos()
	}) {
		return advice{}
	}
	return typedContainer.on(within(m, m.Brief()), m.Brief(), "a map whose keys are of type "+localType(d, d.Op.Allocates), "")
}

func adviseSyncMap(_ *diagnosis, call source.Syntax) advice {
	name := poolOf(call).Brief()
	return typedContainer.on(name, name, "a map under a sync.RWMutex", "Goroutines that write then wait for each other, and a loop over the map must not write to it under the lock.")
}

func loadsFirst(call source.Syntax) bool {
	for c := range call.Declaration().Preorder((*ast.CallExpr)(nil)) {
		if fullName(call.With(c)) == "(*sync.Map).Load" && c.Node().Pos() < call.Node().Pos() {
			return true
		}
	}
	return false
}

func isHeapPop(d *diagnosis) bool {
	return len(d.Callers) > 0 && (d.Callers[0].Function == "container/heap.Pop" || d.Callers[0].Function == "container/heap.Remove")
}

// adviseCheckFirst is for an argument that its function needs only in a branch that was never taken.
func adviseCheckFirst(d *diagnosis, call source.Syntax) advice {
	if !call.Exists() || !allPaths(d, func(p *explain.EscapePath) bool { return d.BranchOf(p).Cold() && p.Steps.Has(flow.Pass) }) || isGuarded(call) {
		return advice{}
	}
	branch := d.BranchOf(d.Paths[0])
	if fn := explain.Callee(call); fn == nil || !fn.Signature().Variadic() || branch.File == d.File && call.Declaration().Holds(call.File.Pos(branch.Line, 1)) {
		return advice{}
	}
	return checkFirst.on(within(call, call.Brief()), "that branch is not taken", called(call), "the same as "+citeOwn(branch.Place))
}

// adviseTypedParameter is for an argument that the user's function only calls methods on, or formats.
func adviseTypedParameter(d *diagnosis, call source.Syntax) advice {
	fn := explain.Callee(call)
	if !isDeclared(d, fn) || !allPaths(d, func(p *explain.EscapePath) bool {
		last := p.Steps.Last()
		return p.Steps.Has(flow.Pass) && (last.Move == flow.CallInterface && last.Receiver && !p.InLibrary() ||
			extentOf(p) == isBorrowed && isPlain(d.Op.Allocates))
	}) {
		return advice{}
	}
	return typedParameter.on(fn.Name()+" for "+d.Type, fn.Name(), localType(d, d.Op.Allocates))
}
