package cases

import (
	"errors"
	"fmt"
	"strings"
	"sync"
)

type user struct {
	id   int
	tags [2]string
}

func (u *user) bump() { u.id++ }

func Find(users []user, id int) *user {
	for _, u := range users { // fix `u`
		u.bump()
		if u.id == id {
			return &u
		}
	}
	return nil
}

func Collect(ids []int) (odd []*int) {
	for _, id := range ids {
		n := id * 3 // fix `n`
		if n%2 != 0 {
			odd = append(odd, &n)
			n++
		}
	}
	return odd
}

func StillUsed(id int) (p *int, n int) {
	seen := id // refuse `seen`
	if id > 0 {
		p = &seen
	}
	seen++
	var shared int // refuse `shared`
	for i := range id {
		if i > 2 {
			p = &shared
			continue
		}
	}
	aliased := id // refuse `aliased` reason `also escapes`
	q := &aliased
	if id == 1 {
		*q = 7
		return &aliased, 0
	}
	var locked struct { // refuse `locked` reason `must not be copied`
		mu sync.Mutex
		n  int
	}
	if id == 2 {
		return &locked.n, 0
	}
	deferred := id // refuse `deferred` reason `also escapes`
	defer func() { deferred++ }()
	if id == 3 {
		return &deferred, 0
	}
	return p, n
}

type syntaxError struct {
	name string
	text []byte
}

func (e *syntaxError) Error() string { return fmt.Sprint(e.name, e.text) }

func Number(b []byte) (bool, error) {
	s := string(b) // fix `string(b)`
	if strings.Contains(s, ",") {
		return false, &syntaxError{name: s}
	}
	if s == "a" {
		return true, nil
	}
	return false, fmt.Errorf("unknown word %q", s)
}

func Lower(s string) (int, error) {
	buf := make([]byte, len(s)) // fix `make([]byte, len(s))` rule `cold-copy,stack-buffer`
	for i := range buf {
		if buf[i] = s[i] | 0x20; buf[i] > 0x7f {
			return 0, fmt.Errorf("100%% bad: %5q, % x and %v", buf[:i], buf, buf)
		}
	}
	return len(buf), nil
}

func kept(s string) *syntaxError {
	out := append(make([]byte, 0, 64), s...) // refuse `append(…` reason `could tell a copy`
	if len(out) > 5 {
		return &syntaxError{text: out}
	}
	return nil
}

// A parser that backtracks would copy the rest of its input at each try.
func tried(b []byte) error {
	return expect(string(b)) // refuse `string(b)` because `&syntaxError{name: rest}@rest` reason `far more`
}

func expect(rest string) error {
	if rest != "" {
		return &syntaxError{name: rest}
	}
	return nil
}

func clipped(b []byte) error {
	return quoteStart(string(b)) // refuse `string(b)` because `fmt.Errorf("%.9q", rest)@rest` reason `far more`
}

func quoteStart(rest string) error {
	if rest != "" {
		return fmt.Errorf("%.9q", rest)
	}
	return nil
}

func searched(next func() int) *[512]int {
	var table [512]int // drop `table` reason `frame of searched`
	if next() > 0 {
		return &table
	}
	return nil
}

// The value escapes in another function.
func Check(s string) error {
	return check([]byte(s)) // fix `[]byte(s)` because `fmt.Errorf(…@b`
}

func check(b []byte) error {
	if len(b) > 4 {
		return fmt.Errorf("%s is too long", b)
	}
	return nil
}

var last string

func Untaken(b []byte, trace bool) int {
	s := string(b) // fix `string(b)` because `s[1:]`
	if trace && s != "" {
		last = s[1:]
	}
	return strings.Count(s, "a")
}

func Shared(s string, in []byte) error {
	address := []byte(s) // refuse `[]byte(s)` reason `could tell a copy`
	if s == "never" {
		return fmt.Errorf("%p %d", address, len(address))
	}
	twice := []byte(s) // refuse `[]byte(s)` reason `could tell a copy`
	if len(s) == 1 {
		return errors.Join(&syntaxError{text: twice}, &syntaxError{text: twice})
	}
	borrowed := append(in, s...) // refuse `append(in, s...)` reason `could tell a copy`
	if len(s) == 2 {
		return &syntaxError{text: borrowed}
	}
	always := s + "!" // refuse `s + "!"`
	last = always
	return nil
}

func firstOf[T any](next func() (T, bool)) *T {
	v, ok := next() // refuse `v` reason `depends on a type parameter`
	if ok {
		return &v
	}
	return nil
}
