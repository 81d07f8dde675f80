package stream

import (
	"bytes"
	"io"
)

// A Replacer is an io.Writer that replaces a pattern in all that is written to
// it, also where a match spans several writes. Writing allocates nothing.
type Replacer struct {
	w          io.Writer
	find, repl []byte
	overlaps   []int // overlaps[n] is overlap(find[:n])
	held       int   // find[:held] was written to us, and not yet passed on
	err        error // the first error from w
}

// NewReplacer returns a Replacer that writes to w. Call Flush after the last write.
func NewReplacer(w io.Writer, find, repl []byte) *Replacer {
	r := &Replacer{w: w, find: bytes.Clone(find), repl: bytes.Clone(repl), overlaps: make([]int, len(find))}
	for n := 2; n < len(find); n++ {
		k := r.overlaps[n-1]
		for k > 0 && find[k] != find[n-1] {
			k = r.overlaps[k]
		}
		if find[k] == find[n-1] {
			k++
		}
		r.overlaps[n] = k
	}
	return r
}

// Write passes p on, holding back an ending that may be the start of a match.
// Once the underlying writer has failed, every call returns 0 and its error.
func (r *Replacer) Write(p []byte) (int, error) {
	rest := p
	for r.held > 0 && len(rest) > 0 {
		rest = r.step(rest)
	}
	// With nothing held, bytes.Index can search far faster than step.
	for len(r.find) > 0 {
		i := bytes.Index(rest, r.find)
		if i < 0 {
			break
		}
		r.emit(rest[:i])
		r.emit(r.repl)
		rest = rest[i+len(r.find):]
	}
	if len(rest) > 0 {
		r.held = r.startIn(rest)
		r.emit(rest[:len(rest)-r.held])
	}
	if r.err != nil {
		return 0, r.err
	}
	return len(p), nil
}

// Flush ends the stream by writing what is held back. The Replacer can then
// start another.
func (r *Replacer) Flush() error {
	r.emit(r.find[:r.held])
	r.held = 0
	return r.err
}

// step either extends the held match by p[0] or gives up part of it, and
// returns what is left of p.
func (r *Replacer) step(p []byte) []byte {
	if r.find[r.held] != p[0] {
		keep := r.overlaps[r.held]
		r.emit(r.find[:r.held-keep])
		r.held = keep
		return p
	}
	if r.held++; r.held == len(r.find) {
		r.emit(r.repl)
		r.held = 0
	}
	return p[1:]
}

// startIn returns the length of the longest start of find that p ends with.
func (r *Replacer) startIn(p []byte) int {
	n := 0
	for _, c := range p[len(p)-min(len(p), max(len(r.find)-1, 0)):] {
		for n > 0 && r.find[n] != c {
			n = r.overlaps[n]
		}
		if r.find[n] == c {
			n++
		}
	}
	return n
}

func (r *Replacer) emit(p []byte) {
	if r.err == nil && len(p) > 0 {
		_, r.err = r.w.Write(p)
	}
}
