package cases

import (
	"bytes"
	"fmt"
	"io"
)

func Lines(rows [][]string) (out []string) {
	for _, row := range rows {
		var line []byte
		for _, cell := range row {
			line = append(line, cell...) // fix `append(line, cell...)`
		}
		out = append(out, string(line))
	}
	return out
}

func Sized(sizes []int, words []string) (sum int) {
	for _, n := range sizes {
		counts := make([]int, n) // fix `make([]int, n)`
		for i := range counts {
			counts[i] += i
			sum += counts[i] + cap(counts)
		}
	}
	for _, w := range words {
		buf := make([]byte, 0, len(w)) // fix `make([]byte, 0, len(w))`
		buf = append(buf, w...)
		sum += bytes.Count(buf, []byte("a"))
	}
	for _, w := range words {
		buf := make([]byte, 1<<17) // fix `make([]byte, 1<<17)`
		copy(buf, w)
		sum += int(buf[1])
	}
	return sum
}

func distinct(rows [][]string) (counts []int) {
	for _, row := range rows {
		seen := make(map[string]bool, len(row))
		for _, cell := range row {
			seen[cell] = true // refuse `seen[cell]` reason `slow down all later`
		}
		counts = append(counts, len(seen))
	}
	return counts
}

func Render(names []string, out *bytes.Buffer) {
	for i, name := range names {
		var b bytes.Buffer // fix `b`
		fmt.Fprintf(&b, "%d:", i)
		b.WriteString(name)
		out.Write(b.Bytes())
	}
}

func Refused(words []string, w io.Writer) (all [][]byte, n int) {
	var previous []byte
	for _, word := range words {
		kept := make([]byte, len(word)) // refuse `make([]byte, len(word))` reason `may outlive the round`
		all = append(all, kept)
		carried := make([]byte, len(word)) // refuse `make([]byte, len(word))` reason `outlives the round in previous`
		n += copy(carried, previous)
		previous = carried
		var maybe []byte
		maybe = append(maybe, word...) // refuse `append(maybe, word...)` reason `tells a nil slice`
		if maybe == nil {
			n++
		}
		var cloned []byte
		cloned = append(cloned, word...) // refuse `append(cloned, word...)` reason `tells a nil slice`
		all = append(all, bytes.Clone(cloned))
		var lent []byte
		lent = append(lent, word...) // refuse `append(lent, word...)` reason `other code uses`
		lent = all[0]
		var sent bytes.Buffer
		sent.WriteString(word) // refuse `sent.WriteString(word)` reason `may outlive the round`
		w.Write(sent.Bytes())
		later := make([]int, len(word)) // refuse `make([]int, len(word))` reason `may outlive the round`
		defer func() { n += len(later) }()
	}
	return all, n
}
