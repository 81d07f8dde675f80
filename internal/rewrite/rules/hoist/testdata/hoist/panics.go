package cases

func room(a, b string) string {
	return string(make([]byte, len(a), len(b)))
}

func LengthOverCapacity(xs []int, a, b string) (n int) {
	for range xs {
		n += len(room(a, b)) // fix `room(a, b)`
	}
	return n
}
