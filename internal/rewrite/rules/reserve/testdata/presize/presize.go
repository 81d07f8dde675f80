package presize

import "slices"

func Positive(numbers []int) []int {
	var kept []int
	for _, n := range numbers {
		if n > 0 {
			kept = append(kept, n) // fix `append(kept, n)`
		}
	}
	return slices.Clip(kept)
}

func Distinct(names []string) int {
	seen := map[string]bool{}
	for _, name := range names {
		seen[name] = true // fix `seen[name]`
	}
	return len(seen)
}

func spaces(text string) (words []string) {
	for range text {
		words = append(words, " ") // refuse `append(…`
	}
	return words
}

type list struct{ items []int }

func (l *list) next() int { return cap(l.items) }

func (l *list) fill(numbers []int) {
	for range numbers {
		l.items = append(l.items, l.next()) // refuse `append(…` reason `may start l.items again`
	}
}

func failures(checks []func() error) (errs []error) {
	for _, check := range checks {
		if err := check(); err != nil {
			errs = append(errs, err) // refuse `append(…` reason `errors are rare`
		}
	}
	return errs
}

func groups(numbers []int) (all [][]int) {
	var group []int
	for _, n := range numbers {
		if n == 0 {
			all, group = append(all, group), nil
			continue
		}
		group = append(group, n) // refuse `append(group, n)` reason `start group again`
	}
	return all
}

func sides(words []string) (left, right []string) {
	var base []string
	for _, w := range words {
		base = append(base, w) // refuse `append(base, w)` reason `could then overwrite`
	}
	return append(base, "left"), append(base, "right")
}
