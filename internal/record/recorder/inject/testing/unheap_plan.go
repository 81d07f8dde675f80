//go:build ignore

// This file is added to package testing. It reads the plan that
// recorder.Plan writes: which workloads to run, and for how many ops.

package testing

import (
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// The fields are those of recorder.Plan.
type unheapPlanFile struct {
	active             bool
	short, only, pools bool
	gate, recheck      bool
	limit              time.Duration
	rounds             int
	ops                map[string]int // -1 to skip, 0 for the default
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
		switch key, value, _ := strings.Cut(line, " "); key {
		case "short":
			plan.short = value == "true"
		case "only":
			plan.only = value == "true"
		case "pools":
			plan.pools = value == "true"
		case "limit":
			plan.limit, _ = time.ParseDuration(value)
		case "rounds":
			plan.rounds, _ = strconv.Atoi(value)
		case "gate":
			plan.gate = value == "true"
		case "recheck":
			plan.recheck = value == "true"
		default:
			if name, err := strconv.Unquote(value); err == nil {
				plan.ops[name], _ = strconv.Atoi(key)
			}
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

// unheapStarts counts how often each top-level test or benchmark has come up.
// A package and its external tests may share a name, and TestMain may call Run twice.
var unheapStarts = map[string]int{}

func unheapCount(name string, names *matcher) {
	if unheapStarts[name]++; unheapStarts[name] > 1 {
		names.clearSubNames() // or the names within it would depend on whether the first one ran
	}
}

// unheapName returns a workload's name, as result.Repeat makes it.
func unheapName(name string) string {
	top, _, _ := strings.Cut(name, "/")
	repeat := unheapStarts[top] - 1
	if repeat < 1 {
		return name
	}
	return top + "#" + strconv.Itoa(repeat/10) + strconv.Itoa(repeat%10) + name[len(top):]
}
