package advice

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"math"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/result"
)

// adviseGrowth is for a slice, map or buffer that grows.
func adviseGrowth(d *diagnosis) advice {
	grown := d.Origin.Grown
	if cut := d.Origin.Cut; cut.Exists() {
		// The code is for the place of the cut, where the slice may have another name.
		slice, name := cut.Node().(*ast.SliceExpr), grown.Brief()
		if to, ok := syntax.AssignedTo(cut.Cursor); ok {
			name = cut.File.Brief(to)
		}
		kept := name
		if slice.High != nil {
			kept += "[:" + cut.File.Brief(slice.High) + "]"
		}
		return needing(d, "go1.21", keepCapacity.on(within(cut, name), name, cut.Brief()+" ("+citeOwn(cut.Place())+")", cut.File.Brief(slice.Low), kept))
	}
	if hasOps(d) && !d.Steady {
		return cannot("%s grows only now and then, and keeps its room from op to op", nameOf(grown))
	}
	if get := d.PoolGet(grown); get.Exists() {
		return advisePooledGrowth(d, get)
	}
	if v := explain.Variable(grown); v != nil && v.IsField() && opKind(d) == operation.Append && !forks(d) {
		if drop := dropped(grown); drop.Exists() {
			if a := adviseOverwriting(d, grown, drop); a.exists() {
				return a
			}
		}
	}
	// The variable that is declared with it, or else the call that grows it, leads to all its uses.
	made, o := d.Origin.At, outcome{extent: isKept}
	if !made.Exists() || builtin(made) != "make" && syntax.Is[*ast.CallExpr](made.Node()) && !isEmptyBuffer(made) {
		made = source.Syntax{}
	} else if name := variableOf(made); name.Exists() {
		o = outcomeOfValue(d, name)
	} else if grown.Holds(made.Node().Pos()) && !d.GrowsBuffer {
		o = outcomeOfValue(d, d.At)
	}
	t := grown.Type()
	if made.Exists() && !d.GrowsBuffer && source.Is[*types.Slice](made.Type()) || made.Exists() && source.IsInterface(t) {
		t = made.Type()
	}
	if a := adviseTemporaryGrowth(d, made, t, o); a.changes() {
		return a
	}
	if _, pure := copiedInput(d, made); pure && d.GrowsBuffer {
		return adviseCopiedText(d, made)
	} else if pure && d.Type == "[]byte" {
		return adviseCopiedText(d, made).warn("It is then a string, which nothing can write to.")
	}
	reserving := firstOf(d, adviseInline, adviseReserving)
	if reserving.exists() && (reserving.remedy != reserve || !reservingLeavesMany(d)) {
		return reserving
	}
	// These save the last allocation too, but are larger changes.
	var a advice
	if o.returnedAs(source.Is[*types.Slice]) && source.Is[*types.Slice](t) {
		a = adviseAppendAPI(d, o, localType(d, t))
	} else if d.GrowsBuffer {
		a = adviseBuiltString(d, cmp.Or(made, grown))
	}
	if a = cmp.Or(a, adviseGrowingInSlab(d)); a.exists() {
		noteSmaller(d, reserving)
	}
	return cmp.Or(a, reserving, whyNotReserved(d, o))
}

func isEmptyBuffer(call source.Syntax) bool {
	return builtin(call) == "new" || call.Info().Types[call.Node().(*ast.CallExpr).Fun].IsType()
}

// adviseTemporaryGrowth saves all the allocations, where a reservation would leave one.
func adviseTemporaryGrowth(d *diagnosis, made source.Syntax, t types.Type, o outcome) advice {
	if !made.Exists() || !o.temporary() || outlastsRound(made) || syntax.IsNamed(syntax.Pointee(t), "strings.Builder") {
		return advice{}
	}
	s := scratchAt(made, t)
	switch {
	case d.GrowsBuffer:
		s = scratch{made, syntax.Pointee(t), resetBuffer}
	case source.Is[*types.Slice](t):
		s.reset = "cut it to [:0] (and keep what append returns)"
		if o.extent == isLocal && d.Measured && !d.Origin.Reservation().Exists() {
			if a := adviseStackBuffer(d, made, t, "append to that"); a.exists() {
				return a.warn(capacityCaveat(d))
			}
		}
	}
	// Where the size is known, reserving it is a smaller change than a pool.
	if (tripCount(d) != "" || d.Origin.Reservation().Exists()) && !reservingLeavesMany(d) && len(made.Loops()) == 0 {
		return advice{}
	}
	return adviseReuse(d, s, o)
}

