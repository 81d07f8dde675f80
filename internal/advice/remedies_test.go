package advice_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/advice"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/record/heapprofile"
	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/result"
)

// TestRemedies checks, for each example, that unheap gives its remedy, that following
// the advice saves something, and that the code then does the same.
func TestRemedies(t *testing.T) {
	dir, examples := t.TempDir(), readExamples(t)
	writeModule(t, dir, examples)
	profile := filepath.Join(dir, "heap.pprof")
	alike := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-memprofile", profile, "-memprofilerate", "4096", "./after")
	alike.Dir = dir
	if output, err := alike.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}

	tool, err := gotool.Open(t.Context(), dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer tool.Close()
	run := func(v version) *measure.Measurement {
		m, err := measure.Tests(t.Context(), tool, measure.Options{
			Spec: measure.Spec{Patterns: []string{"./" + string(v)}}, Options: workload.Options{Bench: ".", Benchtime: "200x"},
			Lives: v == before, Branches: v == before,
		})
		if err != nil || !m.Complete() {
			t.Fatal(err, m.Problems)
		}
		return m
	}
	was, is, live := run(before), run(after), inUse(t, tool, profile)
	for _, e := range examples {
		find := func(m *measure.Measurement) *result.Workload {
			return m.Workloads[slices.IndexFunc(m.Workloads, func(w *result.Workload) bool { return w.Name == fmt.Sprint("Benchmark", e.id) })]
		}
		switch {
		case e.inUse:
			e.checkAdvice(t, slices.DeleteFunc(slices.Clone(live), func(s *result.Site) bool { return !strings.HasSuffix(s.Function, fmt.Sprint("_", e.id)) }))
		case e.retains || e.remedy.Name == result.NoRemedy:
			e.checkAdvice(t, find(was).Sites)
		case e.code[after] == "":
			t.Errorf("%s: there is no code after", e)
		default:
			e.checkAdvice(t, find(was).Sites)
			e.checkSaving(t, find(was), find(is))
		}
	}
}

func inUse(t *testing.T, tool *gotool.Tool, file string) []*result.Site {
	read := heapprofile.Options{InUse: true}
	profiles, err := heapprofile.Read(t.Context(), []string{file}, &read)
	if err != nil {
		t.Fatal(err)
	}
	m, err := measure.Profiles(t.Context(), tool, measure.Spec{Patterns: []string{"./before"}}, profiles, read)
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(m.Workloads[0].Sites, func(s *result.Site) bool { return !strings.HasPrefix(s.File, "before/") })
}

func (e *example) checkAdvice(t *testing.T, sites []*result.Site) {
	var seen []string
	for _, s := range sites {
		words := suffix.ReplaceAllString(fmt.Sprintf("%s | %s | %s | %s %s %s", s.Expr, s.Type, s.Cause, s.Reason, s.Advice, strings.Join(s.Notes, " ")), "")
		wrong := slices.ContainsFunc(e.says, func(line string) bool {
			phrase, absent := strings.CutPrefix(line, "!")
			return strings.Contains(words, phrase) == absent
		})
		teachesOther := e.first && slices.ContainsFunc(advice.Causes, func(c *advice.Cause) bool { return c.Example == e.remedy && c.Name != s.Cause })
		if s.Remedy == e.remedy.Name && !wrong && !teachesOther && (s.Steady || e.retains) {
			return
		}
		if s.Steady || e.retains {
			seen = append(seen, string(s.Remedy)+": "+words)
		}
	}
	t.Errorf("%s: no site has the remedy and says %q:\n%s", e, e.says, strings.Join(seen, "\n"))
}

func (e *example) checkSaving(t *testing.T, was, is *result.Workload) {
	old, now := was.SteadyAllocsPerOp, is.SteadyAllocsPerOp
	if e.remedy.Name == "shrink" {
		old, now = was.SteadyBytesPerOp, is.SteadyBytesPerOp
	}
	if now >= old {
		t.Errorf("%s: following the advice goes from %v to %v", e, old, now)
	}
}
