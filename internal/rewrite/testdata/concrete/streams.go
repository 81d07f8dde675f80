package cases

import (
	"bytes"
	"encoding/binary"
	"io"
	"strings"
	"time"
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

// A trickle returns its last byte together with the error.
type trickle struct{ rest string }

func (t *trickle) Read(p []byte) (int, error) {
	n := copy(p[:1], t.rest)
	if t.rest = t.rest[n:]; t.rest == "" {
		return n, io.EOF
	}
	return n, nil
}

func OwnReader(s string) (int, error) {
	var head [4]byte // fix `head`
	return io.ReadFull(&trickle{s}, head[:])
}

func AnyReader(r io.Reader) (int, error) {
	var head [4]byte // refuse `head` reason `AnyReader is exported`
	return io.ReadFull(r, head[:])
}

type kind int8

type header struct {
	Magic [2]byte
	Kind  kind
	_     [3]byte
	Last  bool
	Span  struct{ From, To int16 }
	Wait  time.Duration
	Marks [2]uint16
	Ratio float64
}

func Numbers(data []byte) (a uint32, b int16, errs [3]error, left int) {
	r := bytes.NewReader(data) // fix `bytes.NewReader(data)`
	errs[0] = binary.Read(r, binary.BigEndian, &a)
	errs[1] = binary.Read(r, binary.LittleEndian, &b)
	errs[2] = binary.Read(r, binary.LittleEndian, &a)
	return a, b, errs, r.Len()
}

func Header(r io.Reader) (header, error) {
	var h header // fix `h`
	err := binary.Read(r, binary.BigEndian, &h)
	return h, err
}

func Samples(data []byte, least int) (s [3]int16, n int, errs [2]error) {
	r := bytes.NewReader(data) // fix `bytes.NewReader(data)`
	errs[0] = binary.Read(r, binary.BigEndian, s[:])
	n, errs[1] = io.ReadAtLeast(r, make([]byte, 4), least)
	return s, n, errs
}

func Encode(h header, f float32, k kind) string {
	var out bytes.Buffer // fix `out`
	binary.Write(&out, binary.LittleEndian, &h)
	binary.Write(&out, binary.BigEndian, f)
	binary.Write(&out, binary.BigEndian, k)
	io.WriteString(&out, "end")
	return out.String()
}

func Unusual(r *bytes.Reader, order binary.ByteOrder, p *uint16) {
	var n int
	var hidden struct{ a uint8 }
	binary.Read(r, order, p)                  // refuse `binary.Read(…` reason `byte order`
	binary.Read(r, binary.BigEndian, p)       // refuse `binary.Read(…` reason `may be nil`
	binary.Read(r, binary.BigEndian, &n)      // refuse `binary.Read(…` reason `plain numbers`
	binary.Read(r, binary.BigEndian, &hidden) // refuse `binary.Read(…` reason `plain numbers`
}

func Copy(w *strings.Builder, data []byte) (int64, error) {
	return io.Copy(w, bytes.NewReader(data)) // fix `bytes.NewReader(data)`
}
