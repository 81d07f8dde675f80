package advice

import (
	"cmp"
	"go/types"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/result"
)

// adviseCheaperCall names a better way to make the call that a value escapes
// into, or the inlined call that makes it.
func adviseCheaperCall(d *diagnosis, p *explain.EscapePath) (r remedy) {
	if isFormatted(p.Blamed) {
		return suggest(result.FmtToAppend, "Pass %s a copy, or do without it: strconv formats and parses plain values.", target(p.Blamed))
	}
	if fn := p.Blamed.Callee; fn != nil && !p.Blamed.Receiver {
		r = adviseTwin(fn.Origin().FullName())
	}
	if d.At != d.Op.Syntax {
		r = cmp.Or(r, adviseCalleeTwin(d))
	}
	return r
}

// adviseCalleeTwin names the cheaper twin of the function that the site calls.
func adviseCalleeTwin(d *diagnosis) (r remedy) {
	if fn := explain.Callee(d.At); fn != nil {
		r = adviseTwin(fn.Origin().FullName())
	}
	if len(d.Via) > 0 {
		r = cmp.Or(r, adviseTwin(d.Via[0].Function))
	}
	return r
}

func adviseTwin(function string) remedy {
	kind, text := explain.Twin(function)
	return remedy{kind: kind, text: text}
}

// adviseSibling looks beside a function that has no known twin for one whose
// name says that it allocates less.
func adviseSibling(d *diagnosis) remedy {
	fn := explain.Callee(d.At)
	if fn == nil || fn.Pkg() == nil {
		return remedy{}
	}
	method := func(t types.Type, name string) *types.Func {
		found, _, _ := types.LookupFieldOrMethod(t, true, fn.Pkg(), name)
		m, _ := found.(*types.Func)
		return m
	}
	name, stem := fn.Name(), fn.Name()
	for _, verb := range []string{"Marshal", "Format", "To"} {
		stem = strings.TrimPrefix(stem, verb)
	}
	for _, candidate := range []string{"Append" + stem, "Append" + strings.TrimSuffix(strings.TrimSuffix(name, "String"), "To"), name + "Append", name + "To", name + "Into"} {
		sibling, _ := fn.Pkg().Scope().Lookup(candidate).(*types.Func)
		if recv := fn.Signature().Recv(); recv != nil {
			sibling = method(recv.Type(), candidate)
		}
		if sibling != nil && sibling != fn && takesSlice(sibling) {
			return suggest(result.CheaperCall, "%s, beside it, takes a buffer from the caller. Use that with one that you reuse.", candidate)
		}
	}
	if results := fn.Signature().Results(); strings.HasPrefix(name, "New") && results.Len() > 0 && method(results.At(0).Type(), "Reset") != nil {
		return suggest(result.ReuseBuffer, "Keep one %s, and call its Reset method for each new use.", source.TypeName(results.At(0).Type()))
	}
	return remedy{}
}

func takesSlice(fn *types.Func) bool {
	return slices.ContainsFunc(slices.Collect(fn.Signature().Params().Variables()), func(v *types.Var) bool { return source.Is[*types.Slice](v.Type()) })
}
