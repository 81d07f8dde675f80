package stream

import (
	"bytes"
	"fmt"
	"testing"
	"time"
)

func BenchmarkWindow(b *testing.B) {
	out := bytes.NewBuffer(make([]byte, 0, len(output)))
	for b.Loop() {
		out.Reset()
		Window(input, find, repl, out)
	}
}

// byPatternLength measures a step on both sides of the 32 bytes that the
// compiler sets aside on the stack for a make of variable size.
func byPatternLength(b *testing.B, replace step) {
	for _, length := range []int{32, 33} {
		b.Run(fmt.Sprint("find=", length), func(b *testing.B) {
			out := bytes.NewBuffer(make([]byte, 0, len(output)))
			for b.Loop() {
				out.Reset()
				replace(input, input[:length], repl, out)
			}
		})
	}
}

func BenchmarkDirect(b *testing.B) { byPatternLength(b, Direct) }
func BenchmarkFixed(b *testing.B)  { byPatternLength(b, Fixed) }

func BenchmarkMatch(b *testing.B) {
	out := bytes.NewBuffer(make([]byte, 0, len(output)))
	for b.Loop() {
		out.Reset()
		Match(input, find, repl, out)
	}
}

// BenchmarkReplacer writes 1 MB in pieces of 4 kB. It also times
// bytes.ReplaceAll on the same text, and reports its own speed as a multiple.
func BenchmarkReplacer(b *testing.B) {
	const size, piece = 1 << 20, 4 << 10
	line := []byte("It was late when elvis left the building, and the elves went home to their shelves.\n")
	text := bytes.Repeat(line, size/len(line)+1)[:size]
	out := bytes.NewBuffer(make([]byte, 0, size))
	r := NewReplacer(out, find, repl)
	var reference time.Duration
	b.SetBytes(size)
	for b.Loop() {
		out.Reset()
		for at := 0; at < size; at += piece {
			if _, err := r.Write(text[at : at+piece]); err != nil {
				b.Fatal(err)
			}
		}
		if err := r.Flush(); err != nil {
			b.Fatal(err)
		}

		b.StopTimer()
		start := time.Now()
		want := bytes.ReplaceAll(text, find, repl)
		if reference += time.Since(start); !bytes.Equal(out.Bytes(), want) {
			b.Fatal("the output differs from that of bytes.ReplaceAll")
		}
		b.StartTimer()
	}
	b.ReportMetric(float64(reference)/float64(b.Elapsed()), "x-ReplaceAll")
}
