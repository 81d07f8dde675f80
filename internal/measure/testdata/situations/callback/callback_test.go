package callback

import "testing"

func BenchmarkCallback(b *testing.B) {
	for range b.N {
		Call()
	}
}
