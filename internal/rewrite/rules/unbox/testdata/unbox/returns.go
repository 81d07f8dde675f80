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

func AroundTheSwitch(n int) int {
	var t tally
	t.scaled(2, n) // refuse `n`
	t.count(n + 2) // fix `n + 2`
	t.scaled(5, any(n))
	return t.sum
}

func trace(look func(int), value any) {
	switch v := value.(type) {
	case int:
		look(v)
	}
}

func traced(look func(int), n int) {
	trace(look, n) // refuse `n` reason `depends on the rest`
}