// adviseInline is for a field that stays short, in a struct that is on the heap anyway.
func adviseInline(d *diagnosis) advice {
	const largest = 64
	field, ok := d.Origin.Grown.Node().(*ast.SelectorExpr)
	if !ok || opKind(d) != operation.Append || d.Life == nil || d.Life.Sizes == nil || d.Life.Sizes.Max*d.ElemSize > largest ||
		d.Origin.Reservation().Exists() || forks(d) {
		return advice{}
	}
	owner := source.Elem(d.At.Info().TypeOf(field.X))
	if owner == nil || !isAllocated(d, owner) {
		return advice{}
	}
	name := localType(d, owner)
	return startInline.on(name+"."+field.Sel.Name, name, field.Sel.Name, fmt.Sprint(d.Life.Sizes.Max), localType(d, source.Elem(d.Op.Allocates)))
}

// isAllocated reports whether the user's code puts objects of a type on the heap anyway.
func isAllocated(d *diagnosis, t types.Type) bool {
	return slices.ContainsFunc(d.Siblings, func(other *diagnosis) bool {
		return other.Steady && other.Type == source.TypeName(t) && other.Op != nil && other.Op.Syntax == other.At
	})
}

// adviseGrowingInSlab is for many short slices that are alive together.
func adviseGrowingInSlab(d *diagnosis) advice {
	const largest = 256
	if opKind(d) != operation.Append || !d.Origin.At.Exists() || d.Origin.Reservation().Exists() || forks(d) || !comesInNumbers(d) ||
		d.Life == nil || d.Life.Sizes == nil || d.Life.Sizes.P90 == 0 || d.Life.Sizes.P90*d.ElemSize > largest {
		return advice{}
	}
	n := d.Life.Sizes.P90
	how := fmt.Sprintf("start each %s as slab[:0:%d], the next %[2]d of them", nameOf(d.Origin.Grown), n)
	return slabOf(d, source.Elem(d.Op.Allocates), n, how).warn(capacityCaveat(d))
}

// reservingLeavesMany reports whether a change that saves the last allocation too is worth its greater size.
func reservingLeavesMany(d *diagnosis) bool {
	const few = 0.35
	return getsRoomAtOnce(d) || d.Life != nil && d.Life.Sizes != nil && d.Life.Sizes.ReserveMax.AllocsRatio > few
}

// reservingSavesLittle reports whether most allocations would stay, at any reservation.
func reservingSavesLittle(d *diagnosis) bool {
	const mostLeft = 0.75
	return getsRoomAtOnce(d) || d.Life != nil && d.Life.Sizes != nil && d.Life.Sizes.ReserveMax.AllocsRatio > mostLeft && !d.Origin.Reservation().Exists()
}

// getsRoomAtOnce reports whether it was seen to need only its first allocation.
func getsRoomAtOnce(d *diagnosis) bool {
	const firstTable = 8
	if d.Life == nil || d.Life.Sizes == nil {
		return false
	}
	sizes := d.Life.Sizes
	return sizes.Reserve == nil && sizes.ReserveMax.AllocsRatio >= 1 && !d.Origin.Reservation().Exists() || sizes.Unit == result.UnitEntries && sizes.Max <= firstTable
}

// forks reports whether an append's result goes elsewhere than to the variable that it appends to.
func forks(d *diagnosis) bool {
	v := explain.Variable(d.Origin.Grown)
	if opKind(d) != operation.Append || v == nil || d.At.Edge() == edge.ReturnStmt_Results && !v.IsField() {
		return false
	}
	to, ok := syntax.AssignedTo(d.At.Cursor)
	return !ok || explain.Variable(d.At.Outer().Up().Find(to)) != v
}

