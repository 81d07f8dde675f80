package measure

import (
	"cmp"
	"context"
	"go/types"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/unheap/unheap/internal/advice"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/lives"
	"github.com/unheap/unheap/internal/record/lives/debuginfo"
	"github.com/unheap/unheap/internal/record/lives/marks"
	"github.com/unheap/unheap/internal/record/recorder"
	"github.com/unheap/unheap/internal/record/sample"
	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/result"
)

const (
	// A benchmark is followed for at least about livesTime, but for fewestOps to mostOps.
	livesTime          = 50 * time.Millisecond
	fewestOps, mostOps = 5, 1000
	// To see a rare leak it goes on until it has allocated this much, all of which may stay alive.
	roomToLeak, lastRoomToLeak = 64 << 20, 512 << 20
	// An op that takes longer than slowOp is followed for three ops, and one over slowestOp not at all.
	slowOp, slowestOp = 100 * time.Millisecond, 5 * time.Second
	// enoughObjects is how many a rare site is to make while it is followed.
	enoughObjects = 10
	// An object of this size is worth following even if it is made only once.
	largeObject = 64 << 10
)

// followLives runs the workloads that allocate once more, in a binary whose tests are
// marked. Whatever happens there, their counts stand.
func (b *Build) followLives(ctx context.Context, pkg *gotool.Package, opts Options, all []*tallied, r *result.Result) {
	plans, followed := map[rerun]recorder.Plan{}, map[result.ID]*tallied{}
	var longest time.Duration
	for _, t := range all {
		if t.tally == nil || t.Status != result.OK || !t.Kind.HasOps() || opts.follow != nil && !slices.Contains(opts.follow, t.ID) {
			continue
		}
		switch ops := livesOps(t, opts); {
		case b.noLives != "":
			t.workload.Lives = &result.Lives{Missing: b.noLives}
		case ops == 0:
			t.workload.Lives, t.workload.RetainedBytesPerOp = &result.Lives{Ops: t.Window.N}, new(0.0)
		case t.Window.OpTime > slowestOp:
			t.workload.Lives = &result.Lives{Missing: "one op takes over " + slowestOp.String() + ", and following lives takes several"}
		default:
			planFor(plans, t, all, ops)
			followed[t.ID], longest = t, max(longest, t.Elapsed)
		}
	}
	if len(followed) == 0 {
		return
	}
	b.Report("following lives in " + pkg.ID)
	link := b.link(ctx, b.withText(b.compiled.With(b.marked(pkg, all))).withDebugTables, pkg)
	defer link.remove()
	why := "it did not run again"
	if link.err != nil {
		why, plans = "the tests do not build with unheap's marks: "+recorder.DecodeMessage(link.err.Error()), nil
	}
	binary := b.livesBinary(link.Binary, r)
	again := opts.Options
	// A workload that hangs there must not cost the whole of the user's limit.
	again.Lives, again.Benchtime, again.Timeout = b.usersPrefixes(pkg), "", min(cmp.Or(opts.Timeout, 1<<62), time.Minute+20*longest)
	for pass, plan := range plans {
		plan.Recheck = opts.recheck
		runs, err := pass.recordAll(ctx, link.Binary, again, plan)
		if err != nil {
			why = err.Error()
		}
		for _, run := range runs {
			if t := followed[run.ID]; t != nil && run.Status == result.OK && run.Window != nil {
				binary.Fill(t.workload, t.tally.Stacks(), run.Window)
				t.tally.Reword(advice.Explain)
			} else if t != nil {
				reason, _, _ := strings.Cut(cmp.Or(run.Error, "it was skipped"), "\n")
				t.workload.Lives = &result.Lives{Missing: "in the run that follows them, " + recorder.DecodeMessage(reason)}
			}
		}
	}
	for _, t := range followed {
		t.workload.Lives = cmp.Or(t.workload.Lives, &result.Lives{Missing: why})
	}
}

