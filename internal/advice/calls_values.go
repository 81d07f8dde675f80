package advice

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"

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

// advisePower is for the powers of a fixed base, such as ten.
func advisePower(_ *diagnosis, call source.Syntax) advice {
	base := argument(call, 0)
	if made := cmp.Or(initialValue(base), base); fullName(made) != "math/big.NewInt" || !hasConstantArgs(made) || argument(call, 2).Brief() != "nil" {
		return advice{}
	}
	return cacheResult.on("powers of "+base.Brief(), called(call)).warn("All callers then share each power, so none may be the receiver of an operation.")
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
