package cases

import "strings"

func Folded(s string) []bool {
	return []bool{
		strings.ToLower(s) == "k",     // fix `strings.ToLower(s)`
		strings.ToUpper(s) != "AB",    // fix `strings.ToUpper(s)`
		strings.ToLower(s) == "i",     // refuse `strings.ToLower(s)` reason `other text`
		strings.ToUpper(s) == "K",     // refuse `strings.ToUpper(s)` reason `other text`
		strings.ToLower(s) == "A",     // refuse `strings.ToLower(s)` reason `other text`
		strings.ToLower(s) == enabled, // refuse `strings.ToLower(s)` reason `other text`
	}
}

const enabled = "true"

func TrimmedLine(b []byte) int {
	line := strings.TrimSpace(string(b)) // fix `string(b)`
	if line == "" || strings.HasPrefix(line, "a") {
		return 0
	}
	return strings.Count(line, ",")
}
