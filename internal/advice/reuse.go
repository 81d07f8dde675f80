package advice

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/explain/operation"
)

// A scratch is a temporary object that could serve again.
type scratch struct {
	// at makes or declares it.
	at  source.Syntax
	typ types.Type
	// reset says how to ready it for another use.
	reset string
}

// scratchAt returns an object that is as good as new once it is zeroed.
func scratchAt(at source.Syntax, t types.Type) scratch {
	switch source.Under(t).(type) {
	case *types.Slice:
		return scratch{at, t, "grow it if it is too small, reslice it and clear it"}
	case *types.Map:
		return scratch{at, t, "clear it"}
	}
	return scratch{at, t, "zero it"}
}

// adviseReuse says where to keep an object, if both the code and its life show that it is temporary.
func adviseReuse(d *diagnosis, s scratch, o outcome) advice {
	if !o.temporary() || o.extent != isLent && outlastsOp(d) {
		return advice{}
	}
	caveat := ""
	if o.extent == isLent {
		switch {
		case d.Life == nil:
			return undecided("It %s. One object could serve again unless that call keeps it, which only its life tells. Measure a benchmark, or use `unheap run -lifetimes`.", o)
		case outlastsOp(d) || d.Life.Outlasts:
			return noneKnown("it %s, and is still alive afterwards, so it must not be reused", o)
		case !diesAlone(d):
			return noneKnown("it %s, and several are alive at once, so that call may keep it, and reuse is not safe", o)
		}
		caveat = fmt.Sprintf("No code behind %s may keep it. In this workload only one was alive at a time.", target(o.path.Blamed))
	}
	name, subject := localType(d, s.typ), within(s.at, nameOf(s.at))
	switch {
	case len(s.at.Loops()) > 0 && !outlastsRound(s.at) && (!hasOps(d) || d.TestCode || d.AllocsPerOp >= 2):
		return reuseInLoop.on(subject, name, s.reset).warn(caveat)
	case s.at.Function() == d.At.Function() && d.Confined() && d.ReceiverLasts() && !d.Recursive() && d.Life != nil && d.Life.Shares.Op == 0:
		return reuseField.on(subject, name, s.reset, localType(d, source.Elem(d.Receiver().Type()))).warn(caveat)
	}
	if s.at == d.At && opKind(d)&(operation.Variable|operation.Object) != 0 && d.Op.Syntax == d.At {
		name = "*" + name
	} else if !source.Is[*types.Map](s.typ) && !source.IsInterface(s.typ) {
		name = "*" + strings.TrimPrefix(name, "*")
	}
	return reusePool.on(subject, name, s.reset, functionOf(s.at)).warn(caveat)
}

// adviseOverwriting is for a statement that replaces the array of a field, in an owner that lasts.
func adviseOverwriting(d *diagnosis, field, replace source.Syntax) advice {
	v, root := explain.Variable(field), explain.Variable(explain.Root(field))
	if v == nil || root == nil || !v.IsField() || v.Exported() || !d.Steady || d.Life == nil || stdlib.Synchronizes(syntax.Pointee(root.Type())) ||
		root.Kind() != types.PackageVar && (root != d.Receiver() || !d.ReceiverLasts()) {
		return advice{}
	}
	for use := range explain.InPackage(field, (*ast.SelectorExpr)(nil)) {
		if explain.Variable(use) == v && use.Edge() != edge.AssignStmt_Lhs && slices.ContainsFunc(d.PathsFrom(use), func(p *explain.EscapePath) bool {
			return extentOf(p) > isBorrowed && !strings.HasSuffix(p.Steps.Last().Target, "."+v.Name())
		}) {
			return advice{}
		}
	}
	return overwriteArray.on(within(replace, field.Brief()), field.Brief(), replace.Brief())
}

// outlastsRound reports whether a value is made in a loop, for a variable that is declared before that.
func outlastsRound(made source.Syntax) bool {
	loops, v := made.Loops(), explain.Variable(variableOf(made))
	return len(loops) > 0 && v != nil && !loops[0].Holds(v.Pos())
}

// adviseResetting is adviseReuse for an object that a library makes, and that has a Reset method.
func adviseResetting(d *diagnosis, call source.Syntax, o outcome) advice {
	fn := explain.Callee(call)
	if fn == nil || !strings.HasPrefix(fn.Name(), "New") || fn.Signature().Results().Len() == 0 {
		return advice{}
	}
	t := fn.Signature().Results().At(0).Type()
	if reset := syntax.Method(t, nil, "Reset"); reset == nil || reset.Signature().Params().Len() == 0 && !isHash(t) && fn.Signature().Params().Len() > 0 {
		return advice{}
	}
	s := scratch{call, t, "call its Reset"}
	switch {
	case inPackage(fn, "crypto/hmac"):
		return adviseReuse(d, s, o).warn("Reset keeps the key, so each key needs a hash of its own.")
	case fn.FullName() == "time.NewTimer":
		s.reset = "call its Reset (and Stop after use)"
		return adviseReuse(d, s, o).warn(timerCaveat)
	}
	return adviseReuse(d, s, o)
}

const timerCaveat = "The main module must declare Go 1.23 or later, or a reused timer can fire early."

func isHash(t types.Type) bool {
	return syntax.Method(t, nil, "Sum") != nil && syntax.Method(t, nil, "BlockSize") != nil
}
