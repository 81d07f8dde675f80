package cases

type tally struct {
	sum   int
	other []any
}

func (t *tally) count(value any) {
	switch v := value.(type) {
	case int:
		t.sum += v
		return
	}
	t.other = append(t.other, value)
}

func EarlyReturn(n int) (int, int) {
	var t tally
	t.count(n) // fix `n`
	t.count(any(n))
	return t.sum, len(t.other)
}
