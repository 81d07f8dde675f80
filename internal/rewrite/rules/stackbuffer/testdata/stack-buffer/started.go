package cases

import (
	"slices"
	"sort"
)

type interval struct{ from, to int }

func Halves(n uint8) (count int) {
	todo := []interval{{0, int(n)}}
	for len(todo) > 0 {
		top := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if count++; top.to-top.from > 1 {
			middle := (top.from + top.to) / 2
			todo = append(todo, interval{top.from, middle}, interval{middle, top.to}) // fix `append(todo…` size `128`
		}
	}
	return count
}

func Middle(xs []int) (int, int) {
	a := append([]int(nil), xs...) // fix `append(…` size `160`
	b := slices.Clone(xs)          // fix `slices.Clone(xs)` size `160`
	sort.Ints(a)
	slices.Reverse(b)
	return a[len(a)/2], b[0]
}

func ClonedNil(xs []int) bool {
	a := slices.Clone(xs) // refuse `slices.Clone(xs)` reason `tells a nil slice`
	return a == nil
}
