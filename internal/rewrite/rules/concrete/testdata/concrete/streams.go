package cases

import (
	"bytes"
	"encoding/binary"
	"io"
	"strings"
)

func Windows(data []byte, size uint8) (out []string, err error) {
	in := bytes.NewBuffer(data) // fix `bytes.NewBuffer(data)`
	window := make([]byte, size%7)
	for range 5 {
		var n int
		n, err = io.ReadFull(in, window)
		out = append(out, string(window[:n]))
	}
	return out, err
}

// A short read also resets the buffer, which UnreadByte can tell.
func ShortRead(in *bytes.Buffer) (int, error, error) {
	var head [4]byte // fix `head`
	n, err := io.ReadFull(in, head[:])
	return n, err, in.UnreadByte()
}

func FromString(s string) (string, error) {
	tag := make([]byte, 3) // fix `make([]byte, 3)`
	_, err := io.ReadFull(strings.NewReader(s), tag)
	return string(tag), err
}

func AnyReader(r io.Reader) (int, error) {
	var head [4]byte // refuse `head` reason `AnyReader is exported`
	return io.ReadFull(r, head[:])
}

type header struct{ Kind, Size uint16 }

func Numbers(data []byte) (a uint32, b int16, errs [3]error, left int) {
	r := bytes.NewReader(data) // fix `bytes.NewReader(data)`
	errs[0] = binary.Read(r, binary.BigEndian, &a)
	errs[1] = binary.Read(r, binary.LittleEndian, &b)
	errs[2] = binary.Read(r, binary.LittleEndian, &a)
	return a, b, errs, r.Len()
}

func Length(r io.Reader) (uint16, int8, error) {
	var n uint16 // fix `n`
	var tag int8 // fix `tag`
	err := binary.Read(r, binary.BigEndian, &n)
	_ = binary.Read(r, binary.BigEndian, &tag)
	return n, tag, err
}

func Encode(h header, n int64, k int8, b byte) string {
	var out bytes.Buffer // fix `out`
	binary.Write(&out, binary.LittleEndian, h.Size)
	binary.Write(&out, binary.BigEndian, n)
	binary.Write(&out, binary.BigEndian, k)
	binary.Write(&out, binary.BigEndian, b)
	io.WriteString(&out, "end")
	return out.String()
}

func Unusual(r *bytes.Reader, w *bytes.Buffer, order binary.ByteOrder, p *uint16, h header) {
	var n int
	binary.Read(r, order, &h.Size)       // refuse `binary.Read(…` reason `byte order`
	binary.Read(r, binary.BigEndian, p)  // refuse `binary.Read(…` reason `may be nil`
	binary.Read(r, binary.BigEndian, &n) // refuse `binary.Read(…` reason `one plain integer`
	binary.Write(w, binary.BigEndian, h) // refuse `binary.Write(…` reason `one plain integer`
}

type node interface{ walk(*bytes.Reader) }

func walk(r *bytes.Reader, next node) {
	var page [4096]byte // drop `page` reason `frame of walk`
	io.ReadFull(r, page[:])
	next.walk(r)
}

func Page(r *bytes.Reader) (int, error) {
	var page [2048]byte // fix `page`
	return io.ReadFull(r, page[:])
}

func skipPage(r *bytes.Reader) {
	var page [8192]byte // drop `page` reason `frame of skipPage`
	io.ReadFull(r, page[:])
}
