package cases

import "strings"

func Index(users []user) map[string]int {
	index := map[string]int{}
	for i, u := range users {
		index[u.name] = i // fix `index[u.name]`
	}
	return index
}

func Words(text string) map[string]int {
	counts := make(map[string]int)
	for _, w := range strings.Fields(text) {
		counts[w]++ // fix `counts[w]`
	}
	return counts
}

type set struct{ has map[int]bool }

func Range(n int) *set {
	s := &set{has: map[int]bool{}}
	for i := range n {
		s.has[i] = true // fix `s.has[i]`
	}
	return s
}

func Late(text string) map[string]bool {
	seen := map[string]bool{}
	lines := strings.Split(text, "\n")
	for _, line := range lines {
		seen[line] = true // fix `seen[line]`
	}
	return seen
}

func refusedMaps(given map[int]int, numbers []int) {
	sized := make(map[int]int, len(numbers))
	for _, n := range numbers {
		given[n] = n // refuse `given[n]` reason `not made in this function`
		sized[n] = n // refuse `sized[n]` reason `already has a size`
	}
}
