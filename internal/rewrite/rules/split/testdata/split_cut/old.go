// go 1.17
package cases

import (
	"bytes"
	"strings"
)

func uncut(s, sep string, line []byte) (string, []byte) {
	unchecked := strings.Split(s, ",") // refuse `strings.Split(…` reason `may panic`
	if len(unchecked) < 2 {
		s = ""
	}
	s += unchecked[1]
	overlap := strings.Split(s, "aa") // refuse `strings.Split(…` reason `first few fields`
	s += overlap[len(overlap)-1]
	changed := strings.Split(s, ",") // refuse `strings.Split(…` reason `whole slice`
	changed[0] = s
	_ = len(strings.Split(s, sep)) // refuse `strings.Split(s, sep)` reason `may be empty`
	_ = strings.Split(s, ",")[1]   // refuse `strings.Split(s, ",")` reason `may panic`
	twice := strings.Split(s, ",") // refuse `strings.Split(s, ",")` reason `more than once`
	for range s {
		for range twice {
		}
	}
	for i := range strings.Split(s, ",") { // refuse `strings.Split(s, ",")` reason `changes or shares`
		i++
	}
	clipped := bytes.Split(line, []byte(",")) // refuse `bytes.Split(…` reason `gain capacity`
	return s, append(clipped[0], '!')
}

func Pair(s string) string {
	kv := strings.SplitN(s, ",", 2) // fix `strings.SplitN(…`
	if len(kv) == 2 {
		return kv[1]
	}
	return kv[0]
}
