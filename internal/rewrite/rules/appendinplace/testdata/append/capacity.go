package cases

import (
	"bytes"
	"fmt"
	"strconv"
	"time"
)

// strconv.AppendInt appends the sign and the digits one after the other.
func Signed(n int64) []byte {
	dst := make([]byte, 8)
	return append(dst, strconv.FormatInt(n%1e8-1e8, 10)...) // fix `strconv.FormatInt(…`
}

func LastRune(r uint8) []byte {
	var b bytes.Buffer
	b.Write(make([]byte, 61))
	fmt.Fprintf(&b, "%c", r+1) // fix `r+1`
	return b.Bytes()
}

type record struct{ text []byte }

func Field(r *record, key string, n int64) {
	r.text = append(r.text, fmt.Sprintf("%s=%d ", key, n)...) // fix `key`
}

func Formatted(dst []byte, id uint32, n int64) []byte {
	return fmt.Appendf(dst, "%d=%d ", id, n) // fix `id`
}

func Length(dst []byte, s string) []byte {
	return append(dst, strconv.Itoa(len(s))...) // fix `strconv.Itoa(…`
}

func wipe(p []byte) int {
	clear(p)
	return len(p)
}

func ChangedFirst(dst, p []byte) (int, []byte) {
	return wipe(p), append(dst, "<"+string(p)+">"...) // refuse `string(p)` reason `the steps by which`
}

func Stamped(b *bytes.Buffer, dst []byte, seconds int32) []byte {
	t := time.Unix(int64(seconds), 0)
	b.WriteString(t.Format(time.RFC3339) + " ") // fix `t.Format(time.RFC3339)`
	return append(dst, t.Format("15:04")...)    // fix `t.Format("15:04")`
}

func Status(code int64) []byte {
	return fmt.Appendf(nil, "status %d", code) // fix `code`
}
