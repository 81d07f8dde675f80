package cases

import "strings"

func Folded(s string) []bool {
	return []bool{
		strings.ToLower(s) == "k",  // fix `strings.ToLower(s)`
		strings.ToUpper(s) != "AB", // fix `strings.ToUpper(s)`
		strings.ToLower(s) == "i",  // fix `strings.ToLower(s)`
		strings.ToUpper(s) == "K",  // fix `strings.ToUpper(s)`
		strings.ToLower(s) == "A",  // fix `strings.ToLower(s)`
	}
}

func LookedUp(s string, m map[string]int) (int, string) {
	lower := strings.ToLower(s) // fix `strings.ToLower(s)`
	switch lower {
	case "key", "a\ufffd":
		return -1, ""
	}
	return m[lower], strings.ToUpper(s) // refuse `strings.ToUpper(s)`
}

func TrimmedLine(b []byte) int {
	line := strings.TrimSpace(string(b)) // fix `string(b)`
	if line == "" || strings.HasPrefix(line, "a") {
		return 0
	}
	return strings.Count(line, ",")
}