// capacityCaveat says how code could tell that a slice starts with room.
func capacityCaveat(d *diagnosis) string {
	if forks(d) {
		return "The result of this append then shares its array with " + d.Origin.Grown.Brief() + ", and the next one overwrites it."
	}
	if at := d.Origin.At; opKind(d) == operation.Append && (!at.Exists() || builtin(at) != "make" && !syntax.Is[*ast.CompositeLit](at.Node())) {
		return "With no elements it is then empty, and no longer nil."
	}
	return ""
}

// adviseReserving quotes only final sizes: the largest allocation is no guide, since
// reserving it for all can multiply the bytes.
func adviseReserving(d *diagnosis) advice {
	name, count, reserved := nameOf(d.Origin.Grown), tripCount(d), d.Origin.Reservation()
	const mostBytes = 3 // times those of today
	size, remark, caveat := "its final size", "", ""
	if d.Life != nil && d.Life.Sizes != nil {
		switch sizes := d.Life.Sizes; {
		case reservingSavesLittle(d):
			return advice{}
		case sizes.Reserve == nil && count == "" && !reserved.Exists():
			if sizes.ReserveMax.BytesRatio > mostBytes {
				return advice{}
			}
			remark = " Here it ends with " + sizes.Range() + "."
			caveat = fmt.Sprintf("Reserving %d for all would take an estimated %.1f times the bytes.", sizes.Max, sizes.ReserveMax.BytesRatio)
		case sizes.Min == sizes.Max || sizes.Reserve == nil:
			if remark = " Here it ends with " + sizes.Range() + "."; count == "" && !reserved.Exists() {
				caveat = "Only those that grew here were measured. One that stays empty then allocates too, unless you reserve just before the first addition."
			}
		default:
			remark = fmt.Sprintf(" Here it ends with %s; for one fixed size take %d.", sizes.Range(), sizes.Reserve.Size)
			caveat = "Only those that grew here were measured. A fixed size costs bytes for each that stays small or empty."
		}
		if left := d.Life.Sizes.ReserveMax.AllocsRatio; left < 1 && opKind(d) != operation.MapInsert {
			remark += " One allocation stays for each, an estimated " + percent(&left) + " of today's."
		}
	} else if hasOps(d) && math.Abs(d.AllocsPerOp-1) < 0.01 && !reserved.Exists() && !growsElsewhere(d) {
		return advice{}
	}
	subject, where := within(d.At, name), ""
	if at := d.Origin.At; at.Exists() {
		if subject = within(at, nameOf(at)); at.Function() != d.At.Function() {
			where = " (" + citeOwn(at.Place()) + ")"
		}
	}
	how := fmt.Sprintf("Give %s room for %s where it, or its owner, is made%s.", name, size, where)
	switch t := d.Origin.Grown.Type(); {
	case syntax.Is[*ast.CompositeLit](d.Origin.Grown.Node()):
		how = "Make one slice with the final size, and append all the parts to that."
	case syntax.IsNamed(syntax.Pointee(t), "strings.Builder") && variableOf(d.Origin.Grown).Exists() &&
		slices.ContainsFunc(d.Mentions(d.Origin.Grown), func(use source.Syntax) bool { return methodCalled(use) == "Reset" }):
		how = fmt.Sprintf("A Builder's Reset drops its array, so call %s.Grow with the size of the next string after each Reset.", name)
	case reserved.Exists():
		how = fmt.Sprintf("The reservation of %s is too small%s. Raise it to %s.", reserved.Brief(), where, size)
	case d.GrowsBuffer:
		// Where it is made, it may have another name than the writer that grows it.
		if at := d.Origin.At; where != "" && variableOf(at).Exists() {
			name = nameOf(at)
		}
		how = fmt.Sprintf("Call %s.Grow with %s before the first write%s.", name, size, where)
	case count != "" && source.Is[*types.Map](t):
		how = fmt.Sprintf("Give the map its size when it is made: make(%s, %s).", localType(d, t), count)
	case count != "" && startsEmpty(d):
		how = fmt.Sprintf("Reserve room before the loop: make(%s, 0, %s).", localType(d, t), count)
	case count != "":
		how = fmt.Sprintf("Reserve room before the loop: %s = slices.Grow(%[1]s, %s).", name, count)
	}
	if count != "" && !strings.HasPrefix(count, "len(") && strings.Contains(how, count) {
		caveat = sentences(caveat, count+" must not be negative, nor come unchecked from the input.")
	}
	return reserve.on(subject, how+remark).warn(caveat).warn(capacityCaveat(d))
}

