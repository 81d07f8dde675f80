package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/result"
)

// Conclude orders d's workloads and draws its verdict. Call it again after
// adding to d.
func Conclude(d *result.Diff) {
	slices.SortStableFunc(d.Changes, func(a, b *result.Change) int { return cmp.Compare(a.Package, b.Package) })
	t := tallyOf(d)
	d.Failed = t.failed > 0 || d.Tests != nil && len(d.Tests.Broken) > 0 || len(d.Behaviour.Differences()) > 0
	var clauses []string
	switch {
	case d.Updated:
		clauses = append(t.updateClauses(), t.growthClauses("new growth is recorded")...)
	case d.Command == result.CheckCommand:
		clauses = append(t.budgetClauses(), t.growthClauses(startsToGrow)...)
	default:
		clauses = slices.Concat(t.allocationClauses(), t.growthClauses(startsToGrow), testClauses(d.Tests),
			mention(nil, len(d.Hazards), "new vet finding", "new vet findings"), behaviourClauses(d.Behaviour), t.timeClauses())
	}
	if t.otherTests > 0 && !d.Updated {
		clauses = append(clauses, "the tests changed for "+count(t.otherTests, "workload", "workloads"))
	}
	if !d.Complete() {
		clauses = append(clauses, count(len(d.Problems), "problem", "problems")+" left the job unfinished")
	}
	word := "ok"
	if d.Failed {
		word = "FAIL"
	} else if !d.Complete() {
		word = "INCOMPLETE"
	}
	d.Verdict = word + ": " + strings.Join(clauses, "; ")
}

func behaviourClauses(b *result.Behaviour) []string {
	if b == nil {
		return nil
	}
	clauses := mention(nil, len(b.Differences()), "difference in behaviour", "differences in behaviour")
	if len(clauses) == 0 {
		clauses = []string{"no difference in behaviour found"}
	}
	return mention(clauses, b.Count(result.Undecided), "changed function is undecided", "changed functions are undecided")
}

type tally struct {
	compared, failed, improved int
	// doubled and larger count the rises in bytes, in workloads that fail and that pass.
	// unmatched counts the limits without a workload.
	doubled, larger, unmatched int
	// outcomes counts the workloads with ops, and opless the other changes.
	outcomes, opless map[result.Outcome]int
	trends           map[result.Trend]int
	// leaks counts the workloads that have one with each outcome.
	leaks                 map[result.LeakOutcome]int
	notJudged, otherTests int
}

func tallyOf(d *result.Diff) tally {
	t := tally{outcomes: map[result.Outcome]int{}, opless: map[result.Outcome]int{}, trends: map[result.Trend]int{}, leaks: map[result.LeakOutcome]int{}}
	for _, c := range d.Changes {
		for _, outcome := range []result.LeakOutcome{result.LeakNew, result.LeakAllowed, result.LeakGone} {
			if c.HasLeak(outcome) {
				t.leaks[outcome]++
			}
		}
		if c.GrowthNotJudged != "" {
			t.notJudged++
		}
		if c.TestsDiffer() {
			t.otherTests++
		}
		if c.Failed() {
			t.failed++
		}
		switch {
		case c.Failed() && c.ByteRise == result.BytesDoubled:
			t.doubled++
		case c.Failed() && c.Outcome == result.Gone:
			t.unmatched++
		case !c.Failed() && c.ByteRise != "":
			t.larger++
		case !c.Failed() && c.Outcome == result.Fewer:
			t.improved++
		}
		if c.Time != nil {
			t.trends[c.Time.Trend]++
		}
		compared := c.Outcome == result.Same || c.Outcome == result.More || c.Outcome == result.Fewer
		if compared {
			t.compared++
		}
		switch {
		case c.Failed() && c.Outcome == result.Gone:
		case c.Kind.HasOps() || !compared && !c.Failed():
			t.outcomes[c.Outcome]++
		case compared:
			t.opless[c.Outcome]++
		default:
			t.opless[result.NotCompared]++
		}
	}
	return t
}

