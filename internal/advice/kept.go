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
	"github.com/unheap/unheap/internal/explain/flow"
	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/result"
)

// adviseKept is for an object that something else comes to hold.
func adviseKept(d *diagnosis, o outcome) advice {
	if to, ok := syntax.AssignedTo(d.At.Cursor); ok && d.Op.Kind == operation.MakeSlice {
		if a := adviseOverwriting(d, d.At.Outer().Up().Find(to), d.At); a.exists() {
			return a
		}
	}
	if a := cmp.Or(adviseRestarting(d), adviseSlab(d, o), adviseHolding(d, o), adviseTogether(d, o), adviseRecycling(d, o), adviseShrinking(d)); a.exists() {
		return a
	}
	return whyNotReused(d, "the "+d.Type, o)
}

// adviseRestarting is for a new slice that a loop gives to a variable outside it, where nothing else gets the old one.
func adviseRestarting(d *diagnosis) advice {
	startsAnew := d.Op.Kind == operation.SliceLiteral || builtin(d.At) == "make" && isSliceOp(d) && argument(d.At, 1).Brief() == "0"
	if !startsAnew || !outlastsRound(d.At) || outlastsOp(d) {
		return advice{}
	}
	name := variableOf(d.At)
	leavesNoAlias := func(use source.Syntax) bool {
		if call := receivingCall(use); call.Exists() {
			return call.Edge() == edge.ExprStmt_X || builtin(call) == "len" || builtin(call) == "append" && explain.Variable(variableOf(call)) == explain.Variable(name)
		}
		return use.Edge() == edge.RangeStmt_X && !use.Up().Holds(d.At.Node().Pos()) ||
			slices.Contains([]edge.Kind{edge.AssignStmt_Lhs, edge.ValueSpec_Names, edge.IndexExpr_X}, use.Edge())
	}
	if o := outcomeOfValue(d, name); !o.temporary() || o.extent == isLent || !every(d.Mentions(name), leavesNoAlias) {
		return advice{}
	}
	return reuseInLoop.on(within(name, name.Brief()), localType(d, d.Op.Allocates)+" for "+name.Brief()+", with a small constant capacity,", "that needs a new one, cut it to [:0] and append the same elements").
		warn("The old elements are then overwritten, and with none it is empty, and no longer nil.")
}

// whyNotReused is for what the code lets go too far.
func whyNotReused(d *diagnosis, what string, o outcome) advice {
	if d.Life != nil && !outlastsOp(d) && !d.Life.Outlasts && (o.path == nil || !o.path.InLibrary()) {
		return noneKnown("%s %s. It dies within the op here, but reusing it is safe only if that holds for every caller, which the code does not show", what, o)
	}
	return noneKnown("%s %s", what, o)
}

const largestInSlab = 1 << 10

func adviseSlab(d *diagnosis, o outcome) advice {
	// An object that is watched for its death must die alone.
	if !comesInNumbers(d) || d.MaxSize > largestInSlab || source.Is[*types.Map](d.Op.Allocates) || o.path != nil && inPackage(o.path.Blamed.Callee, "weak", "runtime", "unique") {
		return advice{}
	}
	if !isSliceOp(d) {
		return slabOf(d, d.Op.Allocates, 1, "hand out pointers to them in turn")
	}
	element := source.Elem(d.Op.Allocates)
	return slabOf(d, element, max(d.MaxSize/max(d.At.File.Pkg.Sizeof(element), 1), 1), "cut each slice from it as slab[:n:n], so that an append cannot reach the next. A slice that is longer than a new slab gets a make of its own")
}

// slabOf advises a slab for objects of length elements each, if something can hold it.
func slabOf(d *diagnosis, element types.Type, length int64, how string) advice {
	const first, longest = 4, 64
	where, passed := slabHolder(d)
	if where == "" {
		return advice{}
	}
	a := slab.on(d.Type, localType(d, element), fmt.Sprint(first*length), fmt.Sprint(longest*length), how, where)
	if name := functionOf(d.At); passed && ast.IsExported(name) {
		return a.warn(name + " is exported, so leave it as it is, and add a form that takes the slab.")
	}
	return a
}

// slabHolder says where to keep a slab, or returns "". passed is set if the site's function then needs another parameter.
func slabHolder(d *diagnosis) (where string, passed bool) {
	where = "in something that lasts for the whole job, and pass that down to " + functionOf(d.At)
	switch recv := d.Receiver(); {
	case d.Confined() && d.ReceiverLasts():
		return "in a field of " + localType(d, source.Elem(recv.Type())), false
	case d.Life != nil && d.Life.MaxAlive < manyPerOp:
		return "", false // they may come from separate jobs, which share nothing
	case len(d.At.Loops()) > 0 && !d.Recursive() && !syntax.Is[*ast.ReturnStmt](d.At.Statement().Node()):
		return "in a variable outside the loop or, if one job calls " + functionOf(d.At) + " many times, in something that lasts for all those calls", false
	case len(d.Callers) > 0 && d.Callers[0].Module != d.Module:
		return "", false // a library would not pass it
	case recv != nil:
		where += "; a field of " + localType(d, source.Elem(recv.Type())) + " will do, unless goroutines share that"
	}
	return where, true
}

