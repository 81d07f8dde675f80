package advice

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/result"
)

var poolMiss = &Cause{
	Name:  result.PoolMiss,
	Title: "a sync.Pool was empty",
	Text: "A pool is empty at first, and collections empty it again, so a few misses are normal and are not steady. " +
		"A miss on every op means that values are not put back.",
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
		return cmp.Or(adviseMisses(d, call), cannot("each value is put back, so either collections empty the pool, or more values are in use at once than it held"))
	case d.Race():
		return droppedByRace
	case fn != nil && hasOps(d) && d.AllocsPerOp >= oftener && lender.MatchString(fn.Name()):
		return putBack.on(called(call), fmt.Sprintf("%s takes its value from a pool, which is empty on op after op. Hand each back, with the function that its package has for that.", called(call)))
	}
	return cannot("the pool is a library's own, and is refilled after each collection")
}

var (
	lender        = regexp.MustCompile(`^(Get|Acquire|Borrow)`)
	droppedByRace = cannot("under -race, sync.Pool drops one Put in four on purpose. Measure without -race")
)

// poolOf returns the pool of a call of Get or Put.
func poolOf(call source.Syntax) source.Syntax { return cmp.Or(receiver(call), call) }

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

// putsOf returns the package's calls of Put on the pool that get takes from.
func putsOf(get source.Syntax) (puts []source.Syntax) {
	pool := poolOf(get)
	for call := range explain.InPackage(get, (*ast.CallExpr)(nil)) {
		if fullName(call) != "(*sync.Pool).Put" {
			continue
		}
		if other := poolOf(call); explain.Variable(other) == explain.Variable(pool) || mayBeAnyPool(pool) || mayBeAnyPool(other) {
			puts = append(puts, call)
		}
	}
	return puts
}

func mayBeAnyPool(pool source.Syntax) bool {
	v := explain.Variable(pool)
	return v == nil || v.Kind() != types.PackageVar && source.Is[*types.Pointer](v.Type())
}

var sizeName = regexp.MustCompile(`^(cap|len|Cap|Len|Size)$`)

// sizeLimit returns a condition on a size that one of the calls runs under, or nothing.
func sizeLimit(puts []source.Syntax) source.Syntax {
	for _, put := range puts {
		for _, condition := range conditionsOf(put) {
			if value := argument(put, 0); mentions(condition, sizeName) && mentions(condition, regexp.MustCompile(`^`+regexp.QuoteMeta(explain.Root(value).Brief())+`$`)) {
				return condition
			}
		}
	}
	return source.Syntax{}
}

// adviseMisses looks for the way in which values fail to come back to a pool.
func adviseMisses(d *diagnosis, get source.Syntax) advice {
	const mostByRace = 0.3
	pool, puts := poolOf(get).Brief(), putsOf(get)
	if len(puts) == 0 {
		return putBack.on(pool, fmt.Sprintf("Nothing in this package calls %s.Put. Put each value back in the pool that it came from, when its last user is done.", pool))
	}
	here := slices.DeleteFunc(slices.Clone(puts), func(put source.Syntax) bool { return put.Declaration() != get.Declaration() })
	deferred := slices.IndexFunc(here, func(put source.Syntax) bool {
		return put.Edge() == edge.DeferStmt_Call || put.Function() != get.Function()
	})
	limit := sizeLimit(puts)
	switch {
	case deferred >= 0 && len(here[deferred].Statement().Loops()) > 0:
		return deferPerRound.on(within(get, "the defer"))
	case d.Race() && (d.AllocsPerOp <= mostByRace || !limit.Exists()):
		return droppedByRace
	case limit.Exists():
		return raiseLimit.on(pool, limit.Brief()+", "+citeOwn(limit.Place()))
	case !hasOps(d):
		return advice{}
	case len(here) == 0:
		return putBack.on(pool, fmt.Sprintf("The pool is empty on op after op. Have each user of %s hand the value to %s (%s) when done, on every path.",
			functionOf(get), functionOf(puts[0]), citeOwn(puts[0].Place())))
	}
	for _, condition := range conditionsOf(here[len(here)-1]) {
		if condition.Node().Pos() > get.Node().Pos() {
			return putBack.on(pool, fmt.Sprintf("The Put depends on %s (%s). Defer it, straight after the Get.", condition.Brief(), citeOwn(condition.Place())))
		}
	}
	if value := argument(here[0], 0); value.Info().Types[value.Node().(ast.Expr)].IsNil() {
		return putBack.on(pool, "A pool ignores a Put of nil. Put back the value that Get returned.")
	}
	return advice{}
}

