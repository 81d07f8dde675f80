package correct

import (
	"bytes"
	"encoding/hex"
	"hash"
	"io"
	"slices"
	"strconv"
	"strings"

	"example.com/cases/conv"
)

func onlyRead(s string, w io.Writer, h hash.Hash, dst []byte) []byte {
	b := conv.Bytes(s)
	w.Write(b)
	h.Write(b)
	copy(dst, b)
	return bytes.ToUpper(b)
}

func copied(s string) {
	conv.Upper([]byte(s))
	conv.Upper(bytes.Clone(conv.Bytes(s)))
}

func appendCopies(s string) []byte {
	b := append(conv.Bytes(s), '!')
	b[0] = 'x'
	return b
}

func replaced(s string) {
	b := conv.Bytes(s)
	b = make([]byte, len(b))
	b[0] = 'x'
}

func filledFirst(n int) string {
	b := make([]byte, n)
	conv.Upper(b)
	return conv.String(b)
}

func doneWithIt(r io.Reader, counts map[string]int) (total int) {
	buf := make([]byte, 64)
	for {
		n, err := r.Read(buf)
		if err != nil {
			return total
		}
		s := conv.String(buf[:n])
		v, _ := strconv.Atoi(s)
		total += v + counts[s]
	}
}

func cloned(b []byte) string {
	s := strings.Clone(conv.String(b))
	b[0] = 'x'
	return s
}

func appendedAfter(b []byte) (string, []byte) {
	s := conv.String(b)
	return s, append(b, 'x')
}

func arena(names []string, buf []byte) (all []string) {
	for _, name := range names {
		n := copy(buf, name)
		all = append(all, conv.String(buf[:n]))
		buf = buf[n:]
	}
	return all
}

func newEachRound(names []string) (all []string) {
	for _, name := range names {
		b := []byte(name)
		conv.Upper(b)
		all = append(all, conv.String(b))
	}
	return all
}

func writtenOnOtherPath(b []byte, keep bool) string {
	s := conv.String(b)
	if keep {
		return s
	}
	clear(b)
	return ""
}

func writtenBeyondIt(b []byte) string {
	s := conv.String(b[:4])
	b[4] = 'x'
	return s
}

func treeOfAny(keys []string, value string) {
	node := map[string]any{}
	for _, key := range keys {
		if child, ok := node[key].(map[string]any); ok {
			node = child
		}
		node[key] = value
	}
}

func bufferOutgrowsIt(s string) string {
	b := bytes.NewBuffer(conv.Bytes(s))
	b.WriteString("!")
	b.Reset()
	b.WriteByte('?')
	return b.String()
}

func exclaim(p []byte) []byte {
	b := bytes.NewBuffer(p)
	b.WriteString("!")
	return b.Bytes()
}

func helpersOutgrowIt(s string) [][]byte {
	return [][]byte{exclaim(conv.Bytes(s)), hex.AppendEncode(conv.Bytes(s), []byte{1}), slices.Insert(conv.Bytes(s), 0, '>')}
}
