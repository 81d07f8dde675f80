package work

import (
	"os"
	"runtime"
	"testing"
	"time"
)

var (
	sink  []byte
	small *[2]int
	total uint64
)

//go:noinline
func spin(n int) {
	x := total
	for i := 0; i < n; i, x = i+1, x*x+1 { // spin
	}
	total = x
}

func churn() {
	for range 200 {
		sink = make([]byte, 1<<20) // churn
	}
	runtime.GC()
}

func BenchmarkSetUp(b *testing.B) {
	churn()
	b.ResetTimer()
	for range b.N {
		spin(1 << 20) // call
	}
	b.StopTimer()
	churn()
}

// On Windows each of these goroutines waits in a system call, on a thread of its own.
func BenchmarkBlocked(b *testing.B) {
	for range 8 {
		r, w, _ := os.Pipe()
		defer w.Close()
		go r.Read(make([]byte, 1))
	}
	for b.Loop() {
		spin(1 << 20)
	}
}

func BenchmarkPaused(b *testing.B) {
	b.Run("a+b/c", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			runtime.GC()
			b.StartTimer()
			spin(1 << 10)
		}
	})
}

func BenchmarkCollects(b *testing.B) {
	for b.Loop() {
		runtime.GC()
	}
}

func BenchmarkOneLine(b *testing.B) {
	for b.Loop() {
		for range 5000 {
			small, sink = new([2]int), append(sink[:0:0], make([]byte, 4096)...)
		}
	}
}

func BenchmarkMostlyStopped(b *testing.B) {
	for range b.N {
		b.StopTimer()
		time.Sleep(time.Millisecond)
		b.StartTimer()
	}
}

func BenchmarkFailsAgain(b *testing.B) {
	if os.Getenv("UNHEAP_COST") != "" {
		b.Fatal("not twice")
	}
	for b.Loop() {
		small = new([2]int)
	}
}

func BenchmarkSwitches(b *testing.B) {
	ball := make(chan int)
	defer close(ball)
	go func() {
		for n := range ball {
			ball <- n
		}
	}()
	for b.Loop() {
		ball <- 1
		<-ball
	}
}
