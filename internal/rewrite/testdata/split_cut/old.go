// go 1.17
package cases

import (
	"bytes"
	"strings"
)

// Cut would be wrong in each case, so the slice stays and moves to the stack.
func Uncut(s string, line []byte) (string, []byte) {
	unchecked := strings.Split(s, ",") // fix `strings.Split(…`
	if len(unchecked) < 2 {
		s = ""
	}
	s += unchecked[1]
	overlap := strings.Split(s, "aa") // fix `strings.Split(…`
	s += overlap[len(overlap)-1]
	changed := strings.Split(s, ",") // fix `strings.Split(…`
	changed[0] = s
	clipped := bytes.Split(line, []byte(",")) // refuse `bytes.Split(…` reason `gain capacity`
	return s, append(clipped[0], '!')
}

func UncutAtOnce(s, sep string) (n int) {
	n += len(strings.Split(s, sep))    // refuse `strings.Split(s, sep)` reason `may be empty`
	n += len(strings.Split(s, ",")[1]) // fix `strings.Split(s, ",")`
	twice := strings.Split(s, ",")     // fix `strings.Split(s, ",")`
	for range s {
		for range twice {
			n++
		}
	}
	for i := range strings.Split(s, ",") { // fix `strings.Split(s, ",")`
		i++
		n += i
	}
	return n
}

func Three(s string) (string, int) {
	parts := strings.SplitN(s, ",", 3) // fix `strings.SplitN(…`
	if len(parts) != 3 {
		return parts[0], len(parts)
	}
	rest := strings.SplitN(parts[2], " ", 4) // fix `strings.SplitN(…`
	return strings.Join(rest, "+"), 0
}

func Pair(s string) string {
	kv := strings.SplitN(s, ",", 2) // fix `strings.SplitN(…`
	if len(kv) == 2 {
		return kv[1]
	}
	return kv[0]
}

func Spare(s string) string {
	parts := strings.SplitN(s, ",", 3) // refuse `strings.SplitN(…` reason `whole slice`
	return strings.Join(parts[:2], "+")
}
