package same

import (
	"context"
	"fmt"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/verify/same/agent"
	"github.com/unheap/unheap/internal/verify/same/inputs"
)

// runTests writes a Go test for each finding, and keeps the findings whose test
// passes on the old version and fails on the new. The tests too run under the guard.
func (h *host) runTests(ctx context.Context) error {
	for _, t := range h.targets {
		h.findingOf(t)
	}
	for _, race := range []bool{false, true} {
		tests := map[*finding]inputs.Test{}
		for _, f := range h.findings {
			if (f.kind == dataRace) == race {
				tests[f] = h.Test(testName(f.target), f.program, f.check)
			}
		}
		if len(tests) == 0 {
			continue
		}
		h.c.doing("running a test of each difference in %s", h.path())
		workers, err := h.linkTests(ctx, tests, race)
		if err != nil {
			return err
		}
		for f, test := range tests {
			if shows, err := showsDifference(ctx, workers, test.Name, f.kind); err != nil {
				return err
			} else if shows {
				f.difference = h.describe(f, test)
			}
		}
	}
	h.findings = slices.DeleteFunc(h.findings, func(f *finding) bool {
		if f.difference == nil {
			f.target.doubt = fmt.Sprintf("a difference of kind %s was seen, but a test of it did not confirm it", f.kind)
		}
		return f.difference == nil
	})
	return nil
}

func testName(t *target) string {
	name := strings.TrimPrefix(t.Key(), t.File.Pkg.Types.Path())
	words := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("().*'", r) })
	for i, word := range words {
		if !token.IsExported(word) { // parse and Parse may both differ
			words[i] = "_" + word + "_"
		}
	}
	return "TestSame" + strings.TrimSuffix(strings.Join(words, ""), "_")
}

// linkTests builds both versions with some tests. It deletes those that do not compile.
func (h *host) linkTests(ctx context.Context, tests map[*finding]inputs.Test, race bool) (workers pair, err error) {
	for _, s := range sides {
		for workers[s] == nil {
			files, infix := gotool.Overlay{}, func(t inputs.Test) string { return "_0" + t.Name + "0" }
			for _, test := range tests {
				files[h.file(s, infix(test))] = []byte(test.Guarded)
			}
			binary, err := h.link(ctx, s, race, files)
			if err == nil {
				workers[s] = h.newWorker(binary)
				break
			}
			n := len(tests)
			for f, test := range tests {
				if strings.Contains(err.Error(), filepath.Base(h.file(s, infix(test)))) {
					delete(tests, f)
				}
			}
			if len(tests) == n {
				return workers, err
			}
		}
	}
	return workers, nil
}

func showsDifference(ctx context.Context, workers pair, name string, kind agent.Kind) (bool, error) {
	req := agent.Request{Trials: []agent.Trial{{Program: agent.Program{{Name: name}}}}, Patient: true, Runs: 1}
	if kind != moreTime {
		req.MoreTime = patience / 2 // a test may repeat its input
	}
	if kind != dataRace && kind != moreTime && kind != moreMemory {
		req.Runs = fewRuns
	}
	answers, err := workers.run(ctx, req, [2]int{req.Runs, 1})
	if workers.close(); err != nil {
		return false, err
	}
	old, now := answers[before][0], answers[after][0]
	return old.End == agent.Finished && !old.Unsteady && now.End != agent.Finished && now.End != agent.Invalid && now.End != agent.Stopped, nil
}

func (h *host) describe(f *finding, test inputs.Test) *result.Difference {
	return &result.Difference{
		Kind: string(f.kind), Entry: f.target.Name, Input: test.Input, Subject: test.Subject,
		Before: inputs.Brief(f.before), After: inputs.Brief(f.after), Blame: placeOf(h.Statements[f.blame]), Test: test.File,
	}
}
