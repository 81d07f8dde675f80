//go:build unix

package examples

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"math"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/unheap/unheap/internal/cli"
	"github.com/unheap/unheap/internal/result"
)

// routes holds the requests of the lesson's tests, and the benchmark that makes the same.
var routes = []struct {
	name, benchmark string
	targets         []string
}{
	{"GET /items/{id}", "BenchmarkGet", []string{"/items/tea-1", "/items/tea-9", "/items/tea"}},
	{"GET /search", "BenchmarkSearch", []string{"/search?q=tea", "/search?q=coffee"}},
	{"GET /healthz", "BenchmarkHealth", []string{"/healthz"}},
}

func TestService(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles net/http again")
	}
	t.Chdir("..")
	tested := decode(t, json.NewDecoder(bytes.NewReader(unheap(t, "-json", "-op", "http", "-lifetimes=false", "./examples/service"))))
	t.Run("output", func(t *testing.T) {
		if !strings.HasPrefix(tested.Go, "go1.26") {
			t.Skip("most of the lesson's allocations are the library's, which differ by release")
		}
		checkOutput(t, tested, read(t, "examples/service/README.md")+read(t, "docs/ops.md"))
	})
	t.Run("benchmarks", func(t *testing.T) {
		out := unheap(t, "-json", "-benchtime=3000x", "-lifetimes=false", "-branches=false", "./examples/service/testdata/compare")
		benchmarks := decode(t, json.NewDecoder(bytes.NewReader(out)))
		for _, route := range routes {
			got, want := named(t, tested, route.name), named(t, benchmarks, route.benchmark)
			t.Log(route.name, got.SteadyAllocsPerOp, want.SteadyAllocsPerOp, got.SteadyBytesPerOp, want.SteadyBytesPerOp)
			if math.Abs(got.SteadyAllocsPerOp/want.SteadyAllocsPerOp-1) > 0.02 || math.Abs(got.SteadyBytesPerOp/want.SteadyBytesPerOp-1) > 0.02 {
				t.Errorf("%s makes %v allocations and %v bytes, and its benchmark %v and %v",
					route.name, got.SteadyAllocsPerOp, got.SteadyBytesPerOp, want.SteadyAllocsPerOp, want.SteadyBytesPerOp)
			}
		}
	})
	t.Run("server", func(t *testing.T) {
		served := serve(t)
		for _, route := range routes {
			w := named(t, served, route.name)
			if w.N != clients*turns*len(route.targets) || w.Calls.Server == nil {
				t.Errorf("%s has %d requests, and net/http's part is %v", route.name, w.N, w.Calls.Server)
			}
			got, want := bySite(w), bySite(named(t, tested, route.name))
			for _, sites := range []map[string]float64{got, want} {
				for key := range sites {
					if math.Abs(got[key]-want[key]) > 0.02*max(want[key], 1) {
						t.Errorf("%s: %s makes %v allocations in the server, and %v in the tests", route.name, key, got[key], want[key])
					}
				}
			}
		}
	})
}

// bySite leaves out what the response's writer allocates, which is another in the tests.
func bySite(w *result.Workload) map[string]float64 {
	sites := map[string]float64{}
	for _, s := range w.Sites {
		if !slices.ContainsFunc(s.Via, func(f result.Frame) bool {
			return strings.Contains(f.Function, "(*ResponseRecorder).") || strings.Contains(f.Function, "(*response).")
		}) {
			sites[s.Key] += float64(s.SteadyCount) / float64(w.N)
		}
	}
	return sites
}

const clients, turns = 32, 50

// serve returns the report on a running server's load, without that on its start.
func serve(t *testing.T) *result.Result {
	reports, stdout := io.Pipe()
	messages, stderr := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		cli.Main([]string{"run", "-json", "-live", "-op", "http", "./examples/service/serve"}, nil, stdout, stderr)
		_, _ = stdout.Close(), stderr.Close()
	}()
	var said string
	lines := bufio.NewScanner(messages)
	for !strings.HasPrefix(lines.Text(), "http://127.0.0.1:") {
		if said += lines.Text() + "\n"; !lines.Scan() {
			t.Fatal("the server did not start:", said)
		}
	}
	server := lines.Text()
	go func() { _, _ = io.Copy(io.Discard, messages) }()
	signal := func(sig syscall.Signal) {
		if err := syscall.Kill(os.Getpid(), sig); err != nil {
			t.Fatal(err)
		}
	}
	defer func() {
		signal(syscall.SIGTERM)
		_, _ = io.Copy(io.Discard, reports)
		<-done
	}()
	documents := json.NewDecoder(reports)
	// await asks until the signals before, and the last answers, have had their effect.
	await := func(requests int) *result.Result {
		for range 100 {
			signal(syscall.SIGUSR1)
			r, n := decode(t, documents), 0
			for _, w := range r.Workloads {
				if w.Kind == result.Request {
					n += w.N
				}
			}
			if n == requests {
				return r
			}
		}
		t.Fatalf("no report has %d requests", requests)
		return nil
	}
	await(load(t, server))
	signal(syscall.SIGUSR2)
	await(0)
	return await(load(t, server))
}

func load(t *testing.T, server string) (requests int) {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}
	defer client.CloseIdleConnections()
	var targets []string
	for _, route := range routes {
		targets = append(targets, route.targets...)
	}
	var wg sync.WaitGroup
	for range clients {
		wg.Go(func() {
			for _, target := range slices.Repeat(targets, turns) {
				resp, err := client.Get(server + target)
				if err != nil {
					t.Error(err)
					return
				}
				_, _ = io.Copy(io.Discard, resp.Body)
				_ = resp.Body.Close()
			}
		})
	}
	wg.Wait()
	return clients * turns * len(targets)
}

func decode(t *testing.T, documents *json.Decoder) *result.Result {
	r := new(result.Result)
	if err := documents.Decode(r); err != nil {
		t.Fatal(err)
	}
	return r
}

func named(t *testing.T, r *result.Result, name string) *result.Workload {
	i := slices.IndexFunc(r.Workloads, func(w *result.Workload) bool { return w.Name == name })
	if i < 0 {
		t.Fatalf("there is no workload %s", name)
	}
	return r.Workloads[i]
}
