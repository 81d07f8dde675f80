package cases

func NewestFirst(xs []int) []int {
	var out []int
	for _, x := range xs {
		// The newest goes first.
		out = append([]int{x}, out...) // fix `append(…`
	}
	return out
}
