package advice

import (
	"cmp"
	"go/types"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/result"
)

// blamedPath returns the path that is the reason for the allocation, or nil if
// the operation or its size is.
func blamedPath(d *diagnosis) *explain.EscapePath {
	if len(d.Paths) > 0 && (d.Cause == d.Paths[0].Cause || d.Cause == result.Boxed) {
		return d.Paths[0]
	}
	return nil
}

func escapeReason(d *diagnosis) string {
	if p := blamedPath(d); p != nil {
		return sentences(closureReason(d), pathReason(p))
	}
	return closureReason(d)
}

// outcomeOfSite follows what the site makes, or what its call returns.
func outcomeOfSite(d *diagnosis) outcome {
	if d.Op == nil {
		return outcomeOfValue(d, d.At)
	}
	return outcomeOf(d, d.PathsInFunction())
}

// adviseEscape advises on an object or an array, by where it ends up.
func adviseEscape(d *diagnosis) advice {
	if a := adviseConstant(d); a.exists() {
		return a
	}
	o := outcomeOfSite(d)
	switch {
	case d.Op.Declaration() != d.At.Declaration():
		return adviseLibraryObject(d, outcomeOfValue(d, d.At))
	case d.Op.Kind == operation.Variable && isSliceOp(d) && o.path != nil && o.path.Blamed.Callee != nil && o.path.Blamed.Callee.FullName() == "(*sync.Pool).Put":
		return poolPointer.on("", localType(d, d.Op.Allocates))
	case o.temporary():
		a := cmp.Or(adviseLent(d, o), adviseReuse(d, scratchOfSite(d), o))
		if a.remedy == nothing {
			return cmp.Or(adviseSlab(d, o), a)
		}
		return a
	case o.handedBack():
		return cmp.Or(adviseReturned(d, o), adviseKept(d, o))
	}
	return adviseKept(d, o)
}

// adviseConstant is for a value that is the same each time.
func adviseConstant(d *diagnosis) advice {
	fn := explain.Callee(d.At)
	switch {
	case fn != nil && fn.FullName() == "errors.New" && hasConstantArgs(d.At),
		constantLiteral(d.At) && isError(d.At.Type()) && !isChanged(d, d.At):
		return sentinelError.on(constantSubject(d.At), d.At.Brief())
	case fn != nil && fn.FullName() == "math/big.NewInt" && hasConstantArgs(d.At) && allUses(d, d.At, isBigOperand),
		opKind(d)&(operation.SliceLiteral|operation.MakeMap) != 0 && constantLiteral(d.At) && !isChanged(d, d.At) && outcomeOfSite(d).extent < isKept:
		return makeOnce.on(constantSubject(d.At), d.At.Brief(), "")
	}
	return advice{}
}

// scratchOfSite keeps a buffer's array with it, unless that goes further than the buffer.
func scratchOfSite(d *diagnosis) scratch {
	s := scratchAt(d.At, d.Op.Allocates)
	if d.Op.Kind&(operation.Variable|operation.Object) != 0 {
		s.reset = "zero it" // what a slice or a map in it refers to may go further
	}
	if syntax.IsNamed(s.typ, "bytes.Buffer") {
		s.reset = "zero it (its bytes may still be in use, so Reset would not do)"
		if name := variableOf(d.At); name.Exists() && outcomeOfValue(d, name).temporary() {
			s.reset = resetBuffer
		}
	}
	return s
}

const resetBuffer = "call its Reset"

// adviseLibraryObject is for what an inlined function of a library makes.
func adviseLibraryObject(d *diagnosis, o outcome) advice {
	var direct advice
	if own := outcomeOfSite(d); own.temporary() {
		direct = adviseLent(d, own)
	}
	if a := cmp.Or(direct, adviseResetting(d, d.At, o), adviseCall(d)); a.exists() {
		return a
	}
	return noneKnown("%s makes a new %s, which %s", calleeName(d), d.Type, o)
}

func isSliceOp(d *diagnosis) bool { return source.Is[*types.Slice](d.Op.Allocates) }

// pointsToSite reports whether t is a pointer to the site's type.
func pointsToSite(d *diagnosis, t types.Type) bool {
	name := func(t types.Type) string { return strings.Split(source.TypeName(t), "[")[0] }
	return source.Is[*types.Pointer](t) && name(source.Elem(t)) == name(d.Op.Allocates)
}

// isRecursiveType reports whether the type points to its own kind, as a node does.
func isRecursiveType(d *diagnosis) bool {
	fields, ok := source.Under(d.Op.Allocates).(*types.Struct)
	return ok && slices.ContainsFunc(slices.Collect(fields.Fields()), func(field *types.Var) bool {
		return pointsToSite(d, field.Type()) || pointsToSite(d, source.Elem(field.Type()))
	})
}

// canCopy reports whether a copy of the object is as good as the object.
func canCopy(d *diagnosis) bool {
	const largest = 512
	t, generic := d.Op.Allocates, d.Op.Size() < 0
	return d.Op.Size() <= largest && !isRecursiveType(d) && (generic && !stdlib.Synchronizes(t) || !stdlib.MustNotCopy(t)) &&
		!syntax.IsNamed(t, "math/big.Int", "math/big.Float", "math/big.Rat")
}
