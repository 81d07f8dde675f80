package cases

import (
	"bytes"
	"io"
	"slices"
	"strconv"
	"strings"
)

// Room is made only for what is sure to come.

func filtered(numbers []int) (even, small, head []int) {
	for _, n := range numbers {
		if n%2 == 0 {
			even = append(even, n) // refuse `append(…` reason `cannot be known`
		}
	}
	for _, n := range numbers {
		if n > 9 {
			continue
		}
		small = append(small, n) // refuse `append(…` reason `cannot be known`
	}
	for _, n := range numbers {
		head = append(head, n) // refuse `append(…` reason `cannot be known`
		if n == 0 {
			break
		}
	}
	return even, small, head
}

func parsedAll(fields []string) ([]int, error) {
	var numbers []int
	for _, field := range fields {
		n, err := strconv.Atoi(field)
		if err != nil {
			return nil, err
		}
		numbers = append(numbers, n) // refuse `append(…` reason `cannot be known`
	}
	return numbers, nil
}

func parsedSoFar(text string) (numbers []int, err error) {
	for _, field := range strings.Split(text, ",") {
		n, err := strconv.Atoi(field)
		if err != nil {
			return numbers, err
		}
		numbers = append(numbers, n) // refuse `append(…` reason `while it grows`
	}
	return numbers, nil
}

func ReturnsFirst(words []string) []string {
	upper := []string{}
	if len(words) > 3 {
		return nil
	}
	for _, w := range words {
		upper = append(upper, strings.ToUpper(w)) // fix `append(…`
	}
	return upper
}

func fromTheWire(data []byte) []byte {
	var out []byte
	count := uint16(data[0])<<8 | uint16(data[1])
	for i := range int(count) {
		out = append(out, data[2+i]) // refuse `append(…` reason `cannot be known`
	}
	return out
}

func digit(b byte) int {
	if b < '0' || b > '9' {
		panic("not a digit")
	}
	return int(b - '0')
}

func raises(data []byte, convert func(byte) byte) (digits, converted []byte) {
	for _, b := range data {
		digits = append(digits, byte(digit(b))) // refuse `append(…` reason `cannot be known`
	}
	for _, b := range data {
		converted = append(converted, convert(b)) // refuse `append(…` reason `cannot be known`
	}
	return digits, converted
}

type problem struct {
	context [32]float64
	err     error
}

func large(text string, codes []byte, errs []error) (looked, parsed []problem) {
	for _, code := range codes {
		looked = append(looked, problem{err: errs[code]}) // refuse `append(…` reason `cannot be known`
	}
	for _, field := range strings.Fields(text) {
		if field == "-" {
			return nil, nil
		}
		parsed = append(parsed, problem{}) // refuse `append(…` reason `cannot be known`
	}
	return looked, parsed
}

func repeatedly[T any](keys []int, values []T) []T {
	var out []T
	for _, key := range keys {
		out = append(out, values[key]) // refuse `append(…` reason `cannot be known`
	}
	return out
}

func drained(w io.Writer, lines []string) {
	var buf bytes.Buffer
	for _, line := range lines {
		buf.WriteString(line) // refuse `buf.WriteString(line)` reason `while it grows`
		buf.WriteTo(w)
	}
}

func heading(lines []string) (first string) {
	var b strings.Builder
	for i, line := range lines {
		b.WriteString(line) // refuse `b.WriteString(line)` reason `while it grows`
		if i == 0 {
			first = b.String()
		}
	}
	return first
}

// Room that was asked for stays, as does room that code is seen to use.

func asked(fields [][]byte) []byte {
	p := make([]byte, 0, 64)
	for _, f := range fields {
		p = append(p, f...) // refuse `append(…` reason `already has a capacity`
	}
	return p
}

func joinedFields(fields [][]byte) []byte {
	var p []byte
	for _, f := range fields {
		p = append(p, f...) // refuse `append(…` reason `[:8] depends on the capacity`
	}
	return p
}

func padded(fields [][]byte) []byte {
	p := joinedFields(fields)
	if len(p) < 8 {
		p = p[:8]
	}
	return p
}

func Least(m map[string]int, n uint8) []int {
	var values []int
	for _, value := range m {
		values = append(values, value) // fix `append(…`
	}
	slices.Sort(values)
	if len(values) > int(n) {
		values = values[:int(n)]
	}
	return values
}

// A constant capacity can put the array in every frame of a recursion.
func deep(level int) int {
	var squares []int
	for i := range 512 {
		squares = append(squares, i*i) // refuse `append(…` reason `too many`
	}
	if level == 0 {
		return 0
	}
	return deep(level-1) + squares[level%512]
}

func disguised(table *[512]int) int {
	var squares []int
	n := len(table)
	for i := range n {
		squares = append(squares, i*i) // refuse `append(…` reason `cannot be known`
	}
	return len(squares)
}

// Constants keep their names, and arrays their lengths.

const (
	copies = 1
	comma  = ","
)

func Named(sum [4]byte, words []string) []byte {
	var out []byte
	for _, b := range sum {
		out = append(out, b) // fix `append(out, b)`
	}
	for range copies {
		out = append(out, ' ')
	}
	for range words {
		out = append(out, comma...)
	}
	return out
}
