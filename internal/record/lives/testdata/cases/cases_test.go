package cases

import (
	"context"
	"sync"
	"testing"
	"time"
)

var sink *Node

func BenchmarkTemporaries(b *testing.B) {
	for b.Loop() {
		Scratch(20)
		Pairs(20)
		Triples(20)
		if Together(100) != 100 {
			b.Fatal("short")
		}
		Unused(4096)
	}
}

func BenchmarkResults(b *testing.B) {
	for i := 0; i < b.N; i++ {
		if _, err := Dropped(50); err != nil {
			b.Fatal(err)
		}
		sink = Sunk(50)
		var head *Node
		IntoVariable(&head)
		IntoUnnamed(new(Node))
		Half(40)
	}
}

func repeat(n int, f func()) {
	for range n {
		f()
	}
}

func BenchmarkHelper(b *testing.B) { repeat(b.N, func() { InHelper() }) }

func BenchmarkInnerLoop(b *testing.B) {
	for i := 0; i < b.N; {
		for range 1 << 30 {
			Escape(InnerLoop())
			i++
			if i >= b.N {
				return
			}
		}
	}
}

func BenchmarkBatches(b *testing.B) {
	for i := 0; i < b.N; i += 500 {
		Batches(500)
	}
}

func BenchmarkRoute(b *testing.B) {
	var r Router
	for b.Loop() {
		r.Route()
	}
}

func BenchmarkTiny(b *testing.B) {
	names := make([]string, 10)
	for b.Loop() {
		Tiny(names)
	}
}

func BenchmarkParallel(b *testing.B) {
	b.SetParallelism(4)
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			sink := Parallel(5)
			Escape(sink)
		}
	})
}

func BenchmarkOwnGoroutines(b *testing.B) {
	var wg sync.WaitGroup
	for range 4 {
		wg.Add(1)
		go func() {
			defer wg.Done()
			for range b.N / 4 {
				Escape(OwnGoroutines(5))
			}
		}()
	}
	wg.Wait()
}

func BenchmarkFan(b *testing.B) {
	for b.Loop() {
		var nodes [4]*Node
		Fan(nodes[:])
	}
}

func BenchmarkSend(b *testing.B) {
	work := make(chan *Node, 100)
	defer close(work)
	go Drain(work)
	for b.Loop() {
		Send(work)
	}
}

func TestCounted(t *testing.T) {
	if allocs := testing.AllocsPerRun(20, func() { Escape(Counted()) }); allocs != 2 {
		t.Fatal(allocs)
	}
}

func BenchmarkSeldom(b *testing.B) {
	for i := range b.N {
		Seldom(i)
	}
}

func BenchmarkCallback(b *testing.B) {
	for b.Loop() {
		Visit(func() { Escape(InCallback()) })
	}
}

func BenchmarkSizes(b *testing.B) {
	for i := range b.N {
		Collect(i)
		Buffered(100)
		Built(100)
	}
}

func BenchmarkSkewed(b *testing.B) {
	for i := range b.N {
		Skewed(i)
		Flags()
	}
}

func BenchmarkIndex(b *testing.B) {
	for b.Loop() {
		Index(3000)
	}
}

func BenchmarkRemember(b *testing.B) {
	s := NewServer()
	for i := range b.N {
		s.Remember(i)
	}
}

func BenchmarkRotate(b *testing.B) {
	s := NewServer()
	for i := 0; b.Loop(); i++ {
		s.Rotate(i)
	}
}

func BenchmarkLarge(b *testing.B) {
	c := Large{make([]*Node, 5000)}
	for i := range b.N {
		c.Put(i)
	}
}

func BenchmarkKept(b *testing.B) {
	for i := range b.N {
		Batch()
		Publish()
		Boxed(i)
		Queue()
		Register(i)
		Pin(i, 4096)
		Substring(i)
		Cancelled()
	}
}

func BenchmarkWhole(b *testing.B) {
	kept := make([][]byte, 8)
	for i := range b.N {
		Whole(i, kept)
	}
}

func BenchmarkPooled(b *testing.B) {
	for b.Loop() {
		Pooled()
	}
}

func BenchmarkGlobals(b *testing.B) {
	for i := range b.N {
		Log(i)
		Chain()
		Sometimes(i)
		Subscribe()
		Later()
	}
}

func BenchmarkForget(b *testing.B) {
	never := make(chan *Node)
	for b.Loop() {
		Forget(never)
	}
}

// These come after benchmarks that leak.
func BenchmarkUnrolled(b *testing.B) {
	ring := make([]*Node, 2000)
	for i := 0; i < b.N; i += 4 {
		Unrolled(ring, i/4)
	}
}

func TestFilled(t *testing.T) {
	cache, i := map[int]*Node{}, 0
	testing.AllocsPerRun(100, func() { Filled(cache, i); i++ })
}

func BenchmarkLimiter(b *testing.B) {
	l := &Limiter{events: map[string][]time.Time{}}
	for i := range b.N {
		l.Record(i)
	}
}

func BenchmarkScanner(b *testing.B) {
	var s Scanner
	file := append([]byte("key="), make([]byte, 4092)...)
	for b.Loop() {
		s.Scan(file)
	}
}

func BenchmarkCheck(b *testing.B) {
	ctx, cancel := context.WithCancel(b.Context())
	cancel()
	for b.Loop() {
		_ = Check(ctx)
	}
}

func BenchmarkReply(b *testing.B) {
	Reply(100)
	for i := 0; b.Loop(); i++ {
		if Reply(100); i == 3 {
			Reply(8 << 20)
		}
	}
}

func BenchmarkSelect(b *testing.B) {
	root := new(Channel)
	for b.Loop() {
		root.Select()
	}
}

func BenchmarkLoseOne(b *testing.B) {
	f := new(Flusher)
	for range b.N {
		f.LoseOne()
	}
}

func BenchmarkLoseMany(b *testing.B) {
	f := new(Flusher)
	for range b.N {
		f.LoseMany()
	}
}

func BenchmarkFail(b *testing.B) {
	for i := range b.N {
		Fail(i)
	}
}

func BenchmarkReplace(b *testing.B) {
	m := map[int]*Node{}
	for i := range b.N {
		Replace(m, i)
	}
	b.ResetTimer()
	for i := range b.N {
		Replace(m, i)
	}
}

func BenchmarkLinger(b *testing.B) {
	var releases [8]chan int
	for i := range b.N {
		if at := &releases[i%len(releases)]; *at != nil {
			*at <- 0
		} else {
			*at = make(chan int)
		}
		Linger(releases[i%len(releases)], 4096)
	}
}
