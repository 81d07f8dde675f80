package cases

import "log"

// A logger that discards its output formats nothing, so the copies would be new work.
func countWide(debug *log.Logger, s string) (n int) {
	data := []byte(s) // refuse `[]byte(s)` because `debug.Printf(…@data` reason `could cost far more`
	for i, b := range data {
		if b > 127 {
			debug.Printf("byte %d of %q", i, data)
			n++
		}
	}
	return n
}
