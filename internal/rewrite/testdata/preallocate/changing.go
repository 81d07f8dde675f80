package cases

// What is counted may shrink between the count and the loop, so the count is
// then only a bound.

func Cleared(words []string, m map[string]int) []int {
	var out []int
	for range words {
		out = append(out, 1) // fix `append(…`
	}
	clear(m)
	for range m {
		out = append(out, 2)
	}
	return out
}

func ClearedFirst(m map[string]int) []int {
	out := []int{}
	clear(m)
	for range m {
		out = append(out, 2) // fix `append(…`
	}
	return out
}

func Consumed(words []string) []int {
	left := map[string]bool{}
	for _, w := range words {
		left[w] = true
	}
	var out []int
	for range left {
		out = append(out, 1) // fix `append(…`
		for _, w := range words {
			delete(left, w)
		}
	}
	return out
}

func Emptied(rows [][]int) []int {
	out := []int{}
	clear(rows)
	for _, row := range rows {
		out = append(out, row...) // fix `append(…`
	}
	return out
}

func EmptiedOnTheWay(a, b []int) []int {
	rows := [][]int{a, b}
	var out []int
	for _, row := range rows {
		out = append(out, row...) // fix `append(…`
		rows[1] = nil
	}
	return out
}

func TakenOnce(keys []bool, a, b []int) []int {
	groups := map[bool][]int{false: a, true: b}
	var out []int
	for _, key := range keys {
		out = append(out, groups[key]...) // fix `append(…`
		delete(groups, key)
	}
	return out
}

func Replaced(keys []bool, groups map[bool][]int) []int {
	var out []int
	for _, key := range keys {
		out = append(out, groups[key]...) // fix `append(…`
		groups = nil
	}
	return out
}
