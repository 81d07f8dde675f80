// Package sharing shows what it costs to copy a value, to share it up the call
// stack and to share it down. README.md walks through it.
package sharing

// Copy returns a copy of its local, which dies with the frame.
//
//go:noinline
func Copy(n int) int {
	square := n * n
	return square
}

// PointerUp returns the address of its local, which must outlive the frame.
//
//go:noinline
func PointerUp(n int) *int {
	square := n * n
	return &square
}

// PointerDown lends its local to a call that ends before the frame does.
//
//go:noinline
func PointerDown(n int) int {
	value := n
	squareInPlace(&value)
	return value
}

//go:noinline
func squareInPlace(n *int) {
	*n *= *n
}

// Inlined gets a pointer from a function just like PointerUp, but one that the
// compiler may inline. The local then lies in this frame, which it never leaves.
//
//go:noinline
func Inlined(n int) int {
	return *inlinablePointerUp(n)
}

func inlinablePointerUp(n int) *int {
	square := n * n
	return &square
}