// advisePooledGrowth is for a buffer that comes from a pool, and grows all the same. Its
// final sizes say nothing of what to reserve, since it starts with whatever it had.
func advisePooledGrowth(d *diagnosis, get source.Syntax) advice {
	grown, pool := d.Origin.Grown, poolOf(get).Brief()
	missed := slices.ContainsFunc(d.Siblings, func(other *diagnosis) bool {
		return other.PoolCall == get && !other.PoolUpkeep && other.Steady == d.Steady
	})
	if a := adviseMisses(d, get); missed && a.exists() {
		return a
	}
	if syntax.IsNamed(syntax.Pointee(grown.Type()), "strings.Builder") {
		return keepGrown.on(pool, "A strings.Builder drops its array at each Reset, so pooling it saves nothing. Pool a bytes.Buffer, and copy the string out once.")
	}
	if name := explain.Variable(grown); name != nil && !name.IsField() && name.Kind() != types.ParamVar && source.Is[*types.Slice](name.Type()) && !storedBack(d, grown) {
		return keepGrown.on(pool, fmt.Sprintf("The pool gets the old array back, and not the one that %s grew into. Store %[1]s through the pooled pointer before the Put.", grown.Brief()))
	}
	if drop := dropped(grown); drop.Exists() {
		return keepGrown.on(pool, fmt.Sprintf("%s (%s) drops the array before it can serve again. Keep it, and cut it to [:0] or Reset it.", drop.Brief(), citeOwn(drop.Place())))
	}
	return cannot("%s comes from a pool, and grows only when it is new or has not yet been this large", nameOf(grown))
}

// storedBack reports whether a local slice is stored through a pointer, or put in a pool itself.
func storedBack(d *diagnosis, slice source.Syntax) bool {
	return slices.ContainsFunc(d.Mentions(slice), func(use source.Syntax) bool {
		stmt, assigns := use.Statement().Node().(*ast.AssignStmt)
		return assigns && !syntax.Is[*ast.Ident](stmt.Lhs[0]) || use.Edge() == edge.UnaryExpr_X || use.Edge() == edge.ReturnStmt_Results ||
			fullName(receivingCall(syntaxAround(use))) == "(*sync.Pool).Put"
	})
}

func syntaxAround(use source.Syntax) source.Syntax { return use.With(syntax.AroundSliced(use.Cursor)) }

// dropped returns an assignment that replaces a pooled array, or its owner, with nothing.
func dropped(grown source.Syntax) source.Syntax {
	owner := explain.Root(grown).Type()
	for stmt := range explain.InPackage(grown, (*ast.AssignStmt)(nil)) {
		n := stmt.Node().(*ast.AssignStmt)
		lit, _ := n.Rhs[0].(*ast.CompositeLit)
		if lit != nil && len(lit.Elts) == 0 || stmt.Info().Types[n.Rhs[0]].IsNil() {
			star, _ := n.Lhs[0].(*ast.StarExpr)
			if v := explain.Variable(stmt.Find(n.Lhs[0])); v != nil && v.IsField() && v == explain.Variable(grown) || star != nil && types.Identical(stmt.Info().TypeOf(star.X), owner) {
				return stmt
			}
		}
	}
	return source.Syntax{}
}
