package digest_test

import (
	"testing"

	"github.com/unheap/unheap/examples/digest"
	"github.com/unheap/unheap/examples/digest/testdata/tempting"
)

func TestTemptingPassesAnOrdinaryTest(t *testing.T) {
	for n := range 5 {
		if want, got := digest.Chunked(n), tempting.Word(n); got != want {
			t.Errorf("Word(%d) = %q, want %q", n, got, want)
		}
	}
}

func TestTemptingCorruptsAnEarlierResult(t *testing.T) {
	want := digest.Chunked(12345)
	// A pool may drop a value, and under -race it often does.
	for range 50 {
		first := tempting.Word(12345)
		tempting.Word(54321)
		if first != want {
			t.Logf("%q became %q", want, first)
			return
		}
	}
	t.Error("the second call never changed the first one's result")
}
