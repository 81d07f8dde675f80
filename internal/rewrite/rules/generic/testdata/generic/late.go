package cases

import "sort"

func DeferredSort(xs, ys []int) {
	defer sort.Slice(xs, func(i, j int) bool { return xs[i] < xs[j] }) // refuse `xs` reason `runs later`
	xs = ys
}

func Floats(xs, ys []float64) {
	sort.Sort(sort.Float64Slice(xs))   // fix `sort.Float64Slice(xs)`
	sort.Stable(sort.Float64Slice(ys)) // refuse `sort.Float64Slice(ys)` reason `not a slice type of this package`
}

type record struct {
	id   int
	text [1024]byte
}

type byID []person

func (s byID) Len() int           { return len(s) }
func (s byID) Swap(i, j int)      { s[i], s[j] = s[j], s[i] }
func (s byID) Less(i, j int) bool { return s[i].name < s[j].name }

const ascending = true

func left(rs []record, ps []person, xs []int) {
	sort.Slice(rs, func(i, j int) bool { return rs[i].id < rs[j].id })           // refuse `rs` reason `copy a whole record`
	sort.SliceIsSorted(ps, func(i, j int) bool { return ps[i].age < ps[j].age }) // refuse `ps` reason `copy a whole person`
	sort.Slice(ps, func(i, j int) bool { return ps[i].before(ps[j]) })           // refuse `ps` reason `three-way`
	sort.Slice(xs, func(i, j int) bool { return ascending })                     // refuse `xs` reason `three-way`
	sort.Sort(byID(ps))                                                          // refuse `byID(ps)` reason `could go stale`
	sort.Stable(byID(ps))
}

func anyOf(m map[int]bool) int {
	for k := range m {
		return k
	}
	return 0
}

func random(xs []int, m map[int]bool) {
	sort.Slice(xs, func(i, j int) bool { return xs[i]*anyOf(m) < xs[j] }) // refuse `xs` reason `may change`
}

func sortedInRecursion(next func()) {
	var xs [1024]int
	sort.Sort(sort.IntSlice(xs[:])) // drop `sort.IntSlice(xs[:])` reason `frame of sortedInRecursion`
	next()
}

func NamedOrder(xs []int64) {
	descending := func(i, j int) bool { return xs[i] > xs[j] } // the largest first
	sort.Slice(xs, descending)                                 // fix `xs`
}

const keySize = 4

func sortKeys(keys [][keySize]byte) {
	sort.Slice(keys, func(i, j int) bool { return keys[i][0] < keys[j][0] }) // refuse `keys` reason `length of an array`
}

func Pairs(pairs [][2]int) {
	sort.Slice(pairs, func(i, j int) bool { return pairs[i][0] < pairs[j][0] }) // fix `pairs`
}
