// Package lives says what becomes of each site's objects, from what the recorder
// saw of them. docs/lives.md has the method.
package lives

import (
	"cmp"
	"hash/maphash"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/record/lives/debuginfo"
	"github.com/unheap/unheap/internal/record/sample"
	"github.com/unheap/unheap/internal/result"
)

// A Binary is one in which lives were followed.
type Binary struct {
	// Tables returns its debug tables, or nil. They are slow to come by.
	Tables func() *debuginfo.Tables
	// Resolve places a frame, and says whether it is in the user's code.
	Resolve func(*sample.Frame) (frame result.Frame, users bool)
	// IsUsers reports whether a package is the user's.
	IsUsers func(importPath string) bool
}

// A study is one workload, as it was followed.
type study struct {
	*Binary
	*sample.Lives
	// n is the ops as the workload counts them, which Ops need not be.
	n       int
	program bool
	calls   bool // tests make the ops
	// end is the last checkpoint, and peak the one with the most bytes.
	end, peak *sample.Checkpoint
	growths   map[*sample.Origin][]*sample.Growth
	madeAt    map[uint64]int64 // by Origin.Site
	paths     map[*sample.Way][]result.Link
}

// Fill adds the lives to a workload. stacks holds those of each of its sites, and
// followed is the window in which lives were followed: for a program, the same.
func (b *Binary) Fill(w *result.Workload, stacks map[*result.Site][]*sample.Stack, followed *sample.Window) {
	switch seen := followed.Lives; {
	case w.Kind.HasOps() && (seen == nil || seen.Ops == 0):
		w.Lives = &result.Lives{Missing: "unheap found no loop over b.N, b.Loop or pb.Next in a test file that it could mark"}
		return
	case seen == nil || len(seen.Checkpoints) == 0:
		w.Lives = &result.Lives{Missing: "it ended too soon for a look at its heap"}
		return
	}
	s := &study{Binary: b, Lives: followed.Lives, n: followed.N, program: !w.Kind.HasOps(), calls: w.Kind.IsCalls(), growths: map[*sample.Origin][]*sample.Growth{}, paths: map[*sample.Way][]result.Link{}}
	s.end = s.Checkpoints[len(s.Checkpoints)-1]
	s.peak = slices.MaxFunc(s.Checkpoints, func(a, b *sample.Checkpoint) int { return cmp.Compare(a.Bytes, b.Bytes) })
	s.madeAt = map[uint64]int64{}
	for _, o := range s.Origins {
		if o.Stack != nil {
			s.madeAt[o.Site] += o.Stack.Count
		}
	}
	for i, g := range s.Growths {
		for _, array := range g.Arrays {
			s.growths[array.Origin] = append(s.growths[array.Origin], &s.Growths[i])
		}
	}
	origins := s.match(w.Sites, stacks)
	w.Lives = &result.Lives{Goroutines: s.goroutines()}
	for _, site := range w.Sites {
		if w.Kind.HasOps() {
			site.Life = s.overOps(site, origins[site])
		} else {
			site.Life = s.overProgram(site, origins[site])
		}
		if site.Life != nil {
			s.describe(site.Life, origins[site])
		}
	}
	s.sum(w)
}

// Lend gives the steady sites of a program's calls the lives that they have in its whole
// run, if that has any. Those do not tell how fast anything grows.
func Lend(w, whole *result.Workload) {
	if !whole.Lives.Measured() {
		return
	}
	for _, site := range w.Sites {
		i := slices.IndexFunc(whole.Sites, func(s *result.Site) bool {
			return s.Key == site.Key && s.Type == site.Type && s.Cause == site.Cause && slices.Equal(s.Via, site.Via)
		})
		if i >= 0 && site.Steady {
			site.Life = whole.Sites[i].Life
		}
	}
	w.Lives = new(result.Lives)
	(&study{n: w.N}).sum(w)
	w.RetainedBytesPerOp = nil
}

// match sorts the origins into sites. An origin whose stack the counted run did
// not have goes with the others of its expression.
func (s *study) match(sites []*result.Site, stacks map[*result.Site][]*sample.Stack) map[*result.Site][]*sample.Origin {
	seed := maphash.MakeSeed()
	byStack, bySignature := map[*sample.Stack]*result.Site{}, map[uint64]*result.Site{}
	for _, site := range slices.Backward(sites) {
		for _, stack := range stacks[site] {
			exact, loose := signatures(seed, stack)
			byStack[stack], bySignature[exact], bySignature[loose] = site, site, site
		}
	}
	matched, byExpression := map[*result.Site][]*sample.Origin{}, map[uint64]*result.Site{}
	var rest []*sample.Origin
	for _, id := range slices.Sorted(maps.Keys(s.Origins)) {
		if o := s.Origins[id]; o.Stack != nil {
			exact, loose := signatures(seed, o.Stack)
			if site := cmp.Or(byStack[o.Stack], bySignature[exact], bySignature[loose]); site != nil {
				matched[site], byExpression[o.Site] = append(matched[site], o), cmp.Or(byExpression[o.Site], site)
			} else {
				rest = append(rest, o)
			}
		}
	}
	for _, o := range rest {
		if site := byExpression[o.Site]; site != nil {
			matched[site] = append(matched[site], o)
		}
	}
	return matched
}