func (t tally) allocationClauses() []string {
	more, fewer := t.outcomes[result.More], t.outcomes[result.Fewer]
	total := more + fewer + t.outcomes[result.Same]
	all := count(total, "workload", "workloads")
	var clauses []string
	switch {
	case more > 0 && fewer > 0:
		clauses = append(clauses, fmt.Sprintf("steady allocations rose in %d of %s, and fell in %d", more, all, fewer))
	case more > 0:
		clauses = append(clauses, fmt.Sprintf("steady allocations rose in %d of %s", more, all))
	case fewer > 0:
		clauses = append(clauses, fmt.Sprintf("steady allocations fell in %d of %s, and rose in none", fewer, all))
	case total > 0:
		clauses = append(clauses, "steady allocations are unchanged in "+all)
	case t.compared == 0:
		clauses = append(clauses, "no workload could be compared")
	}
	if t.doubled > 0 {
		clauses = append(clauses, fmt.Sprint("steady bytes more than doubled in ", t.doubled))
	}
	clauses = t.largerClause(clauses)
	if n := t.compared - total; n > 0 {
		clauses = append(clauses, fmt.Sprintf("of %s without ops, which never fail a diff, %d made more allocations and %d fewer",
			count(n, "workload", "workloads"), t.opless[result.More], t.opless[result.Fewer]))
	}
	clauses = mention(clauses, t.opless[result.NotCompared], "measured test now fails", "measured tests now fail")
	return t.unpairedClauses(clauses)
}

func (t tally) budgetClauses() []string {
	// A mark can fail a workload that has no budget.
	all := count(max(t.compared, t.failed-t.unmatched), "workload", "workloads")
	var clauses []string
	switch {
	case t.failed > t.unmatched:
		clauses = append(clauses, fmt.Sprintf("%d of %s over budget", t.failed-t.unmatched, all))
	case t.compared > 0:
		clauses = append(clauses, all+" within budget")
	default:
		clauses = append(clauses, "no workload was held to a budget")
	}
	clauses = mention(clauses, t.unmatched, "limit matches no workload", "limits match no workload")
	clauses = mention(clauses, t.improved, "improved", "improved")
	return t.unpairedClauses(t.largerClause(clauses))
}

// growthClauses has fresh for its words on new leaks.
func (t tally) growthClauses(fresh string) (clauses []string) {
	add := func(n int, text string) {
		if n > 0 {
			clauses = append(clauses, text+" in "+count(n, "workload", "workloads"))
		}
	}
	add(t.leaks[result.LeakNew], fresh)
	add(t.leaks[result.LeakAllowed], "new growth is allowed")
	add(t.leaks[result.LeakGone], "a leak is gone")
	add(t.notJudged, "growth is not judged")
	return clauses
}

func (t tally) largerClause(clauses []string) []string {
	if t.larger == 0 {
		return clauses
	}
	return append(clauses, fmt.Sprint("steady bytes rose in ", t.larger))
}

func (t tally) updateClauses() []string {
	clauses := []string{"recorded " + count(t.compared+t.outcomes[result.New], "workload", "workloads")}
	clauses = mention(clauses, t.outcomes[result.More], "rose", "rose")
	clauses = mention(clauses, t.improved, "improved", "improved")
	return t.unpairedClauses(t.largerClause(clauses))
}

func (t tally) unpairedClauses(clauses []string) []string {
	clauses = mention(clauses, t.outcomes[result.New], "new", "new")
	clauses = mention(clauses, t.outcomes[result.Gone], "gone", "gone")
	return mention(clauses, t.outcomes[result.NotCompared], "not compared", "not compared")
}

func testClauses(r *result.TestReport) []string {
	switch {
	case r == nil:
		return nil
	case len(r.Broken)+len(r.Failing) == 0:
		return mention(nil, r.Passed, "test passes", "tests pass")
	}
	clauses := mention(nil, len(r.Broken), "test that passed now fails", "tests that passed now fail")
	return mention(clauses, len(r.Failing), "test fails that did not pass before either", "tests fail that did not pass before either")
}

func (t tally) timeClauses() []string {
	if len(t.trends) == 0 {
		return nil
	}
	clauses := mention(nil, t.trends[result.Faster], "faster", "faster")
	clauses = mention(clauses, t.trends[result.Slower], "slower", "slower")
	if len(clauses) == 0 {
		return []string{"no clear change in time"}
	}
	return []string{strings.Join(clauses, " and ")}
}

func mention(clauses []string, n int, one, many string) []string {
	if n == 0 {
		return clauses
	}
	return append(clauses, count(n, one, many))
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