// adviseHolding is for a pointer that one place stores or sends, where the value would do.
func adviseHolding(d *diagnosis, o outcome) advice {
	// Several stores will do, if all are of the object itself, in one place.
	alike := o.path != nil && len(o.returns) == 0 && every(d.PathsInFunction(), func(p *explain.EscapePath) bool {
		return len(p.Steps) == 1 && p.Steps[0].Move == flow.StoreIndirect && !wrapped(p) && p.Steps[0].Target == o.path.Steps.Last().Target
	})
	if !alike && (len(d.PathsInFunction()) != 1 || !o.only) || o.extent != isKept || o.path.InLibrary() || wrapped(o.path) || o.path.Steps.Has(flow.Pass) || !canCopy(d) ||
		!o.returnedAs(func(t types.Type) bool { return pointsToSite(d, t) }) {
		return advice{}
	}
	last, returned := o.path.Steps.Last(), ""
	if len(o.returns) > 0 {
		returned = "This changes the signature of " + o.returners() + ", which must return it by value."
	}
	holder, _, _ := strings.Cut(target(last), "[")
	subject := within(last.Operand, holder)
	to, name := last.Operand.Destination(0), localType(d, d.Op.Allocates)
	if last.Move == flow.Append {
		to = source.Elem(last.Operand.Outer().Up().Type())
	}
	switch {
	case !pointsToSite(d, to):
	case last.Move == flow.Send:
		return sendValue.on(subject, holder, name).warn(returned)
	case last.Move == flow.StoreMap:
		return holdValue.on(subject, holder, name).warn("An entry that is changed must be stored again.").warn(returned)
	case slices.Contains([]flow.Move{flow.StoreIndirect, flow.StoreGlobal, flow.StoreOuterLoop, flow.StoreOuterFunc, flow.Append}, last.Move):
		return holdValue.on(subject, holder, name).warn(returned)
	}
	return advice{}
}

// adviseTogether is for an object of fixed size, or a short slice, that goes into a struct which is made beside it.
func adviseTogether(d *diagnosis, o outcome) advice {
	const largest, largestSlice = 1 << 10, 128
	varies := d.Op.Kind == operation.Conversion || d.Op.Size() < 0
	if o.path == nil || d.Op.Size() > largest || varies && (!isSliceOp(d) || d.MaxSize == 0 || d.MaxSize > largestSlice) {
		return advice{}
	}
	for _, step := range o.path.Steps {
		if owner := newOwner(step); owner.Exists() && owner.Function() == d.At.Function() && len(owner.Loops()) == len(d.At.Loops()) {
			part, name := "this "+localType(d, d.Op.Allocates), localType(d, source.Elem(owner.Type()))
			if element := source.Elem(d.Op.Allocates); varies {
				if !isAllocated(d, source.Elem(owner.Type())) {
					continue
				}
				part = fmt.Sprintf("a [%d]%s that this slice uses whenever it fits", d.MaxSize/max(d.At.File.Pkg.Sizeof(element), 1), localType(d, element))
			} else if isSliceOp(d) {
				part = "an array for this slice"
			}
			return allocateTogether.on(within(owner, name), name, part)
		}
	}
	return advice{}
}

// newOwner returns the &T{...} or new(T) whose field a step puts the value in, or nothing.
func newOwner(step flow.Step) (owner source.Syntax) {
	switch step.Move {
	case flow.Wrap:
		for c := range step.Operand.Parent().Enclosing((*ast.CompositeLit)(nil)) {
			owner = step.Operand.With(c).Up()
			break
		}
	case flow.StoreIndirect:
		if field, ok := syntax.AssignedTo(step.Operand.Cursor); ok && syntax.Is[*ast.SelectorExpr](field) {
			owner = initialValue(step.Operand.Statement().Find(field.(*ast.SelectorExpr).X))
		}
	default:
	}
	if !owner.Exists() || !source.Is[*types.Pointer](owner.Type()) || !syntax.Is[*ast.UnaryExpr](owner.Node()) && builtin(owner) != "new" {
		return source.Syntax{}
	}
	return owner
}

// adviseRecycling is for the entries of a cache that is full.
func adviseRecycling(d *diagnosis, o outcome) advice {
	const fewest = 16
	if !d.Steady || d.Life == nil || d.Life.Kind != result.LifeKept || d.Life.MaxAlive < fewest || comesInNumbers(d) || heldByPool(d.Life) ||
		!source.Is[*types.Struct](d.Op.Allocates) || o.path == nil || o.path.InLibrary() || o.path.Cause != result.Stored {
		return advice{}
	}
	return recycle.on(d.Type, localType(d, d.Op.Allocates), fmt.Sprint(d.Life.MaxAlive))
}

func adviseShrinking(d *diagnosis) advice {
	const least = 128
	call, _ := d.Op.Node().(*ast.CallExpr)
	if d.Op.Kind != operation.MakeSlice || len(call.Args) != 3 || d.Life == nil || !atLeast(d.Life.UnusedShare, unusedShare) || d.MaxSize < least {
		return advice{}
	}
	return shrink.on("", percent(d.Life.UnusedShare), d.Op.File.Brief(call.Args[2]))
}