// signatures identify a stack in binaries that differ in what is inlined. The loose
// one leaves out which function of the runtime was called.
func signatures(seed maphash.Seed, stack *sample.Stack) (exact, loose uint64) {
	const enough = 128 // the stacks are cut at different depths
	var h maphash.Hash
	h.SetSeed(seed)
	// The marks can change how a closure captures a variable.
	typ, _, _ := strings.Cut(stack.Type, "{ F uintptr;")
	h.WriteString(typ)
	entry, frames := "", 0
	for _, f := range stack.Frames {
		switch {
		case inRuntime(f) && frames == 0:
			entry = f.Function
		case !inRuntime(f) && !f.Wrapper && frames < enough:
			frames++
			h.WriteString(f.File)
			maphash.WriteComparable(&h, [2]int{f.Line, f.Column})
		}
	}
	loose = h.Sum64()
	h.WriteString("\x00" + entry)
	return h.Sum64(), loose
}

func inRuntime(f *sample.Frame) bool {
	return strings.HasPrefix(f.Function, "runtime.") || strings.HasPrefix(f.Function, "internal/runtime/")
}

// describe names a life's kind, and adds what the objects' contents show.
func (s *study) describe(life *result.Life, origins []*sample.Origin) {
	for _, kind := range result.LifeKinds {
		*life.Shares.Of(kind) = math.Round(*life.Shares.Of(kind)*1e9) / 1e9
	}
	if !slices.ContainsFunc(result.LifeKinds, func(kind result.LifeKind) bool {
		return math.Abs(*life.OfBytes().Of(kind)-*life.Shares.Of(kind)) > 1e-3
	}) {
		life.ByteShares = nil
	}
	life.Kind = life.Shares.Largest()
	var all sample.Content
	for _, o := range origins {
		c := o.Content
		all = sample.Content{Objects: all.Objects + c.Objects, Duplicates: all.Duplicates + c.Duplicates, Bytes: all.Bytes + c.Bytes, Written: all.Written + c.Written}
	}
	if all.Bytes > 0 {
		life.UnusedShare, life.DuplicateShare = new(ratio(all.Bytes-all.Written, all.Bytes)), new(ratio(all.Duplicates, all.Objects))
	}
	if life.Sizes = s.sizes(origins); len(life.Holders) > 0 {
		life.HeldBy = life.Holders[0].String()
	}
}

func ratio(part, whole int64) float64 { return float64(part) / float64(whole) }

// sum gives the workload its totals.
func (s *study) sum(w *result.Workload) {
	total, retained := w.Lives, 0.0
	if !w.Kind.HasOps() {
		if total.AtPeak = new(result.Alive); s.end.Last {
			total.AtEnd = new(result.Alive)
		}
	}
	for _, site := range w.Sites {
		allocs, bytes := site.AllocsPerOp, site.BytesPerOp
		if w.Kind.HasOps() {
			allocs, bytes = ratio(site.SteadyCount, int64(w.N)), ratio(site.SteadyBytes, int64(w.N))
		}
		life := site.Life
		if life == nil {
			total.UnknownAllocsPerOp, total.UnknownBytesPerOp = total.UnknownAllocsPerOp+allocs, total.UnknownBytesPerOp+bytes
			continue
		}
		for _, kind := range result.LifeKinds {
			*total.AllocsPerOp.Of(kind) += allocs * *life.Shares.Of(kind)
			*total.BytesPerOp.Of(kind) += bytes * *life.OfBytes().Of(kind)
		}
		retained += life.RetainedBytesPerOp
		add(total.AtEnd, life.AtEnd)
		add(total.AtPeak, life.AtPeak)
	}
	if end, peak := total.AtEnd, total.AtPeak; end != nil && end.Bytes > peak.Bytes {
		// With the variables of main, the end is larger than any one walk.
		for _, site := range w.Sites {
			if site.Life != nil {
				site.Life.AtPeak = site.Life.AtEnd
			}
		}
		*peak = *end
	}
	if w.Kind.HasOps() {
		total.Ops, w.RetainedBytesPerOp = s.n, &retained
	}
}

func add(total, part *result.Alive) {
	if total != nil && part != nil {
		total.Objects, total.Bytes = total.Objects+part.Objects, total.Bytes+part.Bytes
	}
}
