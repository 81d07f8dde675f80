package recorder

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"
)

// Skip, as a workload's ops in a plan, leaves the workload out.
const Skip = -1

// A Plan tells a test binary which benchmarks and top-level tests to run.
type Plan struct {
	// Short chooses the ops, in place of -test.benchtime, and stays within Limit
	// if that is not 0.
	Short bool
	Limit time.Duration
	// Gate chooses more ops, since diff and check must miss nothing. Recheck lets
	// a benchmark that seems to be warming up go beyond its Ops.
	Gate, Recheck bool
	// Only leaves out the workloads that Ops does not name.
	Only bool
	// KeepPools lets a benchmark's pools miss only when all their values are in use.
	KeepPools bool
	// Rounds, if not 0, has the tests run up to so many times, for the calls that they make.
	Rounds int
	// Ops holds, by name, the ops to run: 0 for the default, or Skip.
	Ops map[string]int
}

// Wants reports whether the plan runs a workload.
func (p Plan) Wants(name string) bool {
	ops, listed := p.Ops[name]
	return ops != Skip && (listed || !p.Only)
}

// Save writes the plan to a file, and returns the setting for the binary's
// environment.
func (p Plan) Save(file string) (string, error) {
	var text strings.Builder
	ops := map[string]int{}
	fmt.Fprintf(&text, "short %v\nonly %v\npools %v\nlimit %v\ngate %v\nrecheck %v\nrounds %v\n", p.Short, p.Only, p.KeepPools, p.Limit, p.Gate, p.Recheck, p.Rounds)
	if p.Only {
		// A sub-benchmark runs only if those around it do.
		for name, n := range p.Ops {
			for i, c := range name {
				if c == '/' && n != Skip {
					ops[name[:i]] = 0
				}
			}
		}
	}
	maps.Copy(ops, p.Ops)
	for _, name := range slices.Sorted(maps.Keys(ops)) {
		fmt.Fprintf(&text, "%d %q\n", ops[name], name)
	}
	return "UNHEAP_PLAN=" + file, os.WriteFile(file, []byte(text.String()), 0o600)
}
