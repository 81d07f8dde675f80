package cases

import (
	"bytes"
	"crypto/sha256"
	"strings"
)

const rounds = 1000

func Repeated(s string) [32]byte {
	var buf bytes.Buffer
	for range rounds {
		buf.WriteString(s) // fix `buf.WriteString(s)`
	}
	return sha256.Sum256(buf.Bytes())
}

func Times(s string, n int) []byte {
	buf := new(bytes.Buffer)
	for i := 0; i < n; i++ {
		buf.WriteString(s) // fix `buf.WriteString(s)`
	}
	return buf.Bytes()
}

func Joined(parts []string, sep string) string {
	var b strings.Builder
	for i, part := range parts {
		if i > 0 {
			b.WriteString(sep)
		}
		b.WriteString(part) // fix `b.WriteString(part)`
	}
	return b.String()
}

func Escaped(s string) string {
	var b strings.Builder
	for _, r := range s {
		switch r {
		case '<':
			b.WriteString("&lt;")
		default:
			b.WriteRune(r) // fix `b.WriteRune(r)`
		}
	}
	return b.String()
}

func Straight(u user, host string) string {
	b := strings.Builder{}
	b.WriteString(u.name) // fix `b.WriteString(u.name)`
	b.WriteByte('@')
	b.WriteString(host)
	return b.String()
}

func List(items []string) []byte {
	var buf bytes.Buffer
	buf.WriteByte('[')
	for _, item := range items {
		buf.WriteString(item) // fix `buf.WriteString(item)`
	}
	return buf.Bytes()
}

func runes(s string) []byte {
	var buf bytes.Buffer
	for _, r := range s {
		buf.WriteRune(r) // refuse `buf.WriteRune(r)` reason `could tell`
	}
	return buf.Bytes()
}

func Numbered(items []string) string {
	var b strings.Builder
	for i, item := range items {
		if i > 0 {
			b.WriteString(", ")
		}
		b.WriteString(item) // fix `b.WriteString(item)`
	}
	return b.String()
}

func refusedBuffers(given *strings.Builder, items []string) string {
	var b strings.Builder
	for _, item := range items {
		given.WriteString(item)              // refuse `given.WriteString(item)` reason `not made in this function`
		b.WriteString(strings.ToUpper(item)) // refuse `b.WriteString(…` reason `cannot be known`
	}
	return b.String()
}
