package verify

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
)

const goodCode = `package m

import "fmt"

func Double(n int) int { return 2 * n }
func Steps() int       { return 100 }
func Known()           { fmt.Printf("%d", "already wrong") }
`

const worseCode = `package m

import "fmt"

func Fresh()           { fmt.Printf("%s", 1) }
func Double(n int) int { return n * n }
func Steps() int       { return 100000 }
func Known()           { fmt.Printf("%d", "already wrong") }
`

const tests = `package m

import (
	"fmt"
	"testing"
)

func TestDouble(t *testing.T) {
	for _, n := range []int{2, 3} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			if got := Double(n); got != n+n {
				t.Errorf("got %d", got)
			}
		})
	}
}

func TestAlwaysFails(t *testing.T) { t.Fail() }

func TestPanics(t *testing.T) { _ = make([]int, 7)[Double(3)] }

var sink int

func BenchmarkWork(b *testing.B) {
	b.Run("a (b|c)/d", func(b *testing.B) {
		fmt.Print("half a line")
		for b.Loop() {
			for i := range Steps() {
				sink += i
			}
		}
	})
	b.Run("unwanted", func(b *testing.B) { b.Fatal("ran") })
}
`

// versions returns a function that builds the module with the given m.go.
func versions(t *testing.T) func(code string) *Version {
	dir := t.TempDir()
	for name, text := range map[string]string{"go.mod": "module m\n\ngo 1.26\n", "m.go": goodCode, "m_test.go": tests} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	tool, err := gotool.Open(t.Context(), dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tool.Close)
	return func(code string) *Version {
		b, err := Build(t.Context(), tool.WithOverlay(gotool.Overlay{filepath.Join(dir, "m.go"): []byte(code)}), []string{"."})
		if err != nil {
			t.Fatal(err)
		}
		return b
	}
}

func names(o Outcomes) []string {
	var list []string
	for _, t := range o {
		list = append(list, t.Name)
	}
	return list
}

func TestVersions(t *testing.T) {
	build := versions(t)
	before, after := build(goodCode), build(worseCode)

	t.Run("build error", func(t *testing.T) {
		b := build("package m\n")
		if len(b.Problems) != 1 || !strings.Contains(b.Problems[0].Error, "undefined: Double") {
			t.Errorf("problems = %v, want the test's missing function", b.Problems)
		}
	})
	t.Run("vet", func(t *testing.T) {
		fresh, err := (&Verifier{Old: before}).GoVet(t.Context(), after)
		if err != nil || len(fresh) != 1 || !strings.Contains(fresh[0].Message, "%s") {
			t.Errorf("new: %v, %v", fresh, err)
		}
	})
	t.Run("tests", func(t *testing.T) {
		var v Verifier
		if _, err := exec.LookPath("env"); err == nil {
			v.Exec = []string{"env", "A=it's here", `B=a "word"`, `C='"`}
		}
		old, err1 := v.Test(t.Context(), before, TestOptions{})
		now, err2 := new(Verifier).Test(t.Context(), after, TestOptions{})
		if err1 != nil || err2 != nil {
			t.Fatal(err1, err2)
		}
		if got := names(old.Failed()); !slices.Equal(got, []string{"TestAlwaysFails"}) || old.Passed() != 2 {
			t.Errorf("before the change, %v failed and %d passed", got, old.Passed())
		}
		broken := now.BrokenSince(old)
		if got := names(broken); !slices.Equal(got, []string{"TestDouble/3", "TestPanics"}) {
			t.Fatalf("broken = %v", got)
		}
		if !strings.Contains(broken[0].Output, "got 9") || !strings.Contains(broken[1].Output, "index out of range") {
			t.Errorf("outputs: %q and %q", broken[0].Output, broken[1].Output)
		}
	})
	t.Run("time", func(t *testing.T) {
		id := result.ID{Package: "m", Kind: result.Benchmark, Name: "BenchmarkWork/a_(b|c)/d", Procs: 2}
		var v Verifier
		timings, err := v.Time(t.Context(), before, after, []result.ID{id}, TimeOptions{Each: time.Millisecond})
		if err != nil || len(v.Warnings) > 0 {
			t.Fatal(err, v.Warnings)
		}
		// The second version does a thousand times the work.
		if got := timings[id]; got == nil || got.Trend != result.Slower || got.Runs != 2*rounds {
			t.Errorf("timing = %+v", got)
		}
	})
}

func TestCompareTimes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	noisy := func(center, spread float64) []float64 {
		times := make([]float64, rounds)
		for i := range times {
			times[i] = center + spread*random.Float64()
		}
		return times
	}
	for _, c := range []struct {
		name          string
		before, after []float64
		want          result.Trend
	}{
		{"noise", noisy(100, 50), noisy(100, 50), result.Unclear},
		{"clear but tiny", noisy(100, 0.1), noisy(101, 0.1), result.Unclear},
		{"too few runs", []float64{100, 101}, []float64{50, 51}, result.Unclear},
		{"faster", noisy(100, 10), noisy(70, 10), result.Faster},
		{"slower", noisy(100, 10), noisy(130, 10), result.Slower},
	} {
		if got := compareTimes(c.before, c.after); got.Trend != c.want {
			t.Errorf("%s: %+v, want %s", c.name, got, c.want)
		}
	}
}
