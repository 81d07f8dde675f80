// go 1.23
package cases

import (
	"bytes"
	"strings"
)

func RefusedFields(s string, line []byte) (string, []byte) {
	unchecked := strings.Split(s, ",") // refuse `strings.Split(…` reason `may panic`
	if len(unchecked) < 2 {
		s = ""
	}
	s += unchecked[1]
	overlap := strings.Split(s, "aa") // refuse `strings.Split(…` reason `not one of the first`
	s += overlap[len(overlap)-1]
	changed := strings.Split(s, ",") // refuse `strings.Split(…` reason `whole slice`
	changed[0] = s
	clipped := bytes.Split(line, []byte(",")) // refuse `bytes.Split(…` reason `gain capacity`
	return s, append(clipped[0], '!')
}

func RefusedAtOnce(s, sep string) (n int) {
	n += len(strings.Split(s, sep))    // refuse `strings.Split(s, sep)` reason `may be empty`
	n += len(strings.Split(s, ",")[1]) // refuse `strings.Split(s, ",")` reason `may panic`
	twice := strings.Split(s, ",")     // refuse `strings.Split(s, ",")` reason `more than once`
	for range 2 {
		for range twice {
			n++
		}
	}
	for i := range strings.Split(s, ",") { // refuse `strings.Split(s, ",")` reason `changes or shares i`
		i++
		n += i
	}
	return n
}
