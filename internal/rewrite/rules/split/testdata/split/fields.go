package cases

import (
	"bytes"
	"strings"
)

func Pair(s string) (string, string, bool) {
	kv := strings.SplitN(s, "=", 2) // fix `strings.SplitN(…`
	if len(kv) < 2 {
		return "", "", false
	}
	key, value := kv[0], kv[1]
	return key, value, true
}

func Exactly(s string) string {
	parts := strings.Split(s, ",") // fix `strings.Split(…`
	if s == "a" || len(parts) != 2 {
		return parts[0]
	}
	return parts[1] + parts[0]
}

func InHeader(s string) string {
	if kv := strings.SplitN(s, ",", 2); len(kv) == 2 && kv[1] != "" { // fix `strings.SplitN(…`
		return kv[1]
	}
	return s
}

func AtLeast(s string) string {
	parts := strings.Split(strings.TrimSpace(s), ",") // fix `strings.Split(…`
	if len(parts) > 1 {
		return parts[1]
	}
	return ""
}

func Version(s string) (string, int) {
	parts := strings.Split(s, ",") // fix `strings.Split(…`
	switch len(parts) {
	case 1:
		return parts[0], 0
	case 2:
		return parts[1], 0
	default:
		patch := parts[2]
		return patch + parts[len(parts)-1], len(parts)
	}
}

func Limited(s string) string {
	parts := strings.SplitN(s, " ", 3) // fix `strings.SplitN(…`
	if n := len(parts); n != 3 {
		return ""
	}
	return parts[2] + "|" + parts[1]
}

func Base(s string) string {
	parts := strings.Split(s, "/") // fix `strings.Split(…`
	return parts[len(parts)-1]
}

func Bytes(line []byte) string {
	kv := bytes.SplitN(line, []byte{','}, 2) // fix `bytes.SplitN(…`
	if len(kv) != 2 {
		return ""
	}
	return string(kv[1]) + string(kv[0])
}

const (
	nameField = 1
	fields    = 2
	slash     = "/"
)

// No constant is replaced by its value.
func NamedCount(s string) string {
	parts := strings.Split(s, ",") // fix `strings.Split(…`
	if len(parts) != fields {
		return ""
	}
	return parts[1]
}

func named(s string) string {
	byIndex := strings.Split(s, ",")          // fix `strings.Split(…`
	byLimit := strings.SplitN(s, ",", fields) // refuse `strings.SplitN(…`
	bySep := strings.Split(s, slash)          // fix `strings.Split(…`
	if len(byIndex) < 2 {
		return byLimit[0] + bySep[len(bySep)-1]
	}
	return byIndex[nameField]
}

// The check must not scan the text in each round.
func CheckedInLoop(s string, rounds int) (n int) {
	parts := strings.Split(s, ",") // fix `strings.Split(…`
	for range rounds {
		if len(parts) == 2 {
			n += len(parts[1])
		}
	}
	return n
}

func Commented(s string) string {
	kv := strings.SplitN(s, "=", 2) // fix `strings.SplitN(…`
	key := kv[0]                    // never quoted
	return key
}