// livesOps returns how many ops to follow at least, or 0 if the ops make nothing that could have a life.
func livesOps(t *tallied, opts Options) int {
	// A report does not wait as long for a rare site, or a rare leak, as a gate does.
	ops, longest, room := 0, t.Window.N/5, roomToLeak
	if opts.gate {
		longest = t.Window.N
	}
	if opts.recheck {
		room = lastRoomToLeak
	}
	for site, stacks := range t.tally.Stacks() {
		if site.Steady {
			ops = max(ops, 1, min(int(enoughObjects*int64(t.Window.N)/site.SteadyCount), longest))
			continue
		}
		// What was made with room to spare begins to grow late.
		for _, s := range stacks {
			if mayGrow(s, t.Window.N) && s.Early > 0 {
				ops = max(ops, t.Window.EarlyN, 1)
			} else if mayGrow(s, t.Window.N) {
				ops = max(ops, t.Window.N)
			} else if s.MaxSize >= largeObject && !site.TestCode {
				ops = max(ops, 1)
			}
		}
	}
	switch perOp := max(t.Window.OpTime, 1); {
	case ops == 0:
		return 0
	case perOp > slowOp:
		return max(ops/enoughObjects, 3)
	default:
		forRareLeak := min(longest/2, int(float64(room)/max(t.workload.BytesPerOp, 1)))
		return max(min(max(ops, forRareLeak), int(time.Second/perOp)), min(int(livesTime/perOp), mostOps), fewestOps)
	}
}

// mayGrow reports whether a stack that is not steady enlarges a slice, buffer or map, as
// one that only ever grows would in so many ops.
func mayGrow(s *sample.Stack, ops int) bool {
	return s.MaxSize >= 256 && s.Bytes >= int64(ops) && (s.Enlarges(0) || s.MaxSize > 2*s.MinSize)
}

// marked returns the package's test files with their marks.
func (b *Build) marked(pkg *gotool.Package, all []*tallied) gotool.Overlay {
	var ran []string
	for _, t := range all {
		top, _, _ := strings.Cut(t.Name, "/")
		ran = append(ran, result.TestingName(top))
	}
	var packages []*source.Package
	for _, path := range []string{pkg.ImportPath(), pkg.ImportPath() + "_test"} {
		if p := b.Program.Import(path); p != nil && p.Info != nil && pkg.ImportPath() != "runtime" && !b.Tool.InModCache(pkg.Dir) {
			packages = append(packages, p)
		}
	}
	isUsers := b.isUsers(pkg)
	return b.edited(marks.Edits(slices.Compact(ran), func(p *types.Package) bool { return isUsers(p.Path()) }, packages...))
}

func (b *Build) isUsers(pkg *gotool.Package) func(importPath string) bool {
	named := explain.Named(pkg)
	return func(path string) bool { return path == "main" || explain.IsUsers(b.Program.Listed(path), named) }
}

// usersPrefixes returns the starts of the names that the user's functions have in a binary.
func (b *Build) usersPrefixes(pkg *gotool.Package) []string {
	roots := []string{"main", pkg.ImportPath()}
	prefixes := []string{}
	for _, p := range b.Graph.All {
		if p.InMainModule() && !p.Standard && !slices.Contains(prefixes, p.Module.Path+"/") {
			roots, prefixes = append(roots, p.Module.Path), append(prefixes, p.Module.Path+"/")
		}
	}
	for _, root := range roots {
		// The linker escapes the dots after the last slash.
		last := strings.LastIndexByte(root, '/') + 1
		root = root[:last] + strings.ReplaceAll(root[last:], ".", "%2e")
		prefixes = append(prefixes, root+".", root+"_test.")
	}
	return prefixes
}

// livesBinary reads the binary's debug tables only if a holder needs a name.
func (b *Build) livesBinary(bin workload.Binary, r *result.Result) *lives.Binary {
	pkg := bin.Package
	explainer := explain.New(b.Program, b.Notes, pkg)
	return &lives.Binary{
		IsUsers: b.isUsers(pkg),
		Resolve: func(f *sample.Frame) (result.Frame, bool) {
			resolved := explainer.Resolve(f)
			b.Program.AddModule(&r.Code, resolved.Module)
			return resolved.Frame, resolved.Own
		},
		Tables: sync.OnceValue(func() *debuginfo.Tables {
			tables, err := debuginfo.Open(bin.Path)
			if err != nil {
				r.Warnings = append(r.Warnings, "the variables that hold objects of "+pkg.ID+" have no names, since its debug tables cannot be read: "+err.Error())
				return nil
			}
			return tables
		}),
	}
}
