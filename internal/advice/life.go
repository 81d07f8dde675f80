package advice

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/explain/flow"
	"github.com/unheap/unheap/internal/result"
)

// The least that is worth acting on. The shares are those from which a report mentions them.
const (
	manyPerOp       = 4
	duplicateShare  = 0.3
	unusedShare     = 0.6
	pinnedShare     = 0.6
	leastPinnedSize = 1 << 10
)

func hasOps(d *diagnosis) bool { return d.Workload != nil && d.Workload.Kind.HasOps() }

func inUse(d *diagnosis) bool {
	return d.Workload != nil && d.Workload.Sampling != nil && d.Workload.Sampling.InUse
}

// outlastsOp reports whether any of the objects were seen to be a result, or to be kept.
func outlastsOp(d *diagnosis) bool {
	return d.Life != nil && d.Life.Shares.Result+d.Life.Shares.Kept+d.Life.Shares.Growing > 0
}

// diesAlone reports whether each object was seen to be dead before the next was made.
// Nothing less shows that a call which was lent one did not keep it.
func diesAlone(d *diagnosis) bool {
	return d.Life != nil && d.Life.Kind == result.LifeScratch && d.Life.MaxAlive <= 1 && !d.Life.Outlasts && d.Life.Shares.Op == 0 && !outlastsOp(d)
}

// comesInNumbers reports whether many objects are made together.
func comesInNumbers(d *diagnosis) bool {
	if hasOps(d) {
		return d.Steady && d.AllocsPerOp >= manyPerOp
	}
	// Without ops, what is kept may have come one at a time, and may go so.
	return (len(d.At.Loops()) > 0 || d.Recursive()) && d.Life != nil && !outlastsOp(d)
}

func hasDuplicates(d *diagnosis) bool {
	return d.Life != nil && atLeast(d.Life.DuplicateShare, duplicateShare) && comesInNumbers(d)
}

func atLeast(share *float64, least float64) bool { return share != nil && *share >= least }

func percent(share *float64) string { return fmt.Sprintf("%.0f%%", 100**share) }

// adviseRetention is for memory that stays alive, which matters more than how it was made.
func adviseRetention(d *diagnosis) advice {
	switch life := d.Life; {
	case inUse(d):
		return adviseInUse(d)
	case life == nil:
	case atLeast(life.PinnedShare, pinnedShare) && d.MaxSize >= leastPinnedSize && life.HeldBy != "" && !d.Origin.Grown.Exists() && !d.InPool && !heldByPool(life):
		return clonePart.on(life.HeldBy, fmt.Sprintf("A small part, held by %s, pins the rest: %s of the bytes.", life.HeldBy, percent(life.PinnedShare)), clonePackage(d))
	case life.Grows() && life.HeldBy != "":
		return boundHolder.on(life.HeldBy, "These pile up in "+life.HeldBy+", so making them cheaper is no cure.")
	case life.Grows():
		return boundHolder.on("", "These pile up, so making them cheaper is no cure.")
	}
	return advice{}
}

func heldByPool(life *result.Life) bool {
	return len(life.Holders) > 0 && slices.ContainsFunc(life.Holders[0].Path, func(l result.Link) bool { return l.Kind == result.LinkPool })
}

func clonePackage(d *diagnosis) string {
	switch d.Type {
	case "string":
		return "strings"
	case "[]byte":
		return "bytes"
	}
	return "slices"
}

// adviseInUse is for live memory in a profile, which shows no holder.
func adviseInUse(d *diagnosis) advice {
	const unseen = "A profile does not show what holds these; `unheap run -lifetimes` does."
	grown := d.Origin.Grown
	switch {
	case d.Cause == result.Runtime || !d.At.Exists():
		return undecided(unseen)
	case d.InPool:
		return undecided("These came from a pool, and are in it or still in use. " + unseen)
	case grown.Exists() && d.PoolGet(grown).Exists() && !sizeLimit(putsOf(d.PoolGet(grown))).Exists():
		return limitPool.on(poolOf(d.PoolGet(grown)).Brief())
	case grown.Exists() && source.Is[*types.Map](grown.Type()) && isEmptied(grown):
		return rebuildMap.on(grown.Brief(), grown.Brief())
	}
	if part := keptPart(d); part.Exists() {
		return clonePart.on("", fmt.Sprintf("The code keeps only %s (%s), which pins all of it.", part.Brief(), citeOwn(part.Place())), clonePackage(d))
	}
	return boundHolder.on("", unseen)
}

// isEmptied reports whether the package deletes from a map.
func isEmptied(m source.Syntax) bool {
	for s := range explain.InPackage(m, (*ast.CallExpr)(nil)) {
		call := s.Node().(*ast.CallExpr)
		if name := source.Builtin(s.Info(), call); (name == "delete" || name == "clear") && explain.Variable(m) != nil && explain.Variable(argument(s, 0)) == explain.Variable(m) {
			return true
		}
	}
	return false
}

// keptPart returns the slice of the site's memory that the code keeps, if there is one.
func keptPart(d *diagnosis) source.Syntax {
	if d.Origin.Grown.Exists() || d.Type != "string" && d.ElemSize == 0 {
		return source.Syntax{}
	}
	if o := outcomeOfSite(d); o.extent == isKept && o.path != nil {
		for _, step := range slices.Concat(o.returns, []flow.Step(o.path.Steps)) {
			if part, ok := step.Operand.Node().(*ast.SliceExpr); ok && part.High != nil && !step.Indirect {
				return step.Operand
			}
		}
	}
	return source.Syntax{}
}
