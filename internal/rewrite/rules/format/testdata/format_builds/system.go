package cases

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"syscall"
)

// The fields of a Timeval have 32 bits on some systems, and 64 on others.
func Seconds(t syscall.Timeval) string {
	return fmt.Sprintf("%d s", t.Sec) // refuse `t.Sec` reason `another type in another build`
}

func EncodedTime(w *bytes.Buffer, t syscall.Timeval) error {
	return binary.Write(w, binary.BigEndian, t) // refuse `binary.Write(…` rule `concrete` reason `in every build`
}
