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

func (t *tally) scaled(by int, value any) {
	t.sum *= by
	switch v := value.(type) {
	case int:
		t.sum += v
	case string:
		t.sum += len(v)
	}
	t.sum++
}

func AroundTheSwitch(n int, s string) int {
	var t tally
	t.scaled(2, n)   // fix `n`
	t.scaled(3, s)   // fix `s`
	t.scaled(4, n+1) // fix `n+1`
	t.count(n + 2)   // fix `n + 2`
	t.scaled(5, any(n))
	return t.sum
}
