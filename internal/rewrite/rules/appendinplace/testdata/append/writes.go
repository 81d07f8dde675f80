package cases

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
)

type entry struct {
	key   string
	value int64
}

func Pairs(entries []entry, f float64, p []byte) string {
	var b strings.Builder
	for _, e := range entries {
		fmt.Fprintf(&b, "%s=%d\n", e.key, e.value) // fix `e.key`
	}
	fmt.Fprintln(&b, f, len(p) > 0)              // fix `f`
	fmt.Fprintf(&b, "%s %x", p, [2]byte{1, 2})   // fix `fmt.Fprintf(…`
	b.WriteString(strconv.Itoa(len(p)) + " é")   // fix `strconv.Itoa(len(p))`
	b.WriteString(fmt.Sprintf("%5.1f", f))       // fix `fmt.Sprintf(…`
	io.WriteString(&b, "<"+string(rune(f))+">")  // fix `"<"+string(rune(f))+">"`
	b.Write([]byte(strconv.FormatInt(-255, 16))) // fix `strconv.FormatInt(…`
	return b.String()
}

// A nil entry must leave the caller's buffer as it was.
func Shared(b *bytes.Buffer, e *entry) {
	fmt.Fprintf(b, "(%s %d)", e.key, e.value) // fix `e.key`
}

func AlreadyFollowed(b *bytes.Buffer, e *entry) {
	if e.key != "" {
		fmt.Fprintf(b, "(%s %d)", e.key, e.value) // fix `e.key`
	}
}

func SeesItself(k string) string {
	var b strings.Builder
	b.WriteString(k + b.String()) // fix `k + b.String()`
	return b.String()
}

func Bytes(a, b string) []byte {
	var buf bytes.Buffer
	buf.WriteString(a + ":" + b + a) // fix `a + ":" + b + a`
	return buf.Bytes()
}

func Number(dst []byte, n uint32) []byte {
	return append(dst, strconv.FormatUint(uint64(n), 10)...) // fix `strconv.FormatUint(…`
}

func Padded(dst []byte, n int) []byte {
	return append(dst, fmt.Sprintf("%4d", n)...) // fix `fmt.Sprintf(…`
}

func Key(kind string, ids []int) string {
	var key []byte
	for _, id := range ids {
		key = append(key, kind+"/"+strconv.Itoa(id)...) // fix `strconv.Itoa(id)`
	}
	return string(key)
}

type printer struct{ out *bytes.Buffer }

func (p *printer) swap() string { p.out = new(bytes.Buffer); return "" }

func refused(w io.Writer, b *bytes.Buffer, p *printer, dst []byte, s string) []byte {
	old := b.Bytes()
	b.Reset()
	fmt.Fprintf(b, "<%s>", old)          // refuse `old` reason `a view of b`
	fmt.Fprintf(w, "<%s>", s)            // refuse `s`
	n, _ := fmt.Fprintf(b, "<%s>", s)    // refuse `s`
	fmt.Fprintf(p.out, "<%s>", p.swap()) // refuse `p.swap()` reason `the same buffer`
	return append(dst[:n], s[1:]+"!"...) // refuse `s[1:]+"!"` reason `the steps by which`
}

func Version(major, minor uint64, pre string) string {
	var buf bytes.Buffer // fix `buf`
	fmt.Fprintf(&buf, "%d.%d", major, minor)
	if pre != "" {
		_, _ = fmt.Fprintf(&buf, "-%s", pre)
	}
	return buf.String()
}

func stillEscapes(n int) string {
	b := &strings.Builder{} // refuse `&strings.Builder{}` reason `not a plain verb`
	fmt.Fprintf(b, "%d", n)
	fmt.Fprintf(b, "%5d", n)
	return b.String()
}
