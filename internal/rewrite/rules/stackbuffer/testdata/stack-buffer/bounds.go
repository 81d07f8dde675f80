package cases

import "slices"

type node interface{ eval() int }

func sum(args []node) (total int) {
	values := make([]int, len(args)) // refuse `make([]int, len(args))` size `512` inlined `never` reason `may recurse`
	for i, arg := range args {
		values[i] = arg.eval()
	}
	return total + len(values)
}

// A function or a literal that is inlined adds to the frame of its caller.
func inlined(s string) func() int {
	cells := make([]int, len(s)) // refuse `make([]int, len(s))` size `512` reason `be inlined`
	n := len(cells)
	return func() int {
		cells := make([]int, n) // refuse `make([]int, n)` size `512` inlined `never` reason `be inlined`
		return len(cells)
	}
}

type list struct{ cells []int }

// The measured caller inlines these, and drops the result. Another may keep it.

func newCells(n int) []int {
	cells := make([]int, n) // refuse `make([]int, n)` cause `variable-size` reason `in another caller`
	return cells
}

func newList(n int) list {
	cells := make([]int, n) // refuse `make([]int, n)` cause `variable-size` reason `in another caller`
	return list{cells}
}

type failure struct {
	context [40]float64
	err     error
}

func sizes[T any](xs []T, n int) int {
	failures := make([]failure, n) // refuse `make([]failure, n)` reason `336 bytes`
	copied := slices.Clone(xs)     // refuse `slices.Clone(xs)` reason `type parameter`
	cells := make([][2]T, n)       // refuse `make([][2]T, n)` reason `type parameter`
	return len(failures) + len(copied) + len(cells)
}

const header, usual = 4, 16

// Constants keep their names, and may be changed.
func named(s string) int {
	framed := make([]byte, header, header+len(s)) // refuse `make([]byte, header…` reason `would not compile`
	key := make([]byte, 0, usual)
	key = append(key, s...) // refuse `append(key, s...)` size `100`
	roomy := make([]byte, 0, 512)
	roomy = append(roomy, s...) // refuse `append(roomy, s...)` size `200` reason `as much room`
	return len(framed) + len(key) + len(roomy)
}