// startsEmpty reports whether a local slice has no elements when the loop that grows it begins.
func startsEmpty(d *diagnosis) bool {
	at := d.Origin.At
	if lit, ok := at.Node().(*ast.CompositeLit); ok && len(lit.Elts) > 0 || !variableOf(at).Exists() ||
		builtin(at) == "make" && argument(at, 1).Brief() != "0" || builtin(at) != "make" && syntax.Is[*ast.CallExpr](at.Node()) {
		return false
	}
	return !slices.ContainsFunc(d.Mentions(variableOf(at)), func(use source.Syntax) bool {
		return at.Node().End() <= use.Node().Pos() && use.Node().Pos() < d.At.Loops()[0].Node().Pos()
	})
}

// growsElsewhere reports whether another site grows the same thing.
func growsElsewhere(d *diagnosis) bool {
	return d.Origin.At.Exists() && slices.ContainsFunc(d.Siblings, func(other *diagnosis) bool {
		return other.Steady && other.Place != d.Place && other.Origin.At == d.Origin.At
	})
}

func whyNotReserved(d *diagnosis, o outcome) advice {
	name := nameOf(d.Origin.Grown)
	if syntax.IsNamed(syntax.Pointee(d.Origin.Grown.Type()), "strings.Builder") && (d.Life == nil || d.Life.Sizes == nil || getsRoomAtOnce(d)) {
		return cannot("this is the one allocation that the string in %s needs", name)
	}
	if d.Life != nil && d.Life.Sizes != nil && !getsRoomAtOnce(d) {
		return noneKnown("%s ends with %s, so a reservation would save few allocations or cost bytes, and it %s", name, d.Life.Sizes.Range(), o)
	}
	return noneKnown("%s gets all its room at once, so reserving saves nothing, and it %s", name, o)
}

// adviseBuiltString is for the one array of a builder whose string is a function's result.
func adviseBuiltString(d *diagnosis, made source.Syntax) advice {
	if !made.Exists() || !variableOf(made).Exists() {
		return advice{}
	}
	for _, use := range d.Mentions(variableOf(made)) {
		if method := methodCalled(use); method == "String" || method == "Bytes" {
			if call := use.Outer().Up().Up(); syntax.Is[*ast.CallExpr](call.Node()) {
				if a := adviseCopiedText(d, made); a.exists() && method == "String" {
					return a
				}
				return adviseTextResult(d, outcomeOfValue(d, call))
			}
		}
	}
	return advice{}
}

// tripCount returns the number of rounds of the one loop that lies between
// where a container is made and where it grows, or "".
func tripCount(d *diagnosis) string {
	if d.Op == nil {
		return ""
	}
	loops := d.Op.Loops()
	if !d.Origin.At.Exists() || d.Origin.At.Function() != d.Op.Function() || len(loops) != len(d.Origin.At.Loops())+1 {
		return ""
	}
	if call, ok := d.Op.Node().(*ast.CallExpr); ok && (len(call.Args) != 2 || call.Ellipsis.IsValid()) {
		return ""
	}
	// Under a condition, the rounds are only a bound.
	if slices.ContainsFunc(conditionsOf(d.At), func(c source.Syntax) bool { return loops[0].Holds(c.Node().Pos()) }) && d.Life != nil && d.Life.Sizes != nil && d.Life.Sizes.Reserve != nil {
		return ""
	}
	switch loop := loops[0].Node().(type) {
	case *ast.RangeStmt:
		over := d.Op.Info().TypeOf(loop.X)
		if _, computed := loop.X.(*ast.CallExpr); computed || source.Is[*types.Signature](over) || source.Is[*types.Chan](over) {
			return ""
		} else if source.Is[*types.Basic](over) && !source.IsString(over) {
			return d.Op.File.Brief(loop.X)
		}
		return "len(" + d.Op.File.Brief(loop.X) + ")"
	case *ast.ForStmt:
		_, counts := loop.Post.(*ast.IncDecStmt)
		if cond, ok := loop.Cond.(*ast.BinaryExpr); ok && counts && cond.Op == token.LSS {
			return d.Op.File.Brief(cond.Y)
		}
	}
	return ""
}
