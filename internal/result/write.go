package result

import (
	"bufio"
	"encoding/json"
	"io"
)

// WriteJSON writes one of unheap's documents as indented JSON.
func WriteJSON[Document any](w io.Writer, doc *Document) error {
	out := &indenter{out: bufio.NewWriterSize(w, 64<<10)}
	enc := json.NewEncoder(out)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(doc); err != nil {
		return err
	}
	return out.out.Flush()
}

// An indenter lays out compact JSON as it passes, since json.Indent would make
// copies of a large result. It also keeps a list of numbers on one line.
type indenter struct {
	out   *bufio.Writer
	depth int
	// opened is the bracket just written, whose layout the next byte decides.
	opened byte
	// flat is set in an empty object or list, and in a list of numbers.
	flat              bool
	inString, escaped bool
}

// Write leaves errors in the buffer, for Flush to report.
func (in *indenter) Write(data []byte) (int, error) {
	for _, c := range data {
		if in.opened != 0 {
			in.flat = c == '}' || c == ']' || in.opened == '[' && (c == '-' || '0' <= c && c <= '9')
			in.opened = 0
			in.newLine()
		}
		switch {
		case in.inString:
			in.inString, in.escaped = in.escaped || c != '"', !in.escaped && c == '\\'
			in.put(c)
		case c == '{' || c == '[':
			in.depth, in.opened = in.depth+1, c
			in.put(c)
		case c == '}' || c == ']':
			in.depth--
			in.newLine()
			in.flat = false
			in.put(c)
		case c == ',':
			in.put(c)
			in.newLine()
		case c == ':':
			in.put(c)
			in.put(' ')
		default:
			in.inString = c == '"'
			in.put(c)
		}
	}
	return len(data), nil
}

func (in *indenter) put(c byte) { _ = in.out.WriteByte(c) }

func (in *indenter) newLine() {
	if !in.flat {
		in.put('\n')
		for range in.depth {
			in.put(' ')
		}
	}
}
