//go:build ignore

// This file is added to package testing. It reads the plan that
// recorder.Plan writes: which workloads to run, and for how many ops.

package testing

import (
	"os"
	"runtime"
	"strconv"
	"strings"
)

type unheapPlanFile struct {
	active bool
	short  bool           // choose short runs, in place of -test.benchtime
	only   bool           // leave out the workloads that are not listed
	pools  bool           // keep pools full during benchmarks
	ops    map[string]int // -1 to skip, 0 for the default
}

var unheapPlan = unheapReadPlan()

func unheapReadPlan() (plan unheapPlanFile) {
	const env = "UNHEAP_PLAN"
	file := os.Getenv(env)
	if file == "" || !runtime.UnheapEnabled() {
		return plan
	}
	os.Unsetenv(env)
	runtime.UnheapWarm()
	data, err := os.ReadFile(file)
	if err != nil {
		panic("unheap: " + err.Error())
	}
	plan.active, plan.ops = true, map[string]int{}
	for line := range strings.SplitSeq(string(data), "\n") {
		word, quoted, _ := strings.Cut(line, " ")
		plan.short = plan.short || word == "short"
		plan.pools = plan.pools || word == "pools"
		plan.only = plan.only || word == "only"
		if name, err := strconv.Unquote(quoted); err == nil {
			plan.ops[name], _ = strconv.Atoi(word)
		}
	}
	return plan
}

// wants reports whether to run a benchmark or a top-level test.
func (plan *unheapPlanFile) wants(name string) bool {
	if ops, listed := plan.ops[name]; listed {
		return ops >= 0
	}
	return !plan.only
}
