package stream

import (
	"bytes"
	"slices"
)

// Fixed is Direct with a window of constant capacity, which fits on the stack.
// A longer pattern still works, at the price of one allocation.
func Fixed(data, find, repl []byte, out *bytes.Buffer) {
	if len(find) == 0 {
		out.Write(data)
		return
	}
	in := bytes.NewBuffer(data)
	window := slices.Grow(make([]byte, 0, 256), len(find))[:len(find)]
	held := 0
	for {
		if n, _ := in.Read(window[held:]); held+n < len(window) {
			out.Write(window[:held+n])
			return
		}
		if bytes.Equal(window, find) {
			out.Write(repl)
			held = 0
			continue
		}
		out.WriteByte(window[0])
		held = copy(window, window[1:])
	}
}
