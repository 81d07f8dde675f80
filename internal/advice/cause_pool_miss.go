package advice

import (
	"cmp"
	"fmt"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/result"
)

var poolMiss = &Cause{
	Name:  result.PoolMiss,
	Title: "a sync.Pool was empty",
	Text: "A pool is empty at first, and collections empty it again, so a few misses are normal and are not steady. " +
		"A miss on every op means that values do not come back: a Put is missing, a size limit drops them, or the pool itself is new. " +
		"Under -race, a pool drops one Put in four on purpose.",
	Example:  putBack,
	applies:  func(d *diagnosis) bool { return d.Cause == result.Library && d.InPool },
	external: true,
	reason:   poolReason,
	advise:   advisePool,
}

func poolReason(d *diagnosis) string {
	if d.PoolUpkeep {
		return "A sync.Pool rebuilds its own tables when it is first used after a garbage collection."
	}
	if d.Race() {
		return "The sync.Pool was empty, so its New function ran. Under -race, a pool drops one Put in four on purpose."
	}
	if d.Because == d.Place {
		return "A sync.Pool that " + calleeName(d) + " uses was empty, so its New function ran."
	}
	d.Label = "found the pool empty"
	return "The sync.Pool was empty, so its New function ran. That happens at first use, after collections, and whenever a value is not put back."
}

func advisePool(d *diagnosis) advice {
	const oftener = 0.5 // than collections alone would empty a pool
	call := d.PoolCall
	switch fn := explain.Callee(call); {
	case hasOps(d) && !d.Steady:
		return cannot("the pool is refilled only now and then")
	case strings.HasPrefix(fullName(call), "(*sync.Pool).") && isNewPool(d, call):
		return sharePool.on(poolOf(call).Brief(), poolOf(call).Brief())
	case d.PoolUpkeep:
		return cannot("it shrinks as the program allocates less and collects less often")
	case fullName(call) == "(*sync.Pool).Get":
		return cmp.Or(adviseMisses(d, call), allPutBack)
	case d.Race():
		return droppedByRace
	case fn != nil && hasOps(d) && d.AllocsPerOp >= oftener && lender.MatchString(fn.Name()):
		return putBack.on(called(call), fmt.Sprintf("%s takes its value from a pool, which is empty on op after op. Hand each back, with the function that its package has for that.", called(call)))
	}
	return cannot("the pool is a library's own, and is refilled after each collection")
}

var (
	lender        = regexp.MustCompile(`^(Get|Acquire|Borrow)`)
	allPutBack    = noneKnown("each value is put back, so either collections empty the pool, or more values are in use at once than it held")
	droppedByRace = cannot("under -race, sync.Pool drops one Put in four on purpose. Measure without -race")
)

// isNewPool reports whether a pool lies in a variable of one call, or makes its tables on every op.
func isNewPool(d *diagnosis, call source.Syntax) bool {
	pool := poolOf(call)
	if v := explain.Variable(explain.Root(pool)); v != nil && v.Kind() != types.PackageVar && call.Function().Exists() && call.Function().Holds(v.Pos()) &&
		source.Is[*types.Struct](v.Type()) && source.Is[*types.Struct](pool.Type()) && len(call.Loops()) == 0 {
		return true
	}
	return hasOps(d) && slices.ContainsFunc(d.Siblings, func(other *diagnosis) bool {
		return other.PoolUpkeep && other.Steady && other.AllocsPerOp >= 1 && other.PoolCall == call && explain.Variable(pool) != nil && explain.Variable(pool).Kind() != types.PackageVar
	})
}
