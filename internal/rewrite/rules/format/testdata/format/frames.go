package cases

import (
	"bytes"
	"fmt"
)

// In each case, a large buffer would move into the frames of a recursion.

type sheet struct{ data [16 << 10]byte }

func (s *sheet) label() string {
	return fmt.Sprintf("sheet %x", s.data[:4]) // drop `s.data[:4]` reason `frame of throughReceiver`
}

func throughReceiver(depth int) int {
	var s sheet
	if depth == 0 {
		return 0
	}
	return len(s.label()) + throughReceiver(depth-1)
}

func tagOf(b []byte) string {
	return fmt.Sprintf("tag %x", b) // drop `b` reason `frame of throughTwoCalls`
}

func tagLength(b []byte) int { return len(tagOf(b)) }

func throughTwoCalls(depth int) int {
	var buf [16 << 10]byte
	if depth == 0 {
		return 0
	}
	return tagLength(buf[:4]) + throughTwoCalls(depth-1)
}

func markOf(b []byte) string {
	return fmt.Sprintf("mark %x", b) // drop `b` reason `frame of fromConstructor`
}

func newBlock() []byte { return make([]byte, 16<<10) }

func fromConstructor(depth int) int {
	if depth == 0 {
		return 0
	}
	return len(markOf(newBlock())) + fromConstructor(depth-1)
}

type cursor struct{ rest []byte }

func newCursor(b []byte) *cursor {
	return &cursor{b} // drop `&cursor{b}` rule `by-value` cause `returned` reason `frame of behindStruct`
}

func behindStruct(depth int) int {
	c := newCursor(make([]byte, 16<<10))
	if depth == 0 {
		return 0
	}
	return behindStruct(depth-1) + len(c.rest)
}

func behindParts(depth int) int {
	var buf [16 << 10]byte
	if depth == 0 {
		return 0
	}
	return len(bytes.Split(buf[:], []byte(","))) + behindParts(depth-1) // drop `bytes.Split(…` rule `split` reason `frame of behindParts`
}

func dumpOf(b []byte) string {
	return fmt.Sprintf("dump %x", b) // drop `b` reason `frame of behindDynamicCall`
}

func dumpLength(b []byte) int { return len(dumpOf(b)) }

func behindDynamicCall(again func() int) int {
	buf := []byte{16 << 10: 0}
	return dumpLength(buf) + again()
}
