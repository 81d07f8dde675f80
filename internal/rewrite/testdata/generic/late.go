package cases

import (
	"reflect"
	"sort"
)

func DeferredSort(xs, ys []int) {
	defer sort.Slice(xs, func(i, j int) bool { return xs[i] < xs[j] }) // refuse `xs` reason `runs later`
	xs = ys
}

func bump(p *[2]int) [2]int {
	p[0]++
	return *p
}

func ChangedOperand(a [2]int) bool {
	return reflect.DeepEqual(a, bump(&a)) // refuse `a` reason `could then run before`
}

func Floats(xs, ys []float64) {
	sort.Sort(sort.Float64Slice(xs))   // fix `sort.Float64Slice(xs)`
	sort.Stable(sort.Float64Slice(ys)) // refuse `sort.Float64Slice(ys)` reason `not a slice type of this package`
}

func ByCount(keys []string, count map[string]int) {
	sort.Slice(keys, func(i, j int) bool { // fix `keys`
		ci, cj := count[keys[i]], count[keys[j]]
		return ci > cj || ci == cj && keys[i] < keys[j]
	})
}

type task struct {
	rank, id int8
	parent   *task
}

func ByPointers(ts, us []*task) {
	sort.Slice(ts, func(i, j int) bool { // fix `ts`
		return ts[i].rank < ts[j].rank || ts[i].rank == ts[j].rank && ts[i].id < ts[j].id
	})
	sort.Slice(us, func(i, j int) bool { // refuse `us` reason `three-way`
		return us[i].rank > 0 && us[j].id > 0
	})
}

func NamedOrder(xs []int64) {
	descending := func(i, j int) bool { return xs[i] > xs[j] }
	sort.Slice(xs, descending) // fix `xs`
}
