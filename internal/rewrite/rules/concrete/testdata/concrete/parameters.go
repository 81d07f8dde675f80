package cases

import (
	"bytes"
	"fmt"
	"io"
	"strings"
)

func Frame(data []byte) (byte, error) {
	return frame(bytes.NewReader(data), nil, 2) // fix `bytes.NewReader(data)`
}

func frame(r, unused io.Reader, skip int) (byte, error) {
	if skip > 0 {
		tag(r)
		return frame(r, unused, skip-1)
	}
	return tag(r)
}

func tag(r io.Reader) (byte, error) {
	var b [2]byte
	_, err := io.ReadFull(r, b[:])
	return b[1], err
}

func Digits(n uint8) string {
	var b strings.Builder
	digit(&b, n)
	return b.String()
}

func digit(w io.Writer, n uint8) {
	text := []byte{'0' + n%10} // fix `[]byte{…`
	w.Write(text)
}

func Local(data []byte) (int, error) {
	var r io.Reader = bytes.NewReader(data) // fix `bytes.NewReader(data)`
	return io.ReadFull(r, make([]byte, 2))
}

func Refused(p *bytes.Buffer) {
	var b bytes.Buffer
	either(&b) // refuse `&b` reason `more than one type`
	either(new(strings.Builder))
	optional(p)  // refuse `p` reason `w != nil needs w`
	asserted(&b) // refuse `&b` reason `needs w`
	copied(&b)   // refuse `&b` reason `needs w`
	inferred(&b) // refuse `&b` reason `needs w`
	valued(&b)   // refuse `&b` reason `used as a value`
	_ = valued
	sink{}.put(&b) // refuse `&b` reason `an interface has a method put`
	nothing(&b)    // refuse `&b` reason `given nil`
	nothing(nil)
}

func either(w io.Writer)        { w.Write(nil) }
func optional(w io.Writer) bool { return w != nil }
func asserted(w io.Writer)      { _, _ = w.(io.Closer) }
func copied(w io.Writer) bool   { v := w; return v == nil }
func inferred(w io.Writer)      { zero(w) }
func zero[T any](T) string      { return fmt.Sprintf("%T", *new(T)) }
func valued(w io.Writer)        { w.Write(nil) }
func nothing(w io.Writer)       {}

type putter interface{ put(io.Writer) }

type sink struct{}

func (sink) put(w io.Writer) { w.Write(nil) }

type handler interface{ serve() }

type mux struct{}

func (*mux) serve() {}

func logged(next handler) { next.serve() }

type silent struct{}

func (*silent) Write(p []byte) (int, error) { return len(p), nil }

func greet(w io.Writer) { w.Write(nil) }

// These interfaces are there by design, though each gets one type today.
func seams() {
	logged(&mux{})   // refuse `&mux{}`
	greet(&silent{}) // refuse `&silent{}` reason `not given a stream in memory`
}
