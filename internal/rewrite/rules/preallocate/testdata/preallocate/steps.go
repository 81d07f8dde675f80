package cases

import "encoding/binary"

func Listed(a, b string) []string {
	var names []string
	for _, name := range []string{a, b, a + b} {
		names = append(names, name+".go") // fix `append(names…`
	}
	return names
}

func Framed(kind byte, payload []byte) []byte {
	var frame []byte
	frame = append(frame, kind)
	frame = binary.BigEndian.AppendUint32(frame, uint32(len(payload)))
	frame = append(frame, payload...) // fix `append(frame, payload...)`
	return frame
}
