package measure

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/unheap/unheap/internal/advice"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/ops"
	"github.com/unheap/unheap/internal/record/recorder"
	"github.com/unheap/unheap/internal/record/sample"
	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/result"
)

const (
	// A workload is followed for enoughCalls, or for fewestCalls if its tests take callsTime for more.
	fewestCalls, enoughCalls = 8, 100
	callsTime                = 100 * time.Millisecond
	// A package's API has many workloads, of which the largest get this time.
	apiTime, gateAPITime = 3 * time.Second, 30 * time.Second
)

// followCalls runs the tests again for each workload, in a process whose ops are that one's calls.
func (b *Build) followCalls(ctx context.Context, pkg *gotool.Package, opts Options, all []called, r *result.Result) {
	var returns []int
	all = slices.DeleteFunc(slices.Clone(all), func(c called) bool {
		switch tests := testsToFollow(c); {
		case opts.follow != nil && !slices.Contains(opts.follow, c.ID):
		case !slices.ContainsFunc(c.workload.Sites, func(s *result.Site) bool { return s.Steady || s.Cause == result.AppendGrowth || s.Cause == result.Map }):
			c.workload.Lives, c.workload.RetainedBytesPerOp = &result.Lives{Ops: c.Window.N}, new(0.0)
		case len(tests) == 0:
			c.workload.Lives = &result.Lives{Missing: "no test that makes these calls can be repeated quickly"}
		default:
			if c.Kind == result.Call {
				returns = append(returns, c.ops.Function)
			}
			return false
		}
		return true
	})
	if len(all) == 0 {
		return
	}
	b.Report("following lives in " + pkg.ID)
	link := b.link(ctx, builder(func(*gotool.Package) (*gotool.Build, error) { return b.withHooks(returns...) }).withDebugTables, pkg)
	defer link.remove()
	binary := b.livesBinary(link.Binary, r)
	left := apiTime
	if opts.gate {
		left = gateAPITime
	}
	slices.SortStableFunc(all, func(x, y called) int { return cmp.Compare(y.workload.SteadyAllocsPerOp, x.workload.SteadyAllocsPerOp) })
	for _, c := range all {
		why, began := "the package's time for them was spent on larger workloads; name this function with -op", time.Now()
		if link.err != nil {
			why = "the tests do not build with unheap's marks: " + link.err.Error()
		}
		// A site that only a test's first or last calls reach is watched in a second round.
		for fewest := 1; fewest <= 2 && link.err == nil && (left > 0 || c.ops.Calls.Op != result.API); fewest++ {
			var window *sample.Window
			if window, why = b.followCall(ctx, link.Binary, opts, c, fewest); window == nil {
				break
			}
			if binary.Fill(c.workload, c.tally.Stacks(), window); c.workload.Lives.UnknownAllocsPerOp == 0 || c.workload.Leaks() || window.N > c.workload.N {
				break
			}
		}
		left -= time.Since(began)
		c.workload.Lives = cmp.Or(c.workload.Lives, &result.Lives{Missing: recorder.DecodeMessage(why)})
		c.tally.Reword(advice.Explain)
	}
}

// followCall returns the window in which lives were followed, or why there is none.
func (b *Build) followCall(ctx context.Context, bin workload.Binary, opts Options, c called, fewest int) (*sample.Window, string) {
	plan := recorder.Plan{Only: true, Ops: map[string]int{}, Recheck: opts.recheck}
	calls, elapsed := 0, time.Duration(1)
	for _, part := range testsToFollow(c) {
		plan.Ops[part.Name], calls, elapsed = 0, calls+part.Calls, elapsed+part.Elapsed
	}
	plan.Rounds = max(fewest, fewestRounds(calls), min((enoughCalls+calls-1)/calls, int(callsTime/elapsed)))
	again := opts.Options
	again.Lives, again.Timeout = b.usersPrefixes(bin.Package), min(cmp.Or(opts.Timeout, 1<<62), 30*time.Second+50*elapsed*time.Duration(plan.Rounds))
	switch run, err := workload.FollowCalls(ctx, bin, again, c.Procs, plan, recorder.FollowCalls(c.Kind, c.ops.Function, c.ops.Pattern)); {
	case err != nil:
		return nil, "in the run that follows them, " + firstLine(err.Error())
	case run == nil:
		return nil, "its tests make no such calls when they run alone"
	case run.Status != result.OK:
		return nil, "in the run that follows them, " + firstLine(run.Error)
	default:
		return run.Window, ""
	}
}

// fewestRounds lets one run of the tests show growth only if it has many calls. With
// fewer, it takes several to tell what piles up from what each run builds and drops.
func fewestRounds(calls int) int {
	if calls >= enoughCalls {
		return 1
	}
	return max((fewestCalls+calls-1)/calls, 4)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// testsToFollow returns few and quick tests that reach the steady sites.
func testsToFollow(c called) (chosen []ops.Part) {
	const slowest = 3 * time.Second
	siteOf := map[*sample.Stack]*result.Site{}
	for site, stacks := range c.tally.Stacks() {
		for _, s := range stacks {
			siteOf[s] = site
		}
	}
	parts := slices.DeleteFunc(slices.Clone(c.ops.Parts), func(p ops.Part) bool {
		return p.Repeats == 0 || p.Elapsed*time.Duration(fewestRounds(p.Calls)) > slowest
	})
	// Times differ from run to run, and a gate must choose alike, so they only set the slow ones back.
	isSlow := func(p ops.Part) int { return min(int(p.Elapsed/callsTime), 1) }
	slices.SortStableFunc(parts, func(a, b ops.Part) int { return cmp.Or(isSlow(a)-isSlow(b), b.Calls-a.Calls) })
	reached := map[*result.Site]bool{}
	for _, part := range parts {
		before := len(reached)
		for _, s := range part.Stacks {
			reached[siteOf[s]] = true
		}
		if len(reached) > before || len(chosen) == 0 {
			chosen = append(chosen, part)
		}
	}
	return chosen
}
