package faulty

import (
	"bufio"
	"bytes"
	"database/sql"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
)

func lines(r io.Reader) (all [][]byte) {
	sc := bufio.NewScanner(r)
	for sc.Scan() {
		all = append(all, sc.Bytes()) // want "a view of a reader's or buffer's memory is used after"
	}
	return all
}

type entry struct{ key, value []byte }

func entries(sc *bufio.Scanner, into map[string]entry) {
	for sc.Scan() {
		key, value, _ := bytes.Cut(bytes.TrimSpace(sc.Bytes()), []byte("=")) // want "a view"
		into[string(key)] = entry{key, value}
	}
}

type file struct{ lines [][]byte }

func (f *file) load(sc *bufio.Scanner) {
	for sc.Scan() {
		f.lines = append(f.lines, sc.Bytes()) // want "a view"
	}
}

func repeats(sc *bufio.Scanner) (n int) {
	var previous []byte
	for sc.Scan() {
		line := sc.Bytes() // want "a view"
		if bytes.Equal(line, previous) {
			n++
		}
		previous = line
	}
	return n
}

func send(sc *bufio.Scanner, out chan<- []byte) {
	for sc.Scan() {
		out <- sc.Bytes() // want "a view"
	}
}

func spawn(sc *bufio.Scanner, handle func([]byte)) {
	for sc.Scan() {
		go handle(sc.Bytes()) // want "a view"
	}
}

func pair(r *bufio.Reader) (string, error) {
	key, err := r.ReadSlice('=') // want "a view"
	if err != nil {
		return "", err
	}
	value, _, err := r.ReadLine()
	return string(key) + string(value), err
}

func body(r *bufio.Reader, into []byte) []byte {
	name, _, _ := r.ReadLine() // want "a view"
	io.ReadFull(r, into)
	return name
}

func peeked(r *bufio.Reader) string {
	magic, _ := r.Peek(4) // want "a view"
	rest, _ := r.ReadString(0)
	return fmt.Sprintf("%s %s", magic, rest)
}

func records(r *bufio.Reader) (all [][]byte) {
	for {
		record, err := r.Peek(4) // want "a view"
		if err != nil {
			return all
		}
		all = append(all, record)
		r.Discard(4)
	}
}

type conn struct{ r *bufio.Reader }

func (c *conn) line() ([]byte, error) {
	line, err := c.r.ReadSlice('\n')
	if err != nil {
		return nil, err
	}
	return line[:len(line)-1], nil
}

func (c *conn) request() (entry, error) {
	key, err := c.line() // want "a view"
	if err != nil {
		return entry{}, err
	}
	value, err := c.line()
	return entry{key, value}, err
}

func rewritten(buf *bytes.Buffer) string {
	buf.WriteString("a")
	first := buf.Bytes() // want "a view"
	buf.Reset()
	buf.WriteString("b")
	return string(first)
}

func printed(names []string) (all [][]byte) {
	var buf bytes.Buffer
	for _, name := range names {
		buf.Reset()
		fmt.Fprint(&buf, name)
		all = append(all, buf.Bytes()) // want "a view"
	}
	return all
}

func encoded(values []int) (all [][]byte) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	for _, v := range values {
		enc.Encode(v)
		all = append(all, buf.Bytes()) // want "a view"
		buf.Truncate(0)
	}
	return all
}

type namer struct{ buf bytes.Buffer }

func (n *namer) name(s string) []byte {
	n.buf.Reset()
	n.buf.WriteString(s)
	return n.buf.Bytes()
}

func (n *namer) same(a, b string) bool {
	first := n.name(a) // want "a view"
	return bytes.Equal(first, n.name(b))
}

func queue(buf *bytes.Buffer, more []byte) byte {
	head := buf.Next(4) // want "a view"
	buf.Write(more)
	return head[0]
}

func table(in io.Reader) (rows [][]string) {
	r := csv.NewReader(in)
	r.ReuseRecord = true
	for {
		row, err := r.Read() // want "a view"
		if err != nil {
			return rows
		}
		rows = append(rows, row)
	}
}

func column(rows *sql.Rows) (all [][]byte) {
	for rows.Next() {
		var raw sql.RawBytes
		rows.Scan(&raw) // want "a view"
		all = append(all, raw)
	}
	return all
}

func cell(rows *sql.Rows) []byte {
	defer rows.Close()
	var raw sql.RawBytes
	rows.Next()
	rows.Scan(&raw) // want "a view"
	return raw
}

func texts(d *xml.Decoder) (all [][]byte) {
	for {
		token, err := d.Token() // want "a view"
		if err != nil {
			return all
		}
		switch t := token.(type) {
		case xml.CharData:
			all = append(all, t)
		}
	}
}

func tokens(d *xml.Decoder) (all []xml.Token) {
	for {
		token, err := d.RawToken() // want "a view"
		if err != nil {
			return all
		}
		all = append(all, token)
	}
}
