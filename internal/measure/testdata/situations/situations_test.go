package situations

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"testing"
	"time"
)

var (
	tiny  *int32
	chunk []byte
	large = 1 << 40 >> 20
)

func BenchmarkTiny(b *testing.B) {
	for range b.N {
		tiny = new(int32)
	}
}

func BenchmarkBytes(b *testing.B) {
	for b.Loop() {
		chunk = make([]byte, 33)
		chunk = make([]byte, 40_000)
		sink = new([100]*int)
	}
}

func BenchmarkSetUp(b *testing.B) {
	for range 500 {
		sink = new([64]byte)
	}
	b.ResetTimer()
	for range b.N {
	}
}

func BenchmarkTimedSetUp(b *testing.B) {
	for range 50 {
		sink = new([64]byte)
	}
	for range b.N {
		sink = new([16]byte)
	}
}

func BenchmarkPaused(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		sink = new([64]byte)
		b.StartTimer()
		sink = new([16]byte)
	}
}

func BenchmarkNineInTen(b *testing.B) {
	for i := range b.N {
		if i%10 != 9 {
			sink = new([16]byte)
		}
	}
}

func BenchmarkPrints(b *testing.B) {
	b.Run("size-1", func(b *testing.B) {
		fmt.Println("BenchmarkFake-2 1 1 ns/op 99 B/op 99 allocs/op")
		b.ResetTimer()
		for range b.N {
			sink = new([16]byte)
		}
	})
}

func BenchmarkGo(b *testing.B) {
	var started sync.WaitGroup
	release := make(chan struct{})
	for range b.N {
		started.Add(1)
		go func() { started.Done(); <-release }()
	}
	started.Wait()
	b.StopTimer()
	close(release)
}

func BenchmarkManyStacks(b *testing.B) {
	for i := range b.N {
		for j := range 64 {
			walk(i*64+j, 16)
		}
	}
}

// BenchmarkIrregular has stacks that differ only in one frame, and sizes on both sides of the tiny ones' limit.
func BenchmarkIrregular(b *testing.B) {
	for i := range b.N {
		walk(max(i%2, i%5/4), 1)
		chunk = make([]byte, 1+i/2%50)
	}
}

func BenchmarkDeep(b *testing.B) {
	for range b.N {
		walk(0, 1000)
	}
}

func BenchmarkParallel(b *testing.B) {
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			runtime.KeepAlive(Wrap([4]int{}))
		}
	})
}

func BenchmarkNeighbour(b *testing.B) {
	stop, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for {
			select {
			case <-stop:
				return
			default:
				runtime.KeepAlive(Wrap([8]int{}))
			}
		}
	}()
	b.ResetTimer()
	time.Sleep(5 * time.Millisecond)
	b.StopTimer()
	close(stop)
	<-done
}

var pool = sync.Pool{New: func() any { return new([128]byte) }}

func BenchmarkNoise(b *testing.B) {
	var lazy map[int]int
	var log []int
	for i := range b.N {
		if lazy == nil {
			lazy = map[int]int{1: 1}
			sink = lazy
		}
		if i%250 == 0 {
			runtime.GC()
			runtime.GC()
		}
		pool.Put(pool.Get())
		log = append(log, i)
	}
}

func BenchmarkNames(b *testing.B) {
	for range b.N {
		Wrap(tiny)
		sink = uint64(large)
		time.NewTimer(time.Hour).Stop()
	}
}

func TestLine(t *testing.T) {
	if got := Line(); got != 28 {
		t.Errorf("runtime.Caller says line %d", got)
	}
}

func TestRunsItself(t *testing.T) {
	if os.Getenv("CHILD") != "" {
		sink = new([4096]byte)
		return
	}
	cmd := exec.Command(os.Args[0], "-test.run=TestRunsItself")
	cmd.Env = append(os.Environ(), "CHILD=1")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
}
