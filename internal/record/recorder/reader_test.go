package recorder

import (
	"bytes"
	"errors"
	"io"
	"testing"
)

// report has one benchmark of 10 ops, whose one stack made 10 objects of 48 bytes.
const report = "H\x02go" + "B\x09benchmark\x01X\x02" + "C\x01\x01\x07\x00" + "F\x09\x01\x01f\x04f.go\x03\x00" +
	"S\x07\x01T\x30\x0a\xe0\x03\x00\x00\x30\x30\x00\x01\x09" + "W\x0a\x0a\xe0\x03\x00\x00" + "E\x02ok\x00" + "X"

func readAll(data []byte) (ended []*Recording, err error) {
	for r := NewReader(bytes.NewReader(data)); ; {
		rec, err := r.Next()
		if err != nil {
			return ended, err
		}
		if rec.Status != Running {
			ended = append(ended, rec)
		}
	}
}

func TestReader(t *testing.T) {
	ended, err := readAll([]byte(report))
	if !errors.Is(err, io.EOF) || len(ended) != 1 {
		t.Fatal(ended, err)
	}
	w := ended[0].Window()
	if s := w.Stacks[0]; w.N != 10 || w.EarlyN != 1 || s.Count != 10 || s.Early != 1 || s.Bytes != 480 || s.Frames[0].Line != 3 {
		t.Errorf("%+v, with %+v", w, s)
	}
	// A process that is killed in mid-report must not pass for one that finished.
	for cut := range len(report) - len("X") {
		if ended, _ := readAll([]byte(report[:cut])); len(ended) > 0 {
			t.Errorf("the first %d bytes gave a finished workload", cut)
		}
	}
}

func FuzzReader(f *testing.F) {
	f.Add([]byte(report))
	f.Fuzz(func(t *testing.T, data []byte) {
		ended, _ := readAll(data)
		for _, rec := range ended {
			if w := rec.Window(); w != nil && (w.N < 1 || w.EarlyN > w.N/2) {
				t.Errorf("the window has %d ops, and its checkpoint %d", w.N, w.EarlyN)
			}
		}
	})
}
