package faulty

import (
	"bytes"
	"fmt"
	"os"
	"reflect"
	"strconv"
	"unsafe"
)

func exposed(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

func viewed(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func readFromFile(f *os.File, s string) {
	f.Read(exposed(s)) // want "are written to"
}

func throughArrayHeader(s string) {
	words := (*[2]uintptr)(unsafe.Pointer(&s))
	h := [3]uintptr{words[0], words[1], words[1]}
	(*(*[]byte)(unsafe.Pointer(&h)))[0] = 1 // want "are written to"
}

func inGoroutine(s string) {
	b := exposed(s)
	go func() { b[0] = 1 }() // want "are written to"
}

func sentAndRefilled(lines chan string, b []byte) {
	lines <- viewed(b)
	clear(b) // want "overwritten while"
}

func madeByHeader(b []byte) (s string) {
	h := (*reflect.StringHeader)(unsafe.Pointer(&s))
	h.Data, h.Len = uintptr(unsafe.Pointer(&b[0])), len(b)
	b[0] = 1 // want "overwritten while"
	return s
}

func printedOver(b *bytes.Buffer) string {
	s := viewed(b.Bytes())
	b.Reset()
	fmt.Fprint(b, 1) // want "overwritten while"
	return s
}

type namer struct{ buf []byte }

func (n *namer) name(id int64) string {
	n.buf = strconv.AppendInt(n.buf[:0], id, 10)
	return viewed(n.buf)
}

func twoNames(n *namer) string {
	return n.name(1) + n.name(2) // want "overwritten while"
}
