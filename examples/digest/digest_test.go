package digest

import (
	"math"
	"math/rand/v2"
	"testing"
)

const (
	number = 12345
	word   = "aajmtxaattdzsxnukawxwhmfotnm"
)

func TestNaive(t *testing.T) {
	if got := Naive(number); got != word {
		t.Errorf("Naive(%d) = %q, want %q", number, got, word)
	}
}

func TestStepsEqualNaive(t *testing.T) {
	steps := map[string]func(int) string{
		"Hoisted": Hoisted, "Modulo": Modulo, "Preallocated": Preallocated,
		"Sized": Sized, "Pooled": Pooled, "Chunked": Chunked,
		"Append": func(n int) string { return string(Append([]byte("x"), n)[1:]) },
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{number, 0, -1, math.MaxInt, math.MinInt, int(random.Int32()), int(random.Int32())} {
		want := Naive(n)
		for name, step := range steps {
			if got := step(n); got != want {
				t.Errorf("%s(%d) = %q, want %q", name, n, got, want)
			}
		}
	}
}

func BenchmarkNaive(b *testing.B) {
	for b.Loop() {
		Naive(number)
	}
}

func BenchmarkHoisted(b *testing.B) {
	for b.Loop() {
		Hoisted(number)
	}
}

func BenchmarkModulo(b *testing.B) {
	for b.Loop() {
		Modulo(number)
	}
}

func BenchmarkPreallocated(b *testing.B) {
	for b.Loop() {
		Preallocated(number)
	}
}

func BenchmarkSized(b *testing.B) {
	for b.Loop() {
		Sized(number)
	}
}

func BenchmarkPooled(b *testing.B) {
	Pooled(number) // fills the pool
	for b.Loop() {
		Pooled(number)
	}
}

func BenchmarkChunked(b *testing.B) {
	for b.Loop() {
		Chunked(number)
	}
}

func BenchmarkAppend(b *testing.B) {
	buf := make([]byte, 0, MaxLen)
	for b.Loop() {
		Append(buf, number)
	}
}

// Up to 32 bytes, append starts on the stack, so preallocating gains only for a
// longer word than that of number.
func BenchmarkLongWord(b *testing.B) {
	const long = 12351 // its word has 225 letters
	b.Run("Modulo", func(b *testing.B) {
		for b.Loop() {
			Modulo(long)
		}
	})
	b.Run("Preallocated", func(b *testing.B) {
		for b.Loop() {
			Preallocated(long)
		}
	})
}
