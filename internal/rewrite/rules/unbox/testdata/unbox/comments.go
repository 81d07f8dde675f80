package cases

type wrapping struct{ sum int }

func (t *wrapping) tick(v any) {
	switch v := v.(type) {
	case int:
		t.sum += v // may wrap around
	}
}

func Wrapped(n int) int {
	var t wrapping
	t.tick(n) // fix `n`
	return t.sum
}
