package faulty

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strconv"
	"unsafe"

	"example.com/cases/conv"
)

func indexed(s string) {
	b := unsafe.Slice(unsafe.StringData(s), len(s))
	b[0] = 'x' // want "borrowed from a string are written to"
}

func throughPointer() {
	*unsafe.StringData("abc") = 'x' // want "are written to"
}

func cast(s string) {
	b := *(*[]byte)(unsafe.Pointer(&s))
	b[1]++ // want "are written to"
}

func oldHelpers(s string) {
	copy(conv.CastBytes(s)[1:], "x") // want "are written to"
	clear(conv.HeaderBytes(s))       // want "are written to"
}

func callees(s string, r io.Reader) {
	b := conv.Bytes(s)
	conv.Upper(b)                       // want "are written to"
	r.Read(b)                           // want "are written to"
	io.ReadFull(r, b)                   // want "are written to"
	binary.BigEndian.PutUint16(b, 1)    // want "are written to"
	slices.Reverse(b)                   // want "are written to"
	slices.Sort(b)                      // want "are written to"
	_ = append(b[:0], 'x')              // want "are written to"
	_ = strconv.AppendInt(b[:0], 1, 10) // want "are written to"
}

type user struct{ name string }

func field(u *user) {
	conv.Bytes(u.name)[0] = 'x' // want "are written to"
}

func changed(b []byte) string {
	s := unsafe.String(&b[0], len(b))
	b[1] = 'x' // want "overwritten while a string borrowed from them is still in use"
	return s
}

func changedCast(b []byte) {
	s := conv.CastString(b)
	conv.Upper(b) // want "overwritten while"
	fmt.Println(s)
}

func reused(a, b int64) bool {
	buf := strconv.AppendInt(make([]byte, 0, 20), a, 10)
	first := conv.String(buf)
	buf = strconv.AppendInt(buf[:0], b, 10) // want "overwritten while"
	return first == conv.String(buf)
}

func keptAsKey(r io.Reader, seen map[string]bool) {
	buf := make([]byte, 64)
	for {
		n, err := r.Read(buf) // want "overwritten while"
		if err != nil {
			return
		}
		seen[conv.String(buf[:n])] = true
	}
}

func collected(names []string) (all []string) {
	var buf []byte
	for _, name := range names {
		buf = append(buf[:0], name...) // want "overwritten while"
		all = append(all, conv.String(buf))
	}
	return all
}

func bufferReused(buf *bytes.Buffer) string {
	s := conv.String(buf.Bytes())
	buf.Reset()
	buf.WriteString("next") // want "overwritten while"
	return s
}

func scanned(lines *bufio.Scanner) (all []string) {
	for lines.Scan() { // want "overwritten while"
		all = append(all, conv.String(lines.Bytes()))
	}
	return all
}

func startChanged(b []byte) string {
	s := conv.String(b[:4])
	b[2] = 'x' // want "overwritten while"
	return s
}

func wiped(b []byte, n int) string {
	s := conv.String(b[:n])
	for i := range b {
		b[i] = 0 // want "overwritten while"
	}
	return s
}

func bufferReusesIt(s string) {
	b := bytes.NewBuffer(conv.Bytes(s))
	b.Reset()
	b.WriteString("!") // want "borrowed from a string"
}

func exclaim(p []byte) { bytes.NewBuffer(p).WriteString("!") }

func helpersReuseIt(s string) {
	exclaim(conv.Bytes(s)[:1])                   // want "borrowed from a string"
	_ = slices.Insert(conv.Bytes(s)[:1], 0, '>') // want "borrowed from a string"
}
