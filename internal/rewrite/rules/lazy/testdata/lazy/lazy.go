package lazy

import "strings"

func Name(prefix, key string) string {
	// The full name.
	name := prefix + "." + key // fix `prefix + "." + key`
	if key == "" {
		return prefix + "!"
	}
	return name
}

func Branch(text string, verbose bool) (words []string) {
	fields := strings.Fields(text + "x") // fix `strings.Fields(…`
	if verbose {
		words = fields
	}
	return words
}

func changed(key string) string {
	name := "." + key // refuse `"." + key` reason `may fail, or differ`
	if key = strings.TrimSpace(key); key == "" {
		return ""
	}
	return name
}

func written(b []byte) string {
	text := string(b) // refuse `string(b)` reason `may fail, or differ`
	if copy(b, "x") == 0 {
		return ""
	}
	return text
}

func panics(n int) []int {
	list := make([]int, n) // refuse `make([]int, n)` reason `may fail, or differ`
	if n < 0 {
		return nil
	}
	return list
}

func inLoop(keys []string) (all []*int) {
	counter := new(int) // refuse `new(int)`
	for range keys {
		all = append(all, counter)
	}
	return all
}
