package situations

import "runtime"

var sink any

type Box[T any] struct{ value T }

//go:noinline
func Wrap[T any](value T) *Box[T] { return &Box[T]{value} }

// walk allocates under a different stack for each path.
//
//go:noinline
func walk(path, depth int) {
	switch {
	case depth == 0:
		sink = new([32]byte)
	case path&1 == 0:
		walk(path>>1, depth-1)
	default:
		walk(path>>1, depth-1)
	}
}

// Line returns 28.
func Line() int {
	_, _, line, _ := runtime.Caller(0)
	return line
}
