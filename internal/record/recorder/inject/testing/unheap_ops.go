//go:build ignore

// This file is added to package testing. It runs the tests, fuzz seeds and examples in
// rounds, one at a time, and has the calls that each one makes reported.

package testing

import (
	"runtime"
	"time"
)

// A test runs twice, and then again while all its runs have taken less than this.
const unheapRepeatTime, unheapGateRepeatTime = time.Second, 3 * time.Second

var unheapRounds struct {
	done int
	// spent holds the time of each test that is worth another run.
	spent map[string]time.Duration
	// name is that of the test which is running, as a workload has it, and test is nil for an example.
	name  string
	test  *common
	began time.Time
}

// unheapWantsRun decides on a test, fuzz test or example at the top level.
func unheapWantsRun(name string, names *matcher) bool {
	r := &unheapRounds
	if unheapPlan.rounds == 0 || r.name != "" {
		return true
	}
	unheapCount(name, names)
	_, again := r.spent[unheapName(name)]
	return unheapPlan.wants(unheapName(name)) && (again || r.done == 0 || runtime.UnheapFollowsCalls())
}

func unheapBeginRun(name string, test *common) {
	r := &unheapRounds
	if unheapPlan.rounds == 0 || r.name != "" || test != nil && test.level != 1 {
		return
	}
	if r.spent == nil {
		r.spent, runtime.UnheapKeepPools = map[string]time.Duration{}, !runtime.UnheapFollowsCalls()
	}
	r.name, r.test, r.began = unheapName(name), test, time.Now()
	if runtime.UnheapForgetCalls(); !runtime.UnheapFollowsCalls() {
		runtime.UnheapBegin("test", r.name, cpuList[0])
		runtime.UnheapSwitch(runtime.UnheapStart)
	}
}

func unheapEndTest(test *common) {
	if unheapRounds.test == test {
		unheapEndRun(unheapStatus(test), unheapOutput(test))
	}
}

func unheapEndExample(ok bool) {
	if ok {
		unheapEndRun("ok", "")
	} else {
		unheapEndRun("failed", "its output is not the one that it wants")
	}
}

func unheapEndRun(status, output string) {
	r, patience := &unheapRounds, unheapRepeatTime
	if r.name == "" {
		return
	} else if unheapPlan.gate {
		patience = unheapGateRepeatTime
	}
	calls := runtime.UnheapReportCalls()
	if r.spent[r.name] += time.Since(r.began); calls == 0 || status != "ok" || r.done > 0 && r.spent[r.name] > patience {
		delete(r.spent, r.name)
	}
	if r.name, r.test = "", nil; !runtime.UnheapFollowsCalls() {
		runtime.UnheapSwitch(runtime.UnheapStop)
		runtime.UnheapEnd(status, output)
	}
}

// unheapAnotherRound runs after the examples.
func unheapAnotherRound() bool {
	r := &unheapRounds
	if unheapPlan.rounds == 0 {
		return false
	}
	clear(unheapStarts)
	if r.done++; runtime.UnheapFollowsCalls() {
		return unheapFollowing.next()
	}
	return r.done < unheapPlan.rounds && len(r.spent) > 0
}

// unheapFollowState is a run that follows lives. Its first round is a rehearsal.
type unheapFollowState struct {
	done, goal int // in calls
	began      time.Time
}

var unheapFollowing unheapFollowState

// next reports whether to go on. The plan's rounds are the fewest to follow.
func (s *unheapFollowState) next() bool {
	calls := runtime.UnheapNextRound(true)
	switch s.done += calls; {
	case unheapRounds.done == 1 && calls == 0:
		return false
	case unheapRounds.done == 1:
		*s = unheapFollowState{goal: calls * unheapPlan.rounds, began: time.Now()}
		runtime.UnheapBegin("call", "", cpuList[0])
		runtime.UnheapSwitch(runtime.UnheapClear | runtime.UnheapStart)
		runtime.UnheapAim(s.goal + 1)
		return true
	case s.done < s.goal && calls > 0:
		return true
	}
	// This mark begins no op, but sees what the last one left.
	runtime.UnheapMarkCall()
	// What piles up within one run of a test is gone after it, so more runs would only hide that.
	if next, _, grows := unheapRunOn(max(s.done, 1), time.Since(s.began)); grows && next > s.done && calls > 0 && unheapPlan.rounds > 1 {
		s.goal = next
		runtime.UnheapAim(next + 1)
		return true
	}
	runtime.UnheapReportLives()
	unheapReport(max(s.done, 1))
	runtime.UnheapEnd("ok", "")
	return false
}
