package cases

import (
	"errors"
	"strconv"
	"sync"
)

type lexer struct {
	text string
	pos  int
	rest []byte
	room [4]byte
}

func (l *lexer) skip() { l.pos++ }

func newLexer(text string) *lexer {
	l := &lexer{text: text} // fix `&lexer{text: text}`
	for l.pos < len(text) && text[l.pos] == ' ' {
		l.skip()
	}
	return l
}

func advance(l *lexer) { l.skip() }

func Lex(text string) (int, *lexer) {
	l := newLexer(text)
	advance(l)
	l.skip()
	return newLexer(text).pos + (*l).pos, l
}

var errEmpty = errors.New("empty")

func parse(text string) (*lexer, error) {
	if text == "" {
		return nil, errEmpty
	}
	n, err := strconv.Atoi(text)
	if err != nil {
		return nil, err
	}
	return &lexer{pos: n}, nil // fix `&lexer{pos: n}`
}

func Parse(text string) (int, error) {
	l, err := parse(text)
	if err != nil {
		return -1, err
	}
	return l.pos, nil
}

// Counter is handed out by pointer.
type Counter struct {
	mu     sync.Mutex
	Counts [3]int
}

func selfish() *lexer {
	l := new(lexer) // refuse `new(lexer)` reason `shares l`
	l.rest = l.room[:]
	return l
}

func locked() *Counter {
	return &Counter{} // refuse `&Counter{}` reason `must not be copied`
}

func optional(text string) *lexer {
	if text == "" {
		return nil
	}
	return &lexer{} // refuse `&lexer{}` reason `may see the nil`
}

func checked(text string) (*lexer, bool) {
	if text == "" {
		return nil, false
	}
	return &lexer{}, true // refuse `&lexer{}` reason `after a failure`
}

func Careless(text string) int {
	l, _ := checked(text)
	return l.pos + selfish().pos + optional(text).pos + locked().Counts[0]
}
