package change

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// Constants are values that some code compares its input with, or sizes its buffers by.
type Constants struct {
	Strings []string
	Ints    []int64
	Floats  []float64
}

// Constants returns those in both versions of the units that a unit may run. The
// near ones are from the changed units, and from the variables that these use.
func (c *Change) Constants(from *Unit) (near, all Constants) {
	seen := map[*Unit]bool{from: true}
	for queue := []*Unit{from}; len(queue) > 0; queue = queue[1:] {
		u := queue[0]
		all.add(c.New, u, false)
		if len(u.Changed) > 0 {
			near.add(c.New, u, true)
			near.add(c.Old, c.Old.byKey[u.key], true)
		}
		for _, callee := range u.Callees {
			if !seen[callee] {
				seen[callee], queue = true, append(queue, callee)
			}
		}
	}
	near.compact()
	all.compact()
	return near, all
}

func (k *Constants) add(v *Version, u *Unit, variables bool) {
	if u == nil {
		return
	}
	info := u.File.Pkg.Info
	for n := range ast.Preorder(u.Node) {
		e, ok := n.(ast.Expr)
		if !ok {
			continue
		}
		if t := info.TypeOf(e); t != nil {
			if array, ok := t.Underlying().(*types.Array); ok {
				k.Ints = append(k.Ints, array.Len())
			}
		}
		if id, ok := e.(*ast.Ident); ok && variables && info.Uses[id] != nil {
			if used := v.Unit(info.Uses[id]); used != nil && used.Func == nil {
				k.add(v, used, false)
			}
		}
		if value := info.Types[e].Value; value != nil {
			lit, _ := e.(*ast.BasicLit)
			k.addValue(value, lit != nil && lit.Kind == token.CHAR || info.TypeOf(e).String() == "rune" || info.TypeOf(e).String() == "byte")
		}
	}
}

func (k *Constants) addValue(value constant.Value, isChar bool) {
	const longest = 200
	switch value.Kind() {
	case constant.String:
		if s := constant.StringVal(value); s != "" && len(s) <= longest {
			k.Strings = append(k.Strings, s)
		}
	case constant.Int:
		n, _ := constant.Int64Val(value)
		if k.Ints = append(k.Ints, n); isChar {
			k.Strings = append(k.Strings, string(rune(n)))
		}
		if isChar && n <= 0xff {
			k.Strings = append(k.Strings, string([]byte{byte(n)}))
		}
	case constant.Float:
		f, _ := constant.Float64Val(value)
		k.Floats = append(k.Floats, f)
	}
}

func (k *Constants) compact() {
	slices.Sort(k.Strings)
	slices.Sort(k.Ints)
	slices.Sort(k.Floats)
	k.Strings, k.Ints, k.Floats = slices.Compact(k.Strings), slices.Compact(k.Ints), slices.Compact(k.Floats)
}
