// go 1.17
package cases

import (
	"bytes"
	"strings"
)

func uncut(s, sep string, line []byte) (string, []byte) {
	unchecked := strings.Split(s, ",") // fix `strings.Split(…`
	if len(unchecked) < 2 {
		s = ""
	}
	s += unchecked[1]
	overlap := strings.Split(s, "aa") // fix `strings.Split(…`
	s += overlap[len(overlap)-1]
	changed := strings.Split(s, ",") // fix `strings.Split(…`
	changed[0] = s
	_ = len(strings.Split(s, sep)) // refuse `strings.Split(s, sep)` reason `may be empty`
	_ = strings.Split(s, ",")[1]   // fix `strings.Split(s, ",")`
	twice := strings.Split(s, ",") // fix `strings.Split(s, ",")`
	for range s {
		for range twice {
		}
	}
	for i := range strings.Split(s, ",") { // fix `strings.Split(s, ",")`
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
