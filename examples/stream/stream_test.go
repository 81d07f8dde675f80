package stream

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
)

var (
	input  = []byte("abcelvisaElvisabcelviseelvisaelvisaabeeeelvise l v i saa bb e l v i saa elvi\nselvielviselvielvielviselvi1elvielviselvis")
	output = []byte("abcElvisaElvisabcElviseElvisaElvisaabeeeElvise l v i saa bb e l v i saa elvi\nselviElviselvielviElviselvi1elviElvisElvis")
	find   = []byte("elvis")
	repl   = []byte("Elvis")
)

type step func(data, find, repl []byte, out *bytes.Buffer)

// inWritesOf makes a step of a Replacer that gets its input in pieces.
func inWritesOf(t *testing.T, size int) step {
	return func(data, find, repl []byte, out *bytes.Buffer) {
		r := NewReplacer(out, find, repl)
		for piece := range slices.Chunk(data, size) {
			if n, err := r.Write(piece); n != len(piece) || err != nil {
				t.Fatalf("Write(%q) = %d, %v", piece, n, err)
			}
		}
		if err := r.Flush(); err != nil {
			t.Fatal(err)
		}
	}
}

func checkSteps(t *testing.T, data, find, repl, want []byte) {
	t.Helper()
	for name, replace := range map[string]step{
		"Window": Window, "Direct": Direct, "Fixed": Fixed, "Match": Match,
		"Replacer by 1": inWritesOf(t, 1), "Replacer by 3": inWritesOf(t, 3),
		"Replacer by 7": inWritesOf(t, 7), "Replacer at once": inWritesOf(t, len(data)+1),
	} {
		var out bytes.Buffer
		if replace(data, find, repl, &out); !bytes.Equal(out.Bytes(), want) {
			t.Fatalf("%s: %q to %q in %q\ngot  %q\nwant %q", name, find, repl, data, out.Bytes(), want)
		}
	}
}

func TestElvis(t *testing.T) { checkSteps(t, input, find, repl, output) }

func TestEmptyPatternMatchesNothing(t *testing.T) { checkSteps(t, input, nil, repl, input) }

func TestLongPattern(t *testing.T) {
	long := bytes.Repeat(input, 3)
	checkSteps(t, slices.Concat(input, long, find), long, repl, slices.Concat(repl, input, find))
}

// With two letters, most patterns overlap themselves, as aab and abab do.
func TestStepsEqualReplaceAll(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(least, most int) []byte {
		b := make([]byte, least+random.IntN(most-least+1))
		for i := range b {
			b[i] = "aab"[random.IntN(3)]
		}
		return b
	}
	checkSteps(t, []byte("aaabaab"), []byte("aab"), []byte("-"), []byte("a--"))
	for range 5000 {
		data, find, repl := text(0, 40), text(1, 7), text(0, 4)
		checkSteps(t, data, find, repl, bytes.ReplaceAll(data, find, repl))
	}
}

func TestReplacerReportsErrors(t *testing.T) {
	reader, writer := io.Pipe()
	reader.CloseWithError(io.ErrShortWrite)
	r := NewReplacer(writer, find, repl)
	if _, err := r.Write(input); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("Write gave %v", err)
	}
	if err := r.Flush(); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("Flush gave %v", err)
	}
}
