package advice

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/explain/operation"
)

func adviseMapCopy(d *diagnosis, call source.Syntax) advice {
	const firstTable = 8
	to := argument(call, 0)
	made := initialValue(to)
	if builtin(made) == "make" && len(arguments(made)) == 1 || made.Exists() && syntax.Is[*ast.CompositeLit](made.Node()) {
		if d.Life == nil || d.Life.Sizes == nil || d.Life.Sizes.Max > firstTable {
			return reserve.on(within(made, nameOf(made)), fmt.Sprintf("%s grows as the entries come. Make it with their number as its size; up to %d, that saves nothing.", to.Brief(), firstTable))
		}
	}
	return noneKnown("this is the table of %s, which needs room for the entries that %s adds", to.Brief(), called(call))
}

func adviseCollecting(d *diagnosis, call source.Syntax) advice {
	if hasOps(d) && d.AllocsPerOp <= 1 || d.Kinds != operation.Append {
		return advice{}
	}
	return reserve.on(within(call, call.Brief()), fmt.Sprintf("%s grows its slice step by step. Make one with the final size, and fill it with slices.AppendSeq; any sorting comes after.", called(call))).
		warn("With no elements it is then empty, and no longer nil.")
}

func adviseAfter(d *diagnosis, call source.Syntax) advice {
	// Only a channel that is received from on the spot is surely done with.
	if !syntax.Is[*ast.UnaryExpr](call.Outer().Parent().Node()) {
		return noneKnown("%s makes a timer, whose channel is passed on", called(call))
	}
	return adviseReuse(d, scratch{call, timerType, "call its Reset (and Stop after use)"}, outcome{}).warn(timerCaveat)
}

func adviseInterface(d *diagnosis, call source.Syntax) advice {
	if assertion, ok := call.Outer().Parent().Node().(*ast.TypeAssertExpr); !ok || assertion.Type == nil || source.IsInterface(call.Info().TypeOf(assertion.Type)) {
		return noneKnown("%s copies the value, since an interface must not change when the original does", called(call))
	}
	return instead("go1.25", "", "Use reflect.TypeAssert, which copies nothing into an interface.")(d, call)
}

func adviseMapRange(d *diagnosis, call source.Syntax) advice {
	// Only a key or a value that goes no further than package reflect can be overwritten.
	isRead := func(use source.Syntax) bool {
		return methodCalled(use) != "" && methodCalled(use) != "Interface" || inPackage(explain.Callee(receivingCall(use)), "reflect")
	}
	loop := call.Up()
	if loops := call.Loops(); explain.Callee(call).Name() != "MapKeys" {
		if len(loops) == 0 || !allUses(d, call, isRead) {
			return advice{}
		}
		loop = loops[0]
	}
	if over, ok := loop.Node().(*ast.RangeStmt); ok {
		if fullName(loop.Find(over.X)) != "(reflect.Value).MapKeys" || over.Value == nil || !every(d.Mentions(loop.Find(over.Value)), isRead) {
			return advice{}
		}
	} else if strings.HasPrefix(fullName(call), "(reflect.Value)") {
		return advice{}
	}
	return instead("go1.18", "Each round overwrites the two, so neither may be kept, and the map must not come from an unexported field.",
		"Make a key and a value before the loop, with reflect.New, and fill them from MapRange with SetIterKey and SetIterValue.")(d, call)
}

func adviseReflectRange(d *diagnosis, call source.Syntax) advice {
	if call.Edge() != edge.RangeStmt_X {
		return advice{}
	}
	return adviseIterator(d, call.Up())
}

// adviseBigResult is for the digits of a number that is the receiver of an operation.
func adviseBigResult(d *diagnosis, call source.Syntax) advice {
	z := receiver(call)
	for z.Exists() && inPackage(explain.Callee(z), "math/big") && receiver(z).Exists() {
		z = receiver(z)
	}
	if !z.Exists() {
		return advice{}
	}
	made := z
	if v := explain.Variable(z); v != nil && v.Kind() == types.LocalVar {
		made = cmp.Or(initialValue(z), z.File.Pkg.SyntaxAt(v.Pos()))
	}
	o := outcomeOfValue(d, z)
	if isNew := builtin(made) == "new" || syntax.Is[*ast.Ident](made.Node()) && made != z || fullName(made) == "math/big.NewInt"; !isNew || !o.temporary() {
		return noneKnown("these are the digits of the result, which %s", o)
	}
	return adviseReuse(d, scratch{made, syntax.Pointee(z.Type()), "give it its first value with a method such as Set, which keeps its digits' memory"}, o)
}

// isBigOperand reports whether a number is only read by the operation that it is passed to.
func isBigOperand(use source.Syntax) bool {
	fn := explain.Callee(receivingCall(use))
	return inPackage(fn, "math/big") && !slices.Contains([]string{"QuoRem", "DivMod", "GCD"}, fn.Name())
}

// adviseClone is for a copy that never leaves its function.
func adviseClone(d *diagnosis, call source.Syntax) advice {
	if o := outcomeOfValue(d, call); !o.temporary() || o.extent != isLocal || outlastsOp(d) {
		return advice{}
	}
	return adviseStackBuffer(d, call, call.Type(), "append "+argument(call, 0).Brief()+"... to that").warn("The copy of a nil slice is then empty, and no longer nil.")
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
