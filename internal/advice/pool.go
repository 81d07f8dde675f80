package advice

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/explain/operation"
)

// poolOf returns the pool of a call of Get or Put.
func poolOf(call source.Syntax) source.Syntax { return cmp.Or(receiver(call), call) }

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
	if wanted, ok := assertedType(d, get); ok && every(puts, func(put source.Syntax) bool {
		t := argument(put, 0).Type()
		return !source.IsInterface(t) && !argument(put, 0).Info().Types[argument(put, 0).Node().(ast.Expr)].IsNil() && source.TypeName(t) != source.TypeName(wanted)
	}) {
		return putBack.on(pool, fmt.Sprintf("The code wants a %s from the pool, but puts in a %s (%s). Put back the very value that it took or made.",
			localType(d, wanted), localType(d, argument(puts[0], 0).Type()), citeOwn(puts[0].Place())))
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

// assertedType returns the concrete type that the result of Get is taken for.
func assertedType(d *diagnosis, get source.Syntax) (types.Type, bool) {
	for _, use := range d.Uses(get) {
		if assertion, ok := use.Parent().Node().(*ast.TypeAssertExpr); ok && assertion.Type != nil {
			t := use.Info().TypeOf(assertion.Type)
			return t, !types.IsInterface(t)
		}
	}
	return nil, false
}

// adviseBesidePool is for what the code makes in place of a pool's value, or to put in one.
func adviseBesidePool(d *diagnosis) advice {
	if d.Op.Kind&(operation.Object|operation.MakeSlice) == 0 || !d.At.Function().Exists() {
		return advice{}
	}
	if put := receivingCall(d.At); fullName(put) == "(*sync.Pool).Put" && (d.Steady || !hasOps(d)) {
		return putBack.on(poolOf(put).Brief(), "This puts a new value in the pool. Reset the one that Get returned, and put that back.")
	}
	var get, target source.Syntax
	if to, ok := syntax.AssignedTo(d.At.Cursor); ok {
		target = d.At.Outer().Up().Find(to)
		get = d.PoolGet(explain.Root(target))
	} else if d.At.Edge() == edge.ReturnStmt_Results {
		for c := range d.At.Function().Preorder((*ast.CallExpr)(nil)) {
			if c.Node().Pos() < d.At.Node().Pos() && fullName(d.At.With(c)) == "(*sync.Pool).Get" {
				get = d.At.With(c)
			}
		}
	}
	if !get.Exists() || len(conditionsOf(d.At)) == 0 {
		return advice{}
	}
	a := adviseMisses(d, get)
	switch {
	case hasOps(d) && !d.Steady:
		return cannot("the pool is refilled only now and then")
	case d.Op.Kind == operation.MakeSlice && target.Exists() && variableOf(target).Exists() && !storedBack(d, target):
		return keepGrown.on(poolOf(get).Brief(), fmt.Sprintf("The pool gets the old array back, and not this larger one. Store %s through the pooled pointer before the Put.", target.Brief()))
	case a.exists() || target.Exists() && !variableOf(target).Exists():
		return a
	}
	return allPutBack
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
	if name := variableOf(d.At); name.Exists() && opKind(d) == operation.Append && explain.Variable(grown) == nil {
		grown = name
	}
	if name := explain.Variable(grown); name != nil && !name.IsField() && name.Kind() != types.ParamVar && source.Is[*types.Slice](name.Type()) && !storedBack(d, grown) {
		return keepGrown.on(pool, fmt.Sprintf("The pool gets the old array back, and not the one that %s grew into. Store %[1]s through the pooled pointer before the Put.", grown.Brief()))
	}
	if drop := dropped(grown); drop.Exists() {
		return keepGrown.on(pool, fmt.Sprintf("%s (%s) drops the array before it can serve again. Keep it, and cut it to [:0] or Reset it.", drop.Brief(), citeOwn(drop.Place())))
	}
	return noneKnown("%s comes from a pool and still grows, so check that the grown array is what goes back", nameOf(grown))
}

// storedBack reports whether a local slice is stored through a pointer, or put in a pool itself.
func storedBack(d *diagnosis, slice source.Syntax) bool {
	return slices.ContainsFunc(d.Mentions(slice), func(use source.Syntax) bool {
		stmt, assigns := use.Statement().Node().(*ast.AssignStmt)
		return assigns && !syntax.Is[*ast.Ident](stmt.Lhs[0]) || use.Edge() == edge.UnaryExpr_X || use.Edge() == edge.ReturnStmt_Results ||
			fullName(receivingCall(use.With(syntax.AroundSliced(use.Cursor)))) == "(*sync.Pool).Put"
	})
}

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

// adviseReplacedGet is for a variable that gets a pool's value, and is then always given a new one.
func adviseReplacedGet(d *diagnosis) advice {
	name := d.Origin.Grown
	if !name.Exists() {
		name = d.At
	}
	if !name.Exists() || !variableOf(name).Exists() {
		return advice{}
	}
	name = variableOf(name)
	first := initialValue(name)
	if !first.Exists() || !syntax.Is[*ast.TypeAssertExpr](first.Node()) {
		return advice{}
	}
	get := first.Find(first.Node().(*ast.TypeAssertExpr).X)
	if fullName(get) != "(*sync.Pool).Get" {
		return advice{}
	}
	for c := range get.Function().Preorder((*ast.AssignStmt)(nil)) {
		stmt, n := get.With(c), c.Node().(*ast.AssignStmt)
		if n.Pos() > get.Node().End() && n.Pos() <= d.At.Node().Pos() && explain.Variable(stmt.Find(n.Lhs[0])) == explain.Variable(name) && !inBranchAfter(stmt, get) &&
			!mentions(stmt.Find(n.Rhs[0]), regexp.MustCompile(`^`+regexp.QuoteMeta(name.Brief())+`$`)) {
			return putBack.on(poolOf(get).Brief(), fmt.Sprintf("%s (%s) drops what Get returned. Reset and use that, and put it back.", stmt.Brief(), citeOwn(stmt.Place())))
		}
	}
	return advice{}
}
