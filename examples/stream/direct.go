package stream

import "bytes"

// Direct is Window with in.Read in place of io.ReadFull. The compiler can see
// into that call, so neither the buffer nor the window has to escape.
func Direct(data, find, repl []byte, out *bytes.Buffer) {
	if len(find) == 0 {
		out.Write(data)
		return
	}
	in := bytes.NewBuffer(data)
	window := make([]byte, len(find))
	held := 0
	for {
		// A bytes.Buffer reads short only at its end, so the count says it all.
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
