package correct

import (
	"bufio"
	"bytes"
	"database/sql"
	"encoding/csv"
	"encoding/xml"
	"io"
	"slices"
)

func copies(sc *bufio.Scanner) (all [][]byte, text []string, joined []byte) {
	for sc.Scan() {
		line := sc.Bytes()
		own := make([]byte, len(line))
		copy(own, line)
		all = append(all, bytes.Clone(line), append([]byte(nil), line...), own, slices.Clone(line))
		text, joined = append(text, string(line)), append(joined, line...)
	}
	return all, text, joined
}

// A Scan that finds nothing has read nothing.
func last(sc *bufio.Scanner) (line []byte) {
	for sc.Scan() {
		line = sc.Bytes()
	}
	return line
}

func find(sc *bufio.Scanner) []byte {
	for sc.Scan() {
		if line := sc.Bytes(); len(line) > 0 {
			return line
		}
	}
	return nil
}

func two(a, b *bufio.Scanner) bool {
	for a.Scan() {
		line := a.Bytes()
		if !b.Scan() || !bytes.Equal(line, b.Bytes()) {
			return false
		}
	}
	return true
}

func inTurn(sc *bufio.Scanner, out chan<- []byte, done <-chan bool) {
	for sc.Scan() {
		out <- sc.Bytes()
		<-done
	}
}

type lexer struct {
	sc   *bufio.Scanner
	rest []byte
}

func (l *lexer) fill() bool {
	for l.sc.Scan() {
		if l.rest = l.sc.Bytes(); len(l.rest) > 0 {
			return true
		}
	}
	return false
}

func (l *lexer) skipTwo() {
	l.rest = l.sc.Bytes()
	l.sc.Scan()
}

// What Peek has shown can be read with no refill.
func consumed(r *bufio.Reader) byte {
	head, _ := r.Peek(4)
	r.ReadByte()
	r.Discard(3)
	return head[0]
}

func sniffed(r *bufio.Reader) byte {
	long, _ := r.Peek(8)
	short, _ := r.Peek(2)
	return long[0] + short[0]
}

func cut(line []byte, into [][]byte) {
	for i := range into {
		into[i], line, _ = bytes.Cut(line, []byte(","))
	}
}

func columns(sc *bufio.Scanner, use func(any)) {
	direct, helped := make([][]byte, 3), make([][]byte, 3)
	for sc.Scan() {
		for i := range direct {
			direct[i] = sc.Bytes()[i:]
		}
		cut(sc.Bytes(), helped)
		use(direct)
		use(helped)
	}
}

func buffered(r *bufio.Reader) []byte {
	line, _ := r.ReadSlice('\n')
	if r.Buffered() > 0 {
		r.Peek(1)
	}
	return line
}

func long(r *bufio.Reader) (line []byte) {
	for {
		part, more, _ := r.ReadLine()
		if line == nil && !more {
			return part
		}
		if line = append(line, part...); !more {
			return line
		}
	}
}

func read(r *bufio.Reader, keep bool) []byte {
	line, _ := r.ReadSlice('\n')
	if keep {
		return bytes.Clone(line)
	}
	return line
}

func both(r *bufio.Reader, keep bool) bool { return bytes.Equal(read(r, keep), read(r, false)) }

func added(buf *bytes.Buffer) byte {
	buf.Reset()
	buf.WriteString("head")
	head := buf.Bytes()
	buf.WriteString("tail")
	buf.Truncate(4)
	buf.WriteString("other")
	return head[0]
}

func shifted(buf *bytes.Buffer, n int) {
	rest := buf.Bytes()[n:]
	buf.Reset()
	buf.Write(rest)
}

func taken(buf *bytes.Buffer) []byte {
	all := buf.Bytes()
	buf.Reset()
	return all
}

func replaced(names []string) (all [][]byte) {
	var buf bytes.Buffer
	for _, name := range names {
		buf.Reset()
		buf.WriteString(name)
		all = append(all, buf.Bytes())
		buf = bytes.Buffer{}
	}
	return all
}

func fields(buf *bytes.Buffer) (a, b, rest []byte) { return buf.Next(1), buf.Next(2), buf.Bytes() }

func table(r *csv.Reader) (rows [][]string) {
	for {
		row, err := r.Read()
		if err != nil {
			return rows
		}
		rows = append(rows, row)
	}
}

func names(in io.Reader) (names []string, rows [][]string) {
	r := csv.NewReader(in)
	r.ReuseRecord = true
	for {
		row, err := r.Read()
		if err != nil {
			return names, rows
		}
		names, rows = append(append(names, row[0]), row...), append(rows, slices.Clone(row))
	}
}

func column(rows *sql.Rows) (all [][]byte) {
	defer rows.Close()
	var raw sql.RawBytes
	var own []byte
	for rows.Next() {
		rows.Scan(&raw, &own)
		all = append(all, own, bytes.Clone(raw))
	}
	return all
}

func tokens(d *xml.Decoder) (all []xml.Token) {
	for {
		token, err := d.Token()
		if err != nil {
			return all
		}
		switch t := token.(type) {
		case xml.StartElement:
			all = append(all, t, token)
		case xml.CharData:
			all = append(all, t.Copy())
		default:
			all = append(all, xml.CopyToken(token))
		}
	}
}

func emptiedOnly(buf *bytes.Buffer, w io.Writer) int {
	old := buf.Bytes()
	buf.Reset()
	left := buf.Bytes()
	w.Write(old)
	return len(left)
}
