package measure_test

import (
	"path/filepath"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/unheap/unheap/internal/atomicfile"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/result"
)

// hotCall returns a CPU profile in which main spends all its time in build.
func hotCall() *profile.Profile {
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}, Sample: []*profile.Sample{{Value: []int64{100}}}}
	for i, line := range []profile.Line{
		{Function: &profile.Function{Name: "main.build", StartLine: 11}, Line: 11},
		{Function: &profile.Function{Name: "main.main", StartLine: 13}, Line: 14},
	} {
		line.Function.ID = uint64(i + 1)
		p.Function = append(p.Function, line.Function)
		p.Location = append(p.Location, &profile.Location{ID: uint64(i + 1), Line: []profile.Line{line}})
	}
	p.Sample[0].Location = p.Location
	return p
}

// A profile makes the compiler inline a hot constructor, which changes the
// cause. The count and the explanation must both come from that build.
func TestProfileGuidedBuild(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "cpu.pgo")
	if err := atomicfile.Write(file, hotCall().Write); err != nil {
		t.Fatal(err)
	}
	for flag, want := range map[string]result.Cause{"-tags=": result.Returned, "-pgo=" + file: result.Stored} {
		tool, err := gotool.Open(t.Context(), situations, []string{flag})
		if err != nil {
			t.Fatal(err)
		}
		defer tool.Close()
		m, err := measure.Program(t.Context(), tool, measure.Options{Spec: measure.Spec{Patterns: []string{"./hot"}}}, workload.Launch{})
		if err != nil || !m.Complete() {
			t.Fatal(err, m)
		}
		if s := site(t, m.Workloads[0], "main.T"); s.Cause != want || s.Line != 11 {
			t.Errorf("with %s: %s on line %d", flag, s.Cause, s.Line)
		}
	}
}
