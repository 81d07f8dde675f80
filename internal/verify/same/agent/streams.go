package agent

// This file is also pasted into the tests that show a difference, one declaration
// at a time. Every name in it holds "Stream", which is replaced to make it unique.

import (
	"errors"
	"io"
)

// ErrStream is the error of a reader or writer that fails.
var ErrStream = errors.New("broken stream")

// A StreamReader is a reader with no other method.
type StreamReader struct {
	text  string
	chunk int
	end   error
	eager bool
}

// NewStreamReader gives the text at most chunk bytes at a time, if that is
// positive. If it is eager, the last bytes come together with io.EOF.
func NewStreamReader(text string, chunk uint8, eager bool) *StreamReader {
	return &StreamReader{text, int(chunk), io.EOF, eager}
}

// BrokenStreamReader gives the text, and then fails.
func BrokenStreamReader(text string) *StreamReader { return &StreamReader{text: text, end: ErrStream} }

func (r *StreamReader) Read(p []byte) (int, error) {
	if r.chunk > 0 && len(p) > r.chunk {
		p = p[:r.chunk]
	}
	n := copy(p, r.text)
	if r.text = r.text[n:]; r.text == "" && (n == 0 || r.eager) {
		return n, r.end
	}
	return n, nil
}

// A StreamWriter is a writer that keeps what it is given.
type StreamWriter struct {
	data  []byte
	limit int
}

// NewStreamWriter takes everything.
func NewStreamWriter() *StreamWriter { return &StreamWriter{limit: -1} }

// BrokenStreamWriter takes limit bytes, and then fails.
func BrokenStreamWriter(limit uint8) *StreamWriter { return &StreamWriter{limit: int(limit)} }

func (w *StreamWriter) Write(p []byte) (int, error) {
	if room := w.limit - len(w.data); w.limit >= 0 && len(p) > room {
		w.data = append(w.data, p[:room]...)
		return room, ErrStream
	}
	w.data = append(w.data, p...)
	return len(p), nil
}

func (w *StreamWriter) String() string { return string(w.data) }

// DrainStream reads to the end, size+1 bytes at a time. How much one Read gives
// is the reader's own business.
func DrainStream(r io.Reader, size uint8) (string, error) {
	var all []byte
	for p := make([]byte, int(size)+1); len(all) < 1<<20; {
		n, err := r.Read(p)
		if all = append(all, p[:n]...); err != nil {
			return string(all), err
		}
	}
	return string(all[:1<<20]), nil
}
