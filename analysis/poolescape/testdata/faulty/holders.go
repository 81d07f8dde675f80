package faulty

import "sync"

type summer struct{ input []byte }

func (s *summer) point(input []byte) { s.input = input }

func (s *summer) first() byte { return s.input[0] }

func pointedLast(s *summer) {
	line := lines.Get().(*[64]byte)
	defer lines.Put(line)
	s.point([]byte("a"))
	s.first()
	s.point(line[:]) // want "stored"
}

func runTooLate(s *summer) byte {
	line := lines.Get().(*[64]byte)
	s.point(line[:])
	lines.Put(line)
	return s.first() // want "used after"
}

func setByClosure() []byte {
	var kept []byte
	func() {
		line := lines.Get().(*[64]byte)
		defer lines.Put(line)
		kept = line[:]
	}()
	return kept // want "returned"
}

func sameFieldInClosure(later func(func() byte)) {
	line := lines.Get().(*[64]byte)
	s := summer{input: line[:]}
	lines.Put(line)
	later(func() byte { return s.input[0] }) // want "used after"
}

type tail struct{ all []byte }

func endOfReusedSlice(pool *sync.Pool, word []byte) []byte {
	t := pool.Get().(*tail)
	defer pool.Put(t)
	t.all = append(t.all[:0], word...)
	return t.all[len(t.all)-1:] // want "returned"
}
