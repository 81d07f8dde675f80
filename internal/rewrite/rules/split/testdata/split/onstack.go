package cases

import "strings"

func OptionsOf(tag string) (n int) {
	parts := strings.Split(tag, ",") // fix `strings.Split(…`
	for _, option := range parts[1:] {
		n += len(option) * len(parts)
	}
	return n
}

func ThreeParts(s string) int {
	parts := strings.SplitN(s, "a", 3) // fix `strings.SplitN(…`
	if len(parts) != 3 {
		return -len(parts)
	}
	return len(parts[0]) + 100*len(parts[1]) + 10000*len(parts[2])
}
