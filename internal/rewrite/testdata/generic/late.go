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
