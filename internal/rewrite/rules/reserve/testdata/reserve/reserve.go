package reserve

import (
	"bytes"
	"slices"
	"strings"
)

func Digits(n uint32) []uint32 {
	var digits []uint32
	for ; n > 0; n /= 10 {
		digits = append(digits, n%10) // fix `append(…` reserve `1000`
	}
	return slices.Clip(digits)
}

func Spaced(text string) string {
	var b strings.Builder
	for _, r := range text {
		b.WriteRune(r) // fix `b.WriteRune(r)` reserve `48`
	}
	return b.String()
}

func raw(text string) []byte {
	var b bytes.Buffer
	b.WriteString(text) // refuse `b.WriteString(text)` reserve `48` reason `was grown in advance`
	return b.Bytes()
}

func joined(a, b []byte) []byte {
	a = append(a, b...) // refuse `append(…` reserve `48`
	return a
}

func Repeated(text string, n int) string {
	var all []byte
	for range 40 * n {
		all = append(all, text...) // fix `append(…` reserve `100000`
	}
	return string(all)
}

type list struct{ items []int }

func (l *list) next() int { return cap(l.items) }

func (l *list) add() {
	l.items = append(l.items, l.next()) // refuse `append(…` reserve `4` reason `could see l.items`
}
