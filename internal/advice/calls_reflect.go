package advice

import (
	"fmt"
	"go/ast"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/explain"
)

func adviseInterface(d *diagnosis, call source.Syntax) advice {
	assertion, asserted := call.Outer().Parent().Node().(*ast.TypeAssertExpr)
	_, predeclared := types.Universe.Lookup(d.Type).(*types.TypeName)
	switch {
	case asserted && assertion.Type != nil && !source.IsInterface(call.Info().TypeOf(assertion.Type)):
		return instead("go1.25", "For another type it gives false, and does not panic.", "Use reflect.TypeAssert, which copies nothing into an interface.")(d, call)
	case predeclared && d.Type != "any" && allUses(d, call, func(use source.Syntax) bool {
		return use.Edge() == edge.TypeAssertExpr_X || formats(receivingCall(use))
	}):
		return typedPath.on(within(call, call.Brief()), "the types that you test", fmt.Sprintf("Here it copies a %s. First compare %s.Type() with that type, and not its Kind, "+
			"which named types share. If they are equal, read it with String, Int, Uint or Float, and go on without an interface.", d.Type, receiver(call).Brief()))
	}
	return noneKnown("%s copies the value, since an interface must not change when the original does", called(call))
}

func adviseMapRange(d *diagnosis, call source.Syntax) advice {
	// Only a key or a value that goes no further than package reflect, or is seen to die at once, can be overwritten.
	isRead := func(use source.Syntax) bool {
		return methodCalled(use) != "" && methodCalled(use) != "Interface" || inPackage(explain.Callee(receivingCall(use)), "reflect")
	}
	loop := call.Up()
	if loops := call.Loops(); explain.Callee(call).Name() != "MapKeys" {
		if len(loops) == 0 || !diesAlone(d) && !allUses(d, call, isRead) {
			return advice{}
		}
		loop = loops[0]
	}
	how := "Make a key and a value before the loop, with reflect.New, and fill them from MapRange with SetIterKey and SetIterValue."
	if over, ok := loop.Node().(*ast.RangeStmt); ok {
		keys := loop.Find(over.X)
		switch {
		case fullName(keys) != "(reflect.Value).MapKeys" || over.Value == nil || receiver(keys).Brief() != receiver(call).Brief():
			return advice{}
		case keys != call && (len(arguments(call)) != 1 || explain.Variable(argument(call, 0)) != explain.Variable(loop.Find(over.Value))):
			return advice{}
		case every(d.Mentions(loop.Find(over.Value)), isRead):
		case keys == call:
			return advice{}
		default:
			how = "Make a value before the loop, with reflect.New, and fill it from MapRange with SetIterValue. Take the keys with Key."
		}
	} else if strings.HasPrefix(fullName(call), "(reflect.Value)") {
		return advice{}
	}
	return instead("go1.18", "Each round overwrites what is filled, so it must not be kept, and CanAddr is then true of it. The map must not come from an unexported field, nor change in the loop.", how)(d, call)
}

func adviseReflectRange(d *diagnosis, call source.Syntax) advice {
	if call.Edge() != edge.RangeStmt_X {
		return advice{}
	}
	return adviseIterator(d, call.Up())
}

// adviseImplements is for a value that is made only to be tested for an interface.
func adviseImplements(d *diagnosis, call source.Syntax) advice {
	boxed, typ, caveat := call, "", "This saves only for types that fail the test."
	if fullName(call) != "reflect.New" {
		typ, caveat = receiver(call).Brief()+".Type()", caveat+" A Value of kind Interface must skip it, since what it holds decides."
	} else if methodCalled(call) == "Interface" {
		boxed, typ = call.Outer().Up().Up(), "reflect.PointerTo("+argument(call, 0).Brief()+")"
	}
	assertion, ok := boxed.Outer().Parent().Node().(*ast.TypeAssertExpr)
	// Only the form with two results is a test.
	if !ok || typ == "" || assertion.Type == nil || !source.IsInterface(call.Info().TypeOf(assertion.Type)) || !syntax.Is[*types.Tuple](call.Info().TypeOf(assertion)) {
		return advice{}
	}
	return instead("go1.18", caveat, fmt.Sprintf("Keep the reflect.Type of %s in a package-level variable, and make this call only if %s.Implements it.", call.File.Brief(assertion.Type), typ))(d, call)
}

// adviseReflectSlice saves the slice header that each of these calls allocates.
func adviseReflectSlice(d *diagnosis, call source.Syntax) advice {
	isSet := func(use source.Syntax) bool { return fullName(receivingCall(use)) == "(reflect.Value).Set" }
	uses := d.Uses(call)
	if outer := receivingCall(call); fullName(outer) == "reflect.Append" && argument(outer, 0) == call {
		return adviseReflectSlice(d, outer)
	}
	switch appends := fullName(call) == "reflect.Append"; {
	case appends && fullName(argument(call, 0)) == "reflect.MakeSlice":
		return instead("", "", "Give MakeSlice the final length, and fill the slice with Index(i).Set, in place of Append.")(d, call)
	case appends && every(uses, isSet) && receiver(receivingCall(uses[0])).Brief() == argument(call, 0).Brief():
		return instead("go1.20", "", "Lengthen "+argument(call, 0).Brief()+" in place, with Grow and SetLen, and fill the new elements with Index(i).Set. Append allocates a slice header each time.")(d, call)
	case appends && len(call.Loops()) > 0:
		return instead("go1.20", "The Value then changes in place, so a copy of it does not keep the old length.",
			"Hold the slice in a settable Value, such as reflect.New(t).Elem(), lengthen that with Grow and SetLen, and fill it with Index(i).Set. Append allocates a slice header each time.")(d, call)
	case !appends && every(uses, isSet):
		return instead("go1.20", "The capacity may be larger, and with no elements the slice is nil.",
			"Call SetZero, Grow and SetLen on "+receiver(receivingCall(uses[0])).Brief()+" itself. That saves the slice header; the array stays.")(d, call)
	}
	return advice{}
}

// adviseReflectNew is for a value of one type that each round of a loop makes, and drops.
func adviseReflectNew(d *diagnosis, call source.Syntax) advice {
	loops := call.Loops()
	if len(loops) == 0 || !diesAlone(d) || d.AllocsPerOp < 2 {
		return advice{}
	}
	for c := range argument(call, 0).Preorder((*ast.Ident)(nil)) {
		if v := explain.Variable(call.With(c)); v != nil && (loops[0].Holds(v.Pos()) || isReplaced(call.With(c))) {
			return advice{}
		}
	}
	return reuseInLoop.on(within(call, nameOf(call)), call.Brief(), "set its Elem to reflect.Zero of that type").
		warn("The type must be the same in each round, and nothing may keep the pointer, or a Value that refers to it. In this workload only one was alive at a time.")
}
