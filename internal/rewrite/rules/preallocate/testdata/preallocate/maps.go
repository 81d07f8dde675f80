package cases

import "strings"

func Lengths(m map[string]string) map[string]int {
	lengths := map[string]int{}
	for key, value := range m {
		lengths[key] = len(value) // fix `lengths[key]`
	}
	return lengths
}

func Range(n int) map[int]bool {
	has := make(map[int]bool)
	for i := 0; i < n; i++ {
		has[i] = true // fix `has[i]`
	}
	return has
}

func Late(text string) map[int]string {
	numbered := map[int]string{}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		numbered[i] = line // fix `numbered[i]`
	}
	return numbered
}

func fewKeys(text string, rows [][]int) {
	counts, parts, columns, window, odd := map[string]int{}, map[string]int{}, map[int]int{}, map[int]int{}, map[int]bool{}
	for _, w := range strings.Fields(text) {
		counts[w]++ // refuse `counts[w]` reason `far fewer keys`
	}
	for w := range strings.SplitSeq(text, ",") {
		parts[w]++ // refuse `parts[w]` reason `far fewer keys`
	}
	for _, row := range rows {
		for i, n := range row {
			columns[i] += n // refuse `columns[i]` reason `far fewer keys`
		}
	}
	for i, row := range rows {
		window[i] = len(row) // refuse `window[i]` reason `could take keys out`
		delete(window, i-8)
	}
	for i, row := range rows {
		if len(row)%2 == 1 {
			odd[i] = true // refuse `odd[i]` reason `cannot be known`
		}
	}
}

func refusedMaps(given map[int]int, numbers []int) {
	sized := make(map[int]int, len(numbers))
	for _, n := range numbers {
		given[n] = n // refuse `given[n]` reason `not made in this function`
		sized[n] = n // refuse `sized[n]` reason `already has a size`
	}
}
