package stream

import "bytes"

// Match needs no window. The bytes that it holds back are always the start of
// find, so their number is all that it has to remember.
func Match(data, find, repl []byte, out *bytes.Buffer) {
	if len(find) == 0 {
		out.Write(data)
		return
	}
	held := 0
	for _, c := range data {
		for held > 0 && find[held] != c {
			keep := overlap(find[:held])
			out.Write(find[:held-keep])
			held = keep
		}
		if find[held] != c {
			out.WriteByte(c)
		} else if held++; held == len(find) {
			out.Write(repl)
			held = 0
		}
	}
	out.Write(find[:held])
}

// overlap returns how many of the last bytes of a failed match could start the
// next one. Looking for aab in aaab, "aa" fails, but its second a must be kept.
func overlap(failed []byte) int {
	n := len(failed) - 1
	for n > 0 && !bytes.HasSuffix(failed, failed[:n]) {
		n--
	}
	return n
}
