// Package agent is the part of unheap same that is compiled into the user's test
// binary, once for each version. It records the calls that tests make, or runs
// programs of calls and answers with what can be observed.
//
// An overlay adds it to the standard library, so it imports nothing else, and is
// free of the user's go line. Its values are the user's, hence any and reflect.
package agent

import (
	"bufio"
	"encoding/gob"
	"maps"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// A Registry is what generated code tells the agent about the package under test.
type Registry struct {
	// Users holds the import paths of the user's packages.
	Users []string
	// Funcs holds functions, Types nil pointers to types, and Errors the errors
	// that errors.Is is asked about, all by their Go expression.
	Funcs, Types map[string]any
	Errors       map[string]error
	// Recorded names the functions whose calls are recorded.
	Recorded []string
	// The first Changed of the Probes mark changed statements.
	Probes, Changed int
}

// hooks lead into the patched runtime. The overlay sets them.
var hooks = struct {
	// arm stops the process at any other goroutine's next system call or call of
	// C. In a trial it only takes note, and tried reports that.
	arm   func(trial bool)
	tried func() bool
	// goroutine identifies the caller's.
	goroutine func() uint64
	// allow sets the bytes left for large allocations, and returns what was left.
	allow      func(bytes int64) int64
	emptyPools func()
}{func(bool) {}, func() bool { return false }, func() uint64 { return 0 }, func(int64) int64 { return 0 }, func() {}}

// Start does what ModeSetting asks for. It is called by the package's last
// initializer, and returns unless it is to serve.
func Start(r *Registry) {
	mode := os.Getenv(ModeSetting)
	if mode == "" {
		return
	}
	_ = os.Unsetenv(ModeSetting) // a test may start its own binary
	// Even a pointer to os.Stdout that was taken earlier must not reach the driver.
	channel := *os.Stdout
	*os.Stdout = *os.Stderr
	_, _ = channel.WriteString(Greeting) // without a driver, the first message fails too
	out := gob.NewEncoder(&channel)
	if mode == Record {
		startRecording(r, out)
		return
	}
	maps.Copy(r.Funcs, Tests)
	go serve(r, gob.NewDecoder(bufio.NewReader(os.Stdin)), out) // this goroutine is tied to its thread
	select {}
}

// The limits of one run.
const (
	mostTime   = 2 * time.Second
	mostHeap   = 1 << 30
	mostLarge  = 64 << 20
	mostStack  = 128 << 20
	mostProbes = 2_000_000
)

// serve is the only goroutine that may make system calls, and runs no user code.
func serve(r *Registry, in *gob.Decoder, out *gob.Encoder) {
	_ = time.Now().String() // reads the time zone's file
	debug.SetMaxStack(mostStack)
	debug.SetGCPercent(400)
	hello := Hello{Reached: reached(r), Guarded: guardWorks()}
	hooks.arm(false)
	if out.Encode(hello) != nil || !hello.Guarded {
		os.Exit(1)
	}
	seen, tick := map[string]coverage{}, time.NewTicker(50*time.Millisecond)
	for {
		var req Request
		if in.Decode(&req) != nil {
			os.Exit(0)
		}
		if seen[req.Target] == nil {
			seen[req.Target] = make(coverage, r.Probes)
		}
		for _, trial := range req.Trials {
			answer := await(tick, mostTime+req.MoreTime, func(alive func()) Answer { return r.try(trial, &req, seen[req.Target], alive) })
			if out.Encode(answer) != nil || answer.End == OutOfTime {
				os.Exit(0)
			}
		}
	}
}

// guardWorks tries the guard on a harmless call, since nothing may run without it.
func guardWorks() bool {
	hooks.arm(true)
	done := make(chan struct{})
	go func() {
		_, _ = os.Lstat(os.Args[0])
		close(done)
	}()
	<-done
	return hooks.tried()
}

// await runs f in a goroutine, and gives up on it if the heap grows too large, or
// it goes too long without calling alive.
func await(tick *time.Ticker, limit time.Duration, f func(alive func()) Answer) Answer {
	done, beat := make(chan Answer, 1), make(chan struct{}, 1)
	go func() {
		answer := Answer{End: Undefined} // after runtime.Goexit
		defer func() { done <- answer }()
		answer = f(func() {
			select {
			case beat <- struct{}{}:
			default:
			}
		})
	}()
	for began := time.Now(); ; {
		select {
		case answer := <-done:
			return answer
		case <-beat:
			began = time.Now()
		case <-tick.C:
			if took := time.Since(began); took > limit || metric("/memory/classes/heap/objects:bytes") > mostHeap {
				return Answer{End: OutOfTime, Steps: int(running.Load()), Time: took}
			}
		}
	}
}

func metric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
