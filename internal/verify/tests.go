package verify

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
)

// keptOutput bounds what is kept of one test's output, in bytes.
const keptOutput = 4 << 10

// TestOptions narrow a run of the tests. The zero value runs them all.
type TestOptions struct {
	// Packages holds the import paths to test, if not all that were built.
	Packages []string
	// Fresh ignores the results that the go command has cached.
	Fresh bool
}

// Outcomes holds how each test, subtest, example and test binary ended, in
// order of package and name. A test that a crash kept from starting is missing.
type Outcomes []result.TestOutcome

type testID struct{ pkg, name string }

// Test runs a version's tests and examples, but no benchmarks.
func (v *Verifier) Test(ctx context.Context, version *Version, opts TestOptions) (Outcomes, error) {
	var flags []string
	if v.TestTimeout > 0 {
		flags = append(flags, "-timeout="+v.TestTimeout.String())
	}
	if opts.Fresh {
		flags = append(flags, "-count=1")
	}
	if v.Short {
		flags = append(flags, "-short")
	}
	if len(v.Exec) > 0 {
		flags = append(flags, "-exec="+gotool.JoinCommand(v.Exec))
	}
	// The binary of a package that the user did not name may not know the user's own flags.
	standard := slices.DeleteFunc(slices.Clone(v.Args), func(arg string) bool {
		return !strings.HasPrefix(strings.TrimLeft(arg, "-"), "test.") || !strings.Contains(arg, "=")
	})
	var named, unnamed []string
	for _, target := range version.targets(opts.Packages) {
		if len(standard) < len(v.Args) && slices.Contains(v.Unnamed, target) {
			unnamed = append(unnamed, target)
		} else {
			named = append(named, target)
		}
	}
	log := testLog{tests: map[testID]*result.TestOutcome{}, builds: map[string]string{}}
	run := func(targets, args []string) error {
		if len(targets) == 0 {
			return nil
		}
		return version.build.Test(ctx, slices.Concat(targets, []string{"-args"}, args), flags, log.add)
	}
	err := cmp.Or(run(named, v.Args), run(unnamed, standard))
	return log.outcomes(), err
}

type testLog struct {
	tests  map[testID]*result.TestOutcome
	builds map[string]string
}

// framing matches the lines that package testing prints around a test's own.
var framing = regexp.MustCompile(`^\s*(=== [A-Z]+ |--- (PASS|FAIL|SKIP): |FAIL\s)`)

func (l *testLog) add(e gotool.TestEvent) {
	if e.Package == "" {
		l.builds[e.ImportPath] += e.Output
		return
	}
	id := testID{e.Package, e.Test}
	t := l.tests[id]
	if t == nil {
		t = &result.TestOutcome{Package: e.Package, Name: e.Test}
		l.tests[id] = t
	}
	switch e.Action {
	case "output":
		if !framing.MatchString(e.Output) && len(t.Output) < keptOutput {
			t.Output += e.Output
		}
	case "fail":
		t.Status = result.Failed
		t.Output += l.builds[e.FailedBuild]
	case "pass":
		// With -count in GOFLAGS, one failure outweighs any passes.
		t.Status = cmp.Or(t.Status, result.OK)
	case "skip":
		t.Status = cmp.Or(t.Status, result.Skipped)
	}
}

func (l *testLog) outcomes() Outcomes {
	all := make(Outcomes, 0, len(l.tests))
	for _, t := range l.tests {
		// A test that never ended was running when the binary died.
		t.Status = cmp.Or(t.Status, result.Failed)
		t.Output = strings.TrimRight(t.Output, "\n")
		if t.Status != result.Failed {
			t.Output = ""
		}
		all = append(all, *t)
	}
	slices.SortFunc(all, compareTests)
	return all
}

func compareTests(a, b result.TestOutcome) int {
	return cmp.Or(cmp.Compare(a.Package, b.Package), cmp.Compare(a.Name, b.Name))
}

// Status returns how the same test ended in o, or "" if it did not run.
func (o Outcomes) Status(t result.TestOutcome) result.Status {
	if i, ok := slices.BinarySearchFunc(o, t, compareTests); ok {
		return o[i].Status
	}
	return ""
}

// Passed returns the number of top-level tests and examples that passed.
func (o Outcomes) Passed() int {
	n := 0
	for _, t := range o {
		if t.Status == result.OK && t.Name != "" && !strings.Contains(t.Name, "/") {
			n++
		}
	}
	return n
}

// Report sums up a run that has no earlier one to be compared with.
func (o Outcomes) Report() *result.TestReport {
	return &result.TestReport{Passed: o.Passed(), Broken: []result.TestOutcome{}, Failing: o.Failed()}
}

// Failed returns the failures, without a test or binary that failed only
// because of a test within it.
func (o Outcomes) Failed() Outcomes {
	return o.failures(func(result.TestOutcome) bool { return true })
}

// BrokenSince returns the failures of tests that passed in before.
func (o Outcomes) BrokenSince(before Outcomes) Outcomes {
	return o.failures(func(t result.TestOutcome) bool { return before.Status(t) == result.OK })
}

func (o Outcomes) failures(keep func(result.TestOutcome) bool) Outcomes {
	var failed Outcomes
	outer := map[testID]bool{}
	for _, t := range o {
		if t.Status != result.Failed || !keep(t) {
			continue
		}
		failed = append(failed, t)
		for name := t.Name; name != ""; {
			name = name[:max(strings.LastIndex(name, "/"), 0)]
			outer[testID{t.Package, name}] = true
		}
	}
	return slices.DeleteFunc(failed, func(t result.TestOutcome) bool { return outer[testID{t.Package, t.Name}] })
}

// Packages returns the import paths of the tests' packages.
func (o Outcomes) Packages() []string {
	paths := make([]string, len(o))
	for i, t := range o {
		paths[i] = t.Package
	}
	return slices.Compact(paths)
}
