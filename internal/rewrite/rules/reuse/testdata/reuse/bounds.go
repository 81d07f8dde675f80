package cases

import (
	"bytes"
	"fmt"
	"io"
	"strings"
)

// The largest round's array must not stay while the loop waits or recurses.

func served(requests chan string, r io.ByteReader) (n int) {
	for request := range requests {
		var buf bytes.Buffer
		buf.WriteString(request) // refuse `buf.WriteString(request)` reason `during requests`
		n += buf.Len()
	}
	for {
		size, err := r.ReadByte()
		if err != nil {
			return n
		}
		cells := make([]int, int(size)) // refuse `make([]int, int(size))` reason `during r.ReadByte()`
		n += len(cells)
	}
}

type tree struct {
	text     string
	children []*tree
}

func (t *tree) commas() (n int) {
	for _, child := range t.children {
		var text []byte
		text = append(text, child.text...) // refuse `append(…` reason `during child.commas()`
		n += bytes.Count(text, []byte(",")) + child.commas()
	}
	return n
}

// It moves out of the inner loop alone.
func batches(c chan []string) (n int) {
	for batch := range c {
		for _, word := range batch {
			var text []byte
			text = append(text, word...) // fix `append(…`
			n += bytes.Count(text, []byte(","))
		}
	}
	return n
}

func stale(rows [][]string) (n int) {
	for _, row := range rows {
		var upper []string
		for _, cell := range row {
			upper = append(upper, strings.ToUpper(cell)) // refuse `append(…` reason `keep other memory alive`
		}
		n += len(upper)
	}
	return n
}

// A large array is not made until a round needs it.
func Rarely(text string) (n int, err error) {
	for line := range strings.Lines(text) {
		if line == "a" {
			return 0, fmt.Errorf("bad line %q", line)
		}
		if strings.HasPrefix(line, "0") {
			buf := make([]byte, 0, 1<<17) // fix `make([]byte, 0, 1<<17)`
			buf = append(buf, line...)
			n += len(buf)
		}
	}
	return n, nil
}
