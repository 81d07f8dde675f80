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
		l.items = append(l.items, l.next()) // refuse `append(…` reason `could see l.items`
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
