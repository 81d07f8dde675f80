package cases

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
)

func Varints(prefix uint8, p []byte) string {
	p = append(bytes.Repeat([]byte{0xff}, int(prefix%12)), p...)
	r, b := bytes.NewReader(p), bytes.NewBuffer(p)
	u, err := binary.ReadUvarint(r) // fix `binary.ReadUvarint(r)`
	s, err2 := binary.ReadVarint(b) // fix `binary.ReadVarint(b)`
	return fmt.Sprint(u, err, r.Len(), s, err2, b.Len())
}

func Slices(p []byte, samples []int16, raw []byte) ([]byte, string) {
	r := bytes.NewReader(p)
	var out bytes.Buffer
	err := binary.Read(r, binary.BigEndian, samples) // fix `samples`
	err2 := binary.Read(r, binary.BigEndian, raw)    // fix `raw`
	_ = binary.Write(&out, binary.LittleEndian, samples)
	return out.Bytes(), fmt.Sprint(err, err2, r.Len())
}

type vertex struct{ X, Y float32 }

// The first number is a NaN that a float64 cannot hold as it is.
func Vertex(p []byte) (uint32, uint32, []byte) {
	var v vertex
	r := bytes.NewReader(append([]byte{0x7f, 0x80, 0, 1}, p...))
	_ = binary.Read(r, binary.BigEndian, &v) // fix `&v`
	var out bytes.Buffer
	_ = binary.Write(&out, binary.BigEndian, vertex{math.Float32frombits(0x7f800001), v.Y}) // fix `vertex{…`
	return math.Float32bits(v.X), math.Float32bits(v.Y), out.Bytes()
}
