package cases

// What is counted may shrink between the count and the loop, so it is
// counted after that, or not at all.

func cleared(words []string, m map[string]int) []int {
	var out []int
	for range words {
		out = append(out, 1) // refuse `append(…` reason `only part of its size`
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

func consumed(words []string) []int {
	left := map[string]bool{}
	for _, w := range words {
		left[w] = true
	}
	var out []int
	for range left {
		out = append(out, 1) // refuse `append(…` reason `cannot be known`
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

func emptiedOnTheWay(a, b []int) []int {
	rows := [][]int{a, b}
	var out []int
	for _, row := range rows {
		out = append(out, row...) // refuse `append(…` reason `cannot be known`
		rows[1] = nil
	}
	return out
}

func takenOnce(keys []bool, a, b []int) []int {
	groups := map[bool][]int{false: a, true: b}
	var out []int
	for _, key := range keys {
		out = append(out, groups[key]...) // refuse `append(…` reason `cannot be known`
		delete(groups, key)
	}
	return out
}

func replaced(keys []bool, groups map[bool][]int) []int {
	var out []int
	for _, key := range keys {
		out = append(out, groups[key]...) // refuse `append(…` reason `cannot be known`
		groups = nil
	}
	return out
}
