package lsp

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/result"
)

// A run is the latest measurement of one workload.
type run struct {
	*result.Workload
	*source
	// dir is the folder of the workload's package, or "" if it was read from a file.
	dir string
	// function names its benchmark or test. Calls that several tests made have none.
	function string
	// measurement counts those that came before the one that it is from.
	measurement int
	// uses holds the expressions that allocate, by path.
	uses map[string][]*use
	// before is the run that this one replaced, if there was one.
	before  *totals
	remarks []remark
}

// A use is what one expression allocates in one run.
type use struct {
	run   *run
	sites []*result.Site // the largest first
	result.Rate
}

func (u *use) site() *result.Site { return u.sites[0] }

// totals is what a run allocated: in all, by the key of each site, and by function.
type totals struct {
	all        result.Rate
	byKey      map[string]result.Rate
	byFunction map[function]result.Rate
}

// A function is named as its declaration reads: F or T.M.
type function struct{ path, name string }

func add(sum *result.Rate, more result.Rate) {
	sum.AllocsPerOp, sum.BytesPerOp = sum.AllocsPerOp+more.AllocsPerOp, sum.BytesPerOp+more.BytesPerOp
}

// rateOf leaves out set-up, unless it leaks.
func rateOf(w *result.Workload, s *result.Site) result.Rate {
	switch {
	case !w.Kind.HasOps() || !s.Steady && s.Life.Grows():
		return result.Rate{AllocsPerOp: s.AllocsPerOp, BytesPerOp: s.BytesPerOp}
	case s.Steady:
		return result.Rate{AllocsPerOp: float64(s.SteadyCount) / float64(w.N), BytesPerOp: float64(s.SteadyBytes) / float64(w.N)}
	}
	return result.Rate{}
}

// name leaves out the folders of a call's package.
func (r *run) name() string {
	if r.Kind == result.Call {
		return result.ShortName(r.Name)
	}
	return r.Name
}

func newRun(w *result.Workload, src *source, dir string) *run {
	r := &run{Workload: w, source: src, dir: dir, uses: map[string][]*use{}}
	byPlace := map[result.Place]*use{}
	for _, s := range w.Sites {
		s.Stacks, s.Callers = nil, nil
		path, rate := src.path(s.Place), rateOf(w, s)
		if path == "" || rate == (result.Rate{}) {
			continue
		}
		if byPlace[s.Place] == nil {
			byPlace[s.Place] = &use{run: r}
			r.uses[path] = append(r.uses[path], byPlace[s.Place])
		}
		u := byPlace[s.Place]
		u.sites = append(u.sites, s)
		add(&u.Rate, rate)
	}
	return r
}

func (r *run) totals() *totals {
	t := &totals{byKey: map[string]result.Rate{}, byFunction: map[function]result.Rate{}}
	for _, s := range r.Sites {
		f, rate := function{r.path(s.Place), declaredName(s.Function)}, rateOf(r.Workload, s)
		byKey, byFunction := t.byKey[s.Key], t.byFunction[f]
		add(&t.all, rate)
		add(&byKey, rate)
		add(&byFunction, rate)
		t.byKey[s.Key], t.byFunction[f] = byKey, byFunction
	}
	return t
}

// declaredName turns "example.com/p.(*T[...]).M.func1" into "T.M.func1".
func declaredName(symbol string) string {
	_, name, _ := strings.Cut(result.ShortName(symbol), ".")
	return strings.NewReplacer("(", "", "*", "", ")", "", "[...]", "").Replace(name)
}

// keep makes a result's workloads the latest runs. It was to hold the benchmarks
// and tests with some names, or else the whole folder's, and those that it lacks are gone.
func (s *server) keep(r *result.Result, src *source, dir string, names []string) {
	earlier := maps.Clone(s.runs)
	maps.DeleteFunc(s.runs, func(_ result.ID, old *run) bool {
		return old.dir == dir && (len(names) == 0 || slices.Contains(names, old.function))
	})
	for _, w := range r.Workloads {
		if w.N == 0 {
			continue
		}
		latest := newRun(w, src, dir)
		latest.measurement, latest.remarks, s.runs[w.ID] = s.measurements, leaksOf(r, w, src), latest
		if !w.Kind.IsCalls() {
			latest.function, _, _ = strings.Cut(w.Name, "/")
		} else if len(names) == 1 {
			latest.function = names[0]
		}
		// The calls of one test do not compare with those of another.
		if old := earlier[w.ID]; old != nil && old.function == latest.function {
			latest.before = old.totals()
		}
	}
	s.measurements++
}

// sortedRuns keeps answers the same from one question to the next.
func (s *server) sortedRuns() []*run {
	return slices.SortedFunc(maps.Values(s.runs), func(a, b *run) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Package, b.Package), a.Procs-b.Procs)
	})
}

// A spot is an expression as it stands now, with its uses: the latest first, and of those the largest.
type spot struct {
	span
	uses []*use
}

// spots returns those of a file, in order.
func (v *view) spots(path string) (spots []*spot) {
	bySpan := map[span]*spot{}
	for _, r := range v.server.sortedRuns() {
		for _, u := range r.uses[path] {
			at, ok := v.locate(r.source, u.site().Place)
			if !ok {
				continue
			}
			if bySpan[at.Range] == nil {
				bySpan[at.Range] = &spot{span: at.Range}
				spots = append(spots, bySpan[at.Range])
			}
			bySpan[at.Range].uses = append(bySpan[at.Range].uses, u)
		}
	}
	for _, s := range spots {
		// A figure for each op tells more than the total of a test or a profile.
		slices.SortStableFunc(s.uses, func(a, b *use) int {
			if a.run.measurement != b.run.measurement {
				return b.run.measurement - a.run.measurement
			} else if a.run.Kind.HasOps() == b.run.Kind.HasOps() {
				return cmp.Compare(b.AllocsPerOp, a.AllocsPerOp)
			} else if a.run.Kind.HasOps() {
				return -1
			}
			return 1
		})
	}
	slices.SortStableFunc(spots, func(a, b *spot) int {
		return cmp.Or(a.Start.Line-b.Start.Line, a.Start.Character-b.Start.Character)
	})
	return spots
}
