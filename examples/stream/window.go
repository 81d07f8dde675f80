package stream

import (
	"bytes"
	"io"
)

// Window writes data to out with each find replaced by repl. It slides a
// window as long as find along the input, one byte at a time.
func Window(data, find, repl []byte, out *bytes.Buffer) {
	if len(find) == 0 {
		out.Write(data)
		return
	}
	in := bytes.NewBuffer(data)
	window := make([]byte, len(find))
	held := 0 // bytes of the window left over from the last round
	for {
		n, err := io.ReadFull(in, window[held:])
		if err != nil {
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
