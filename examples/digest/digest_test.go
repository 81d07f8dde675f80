package digest

import "testing"

const (
	number = 12345
	word   = "aajmtxaattdzsxnukawxwhmfotnm"
)

func TestNaive(t *testing.T) {
	if got := Naive(number); got != word {
		t.Errorf("Naive(%d) = %q, want %q", number, got, word)
	}
}

func BenchmarkNaive(b *testing.B) {
	for b.Loop() {
		Naive(number)
	}
}
