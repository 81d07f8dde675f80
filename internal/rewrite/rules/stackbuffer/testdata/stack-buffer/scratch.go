package cases

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strconv"
)

var saved []byte

func Distance(a, b string) int {
	row := make([]int, len(b)+1) // fix `make([]int, len(b)+1)` size `400` inlined `never`
	for i := range a {
		for j := range len(b) {
			row[j+1] = row[j] + i + int(b[j])
		}
	}
	return row[len(b)]
}

// The size may be negative, and the slice expression may reach past it.
func Reach(n, end int) (string, int) {
	buf := make([]byte, n) // fix `make([]byte, n)`
	return string(buf[:end]), cap(buf)
}

func Narrow(n int8) int {
	buf := make([]byte, n) // fix `make([]byte, n)`
	return len(buf)
}

func Upper(s string) string {
	out := make([]byte, 0, len(s)) // fix `make([]byte, 0, len(s))` size `100`
	for i := range len(s) {
		out = append(out, s[i]&^0x20)
	}
	return string(out)
}

func Both(n, room int) int {
	out := make([]int32, n, room) // fix `make([]int32, n, room)`
	a, b := append(out, 1), append(out, 2)
	return int(a[n] + b[n])
}

func Median(xs []int) int {
	sorted := make([]int, len(xs)) // fix `make([]int, len(xs))` cause `variable-size` inlined `never`
	copy(sorted, xs)
	slices.SortFunc(sorted, func(a, b int) int { return a - b })
	return sorted[len(sorted)/2]
}

func Balanced(s string) bool {
	var open []rune
	for _, r := range s {
		if r != ',' {
			open = append(open, r) // fix `append(open, r)` size `128`
		} else if len(open) > 0 {
			open = open[:len(open)-1]
		}
	}
	return len(open) == 0
}

func Number(n int64) string {
	b := []byte{}
	b = strconv.AppendInt(b, n, 2) // fix `strconv.AppendInt(b, n, 2)`
	return string(b)
}

func Reverse(s string) string {
	b := []byte(s) // fix `[]byte(s)` size `80`
	slices.Reverse(b)
	return string(b)
}

func Rows(s string) int {
	above, row := make([]int, len(s)+1), make([]int, len(s)+1) // fix `make([]int, len(s)+1)`
	for i := range len(s) {
		row[i+1] = above[i] + int(s[i])
		above, row = row, above
	}
	return above[len(s)]
}

func Nesting(s string) int {
	var open []int
	for i := range s {
		open = append(open, i, i) // fix `append(open, i, i)`
		if n := len(open); n > 2 {
			open = open[:n-1]
		}
	}
	return len(open)
}

func Encoded(b []byte) string {
	key := make([]byte, 0, 4)
	key = append(key, b...)          // fix `append(key, b...)` size `100`
	return hex.EncodeToString(key) + // fix `hex.EncodeToString(key)` size `64`
		base64.RawURLEncoding.EncodeToString(b) // fix `base64.RawURLEncoding.EncodeToString(b)` size `44`
}

func Later(s string) int {
	var marks []bool
	if s != "" {
		marks = make([]bool, len(s)) // fix `make([]bool, len(s))`
	}
	return len(marks)
}

func Refused(s string, n int) []byte {
	kept := make([]byte, len(s)) // refuse `make([]byte, len(s))` reason `may outlive`
	saved = kept
	huge := make([]byte, len(s)) // refuse `make([]byte, len(s))` size `70000` reason `too many`
	tiny := make([]byte, len(s)) // refuse `make([]byte, len(s))` size `5`
	copy(huge, tiny)

	var maybe []byte
	maybe = append(maybe, s...) // refuse `append(maybe, s...)` reason `tells a nil slice`
	if maybe == nil {
		return nil
	}
	var shared []byte
	shared = append(shared, 1) // refuse `append(shared, 1)` reason `depends on the capacity`
	first := shared
	shared = append(shared, s...)
	first[0]++

	var walked []int
	walked = append(walked, 1, 2) // refuse `append(walked, 1, 2)` reason `depends on the capacity`
	for _, x := range walked {
		walked = append(walked, x)
		walked[1] = n
	}
	result := make([]byte, len(s)) // refuse `make([]byte, len(s))`
	return result
}

func Nested(s string) int {
	buf := make([]byte, len(s)) // refuse `make([]byte, len(s))` size `1000` inlined `never` reason `may recurse`
	if copy(buf, s) == 0 {
		return 0
	}
	return Nested(s[1:]) + int(buf[0])
}

func Shadow(n int) int {
	{
		n := make([]byte, n) // refuse `make([]byte, n)` reason `several statements`
		return len(n)
	}
}

func Zeros(n uint8) []int {
	zeros := make([]int, n) // refuse `make([]int, n)` cause `variable-size` reason `in another caller`
	return zeros
}

// The size has just been tested, so only its upper limit is.
func Tested(size int) int {
	var out []byte
	if size > 0 {
		out = make([]byte, 0, size) // fix `make([]byte, 0, size)` size `100`
	}
	return len(append(out, 1))
}

func TestedEarlier(size int) int {
	var out []byte
	if size > 0 {
		size -= 2
		out = make([]byte, 0, size) // fix `make([]byte, 0, size)` size `100`
	}
	return len(append(out, 1))
}
