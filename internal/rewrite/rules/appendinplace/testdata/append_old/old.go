package cases

// go 1.16

import (
	"bytes"
	"fmt"
)

func Bytes(r rune, p [4]byte) []byte {
	var buf bytes.Buffer
	fmt.Fprintf(&buf, "%c:%x", r, p) // fix `r`
	return buf.Bytes()
}

func padded(dst []byte, n int) []byte {
	return append(dst, fmt.Sprintf("%4d", n)...) // refuse `fmt.Sprintf(…` reason `needs Go 1.19`
}
