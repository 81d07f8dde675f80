// Package pprof writes a result as a profile for go tool pprof.
package pprof

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/unheap/unheap/internal/result"
)

// mostFrames bounds a profile, which spells out each stack that a result's tree shares.
const mostFrames = 100_000_000

func framesOf(r *result.Result) (frames int64) {
	depths := make([]int64, len(r.Tree.Parent))
	for i, parent := range r.Tree.Parent {
		if depths[i] = 1; parent != result.NoStack {
			depths[i] += depths[parent]
		}
	}
	for _, w := range r.Workloads {
		for _, s := range w.Sites {
			for _, c := range s.Stacks {
				frames += depths[c.Stack]
			}
		}
	}
	return frames
}

// Result writes each workload's totals. Samples carry the labels package,
// workload, type, cause and life, for pprof's -tagfocus and -tags.
func Result(w io.Writer, r *result.Result) error {
	if frames := framesOf(r); frames > mostFrames {
		return fmt.Errorf("the stacks have %d frames in all, over the limit of %d for a profile; measure fewer packages", frames, mostFrames)
	}
	b := &builder{result: r, locations: map[result.Frame]*profile.Location{}, functions: map[result.Frame]*profile.Function{}}
	measure := "alloc"
	if len(r.Workloads) > 0 && !slices.ContainsFunc(r.Workloads, func(w *result.Workload) bool { return w.Sampling == nil || !w.Sampling.InUse }) {
		measure = "inuse"
	}
	b.SampleType = []*profile.ValueType{{Type: measure + "_objects", Unit: "count"}, {Type: measure + "_space", Unit: "bytes"}}
	if measure == "alloc" && slices.ContainsFunc(r.Workloads, func(w *result.Workload) bool { return w.Lives.Measured() }) {
		b.SampleType = append(b.SampleType, &profile.ValueType{Type: "inuse_objects", Unit: "count"}, &profile.ValueType{Type: "inuse_space", Unit: "bytes"})
	}
	b.DefaultSampleType, b.PeriodType, b.Period = measure+"_objects", &profile.ValueType{Type: "space", Unit: "bytes"}, 1
	b.Mapping = []*profile.Mapping{{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true}}
	b.Comments = slices.Clone(r.Warnings)
	for _, workload := range r.Workloads {
		for _, site := range workload.Sites {
			b.site(workload, site)
		}
	}
	return b.Write(w)
}

type builder struct {
	profile.Profile
	result    *result.Result
	locations map[result.Frame]*profile.Location
	functions map[result.Frame]*profile.Function
}

func (b *builder) site(w *result.Workload, s *result.Site) {
	labels := map[string][]string{"package": {w.Package}, "workload": {w.Name}, "type": {s.Type}, "cause": {string(s.Cause)}}
	if s.Life != nil {
		labels["life"] = []string{string(s.Life.Kind)}
	}
	for _, c := range s.Stacks {
		b.add(b.result.Stack(c.Stack), labels, w.N, c.Count, c.Bytes)
	}
	if len(s.Stacks) == 0 {
		b.add(b.sharedFrames(s), labels, w.N, s.Count, s.Bytes)
	}
	if s.Life != nil && w.Lives.Measured() {
		b.inUse(w, s, labels)
	}
}

// inUse adds a sample for each holder of the site's live objects.
func (b *builder) inUse(w *result.Workload, s *result.Site, labels map[string][]string) {
	rest, kind := s.Life.Held(), result.LifeKept
	if !w.Kind.HasOps() {
		rest, kind = *cmp.Or(s.Life.AtEnd, new(result.Alive)), s.Life.Kind
	}
	if rest.Objects == 0 {
		return
	}
	if s.Life.Grows() {
		kind = result.LifeGrowing
	}
	frames, labels := b.sharedFrames(s), maps.Clone(labels)
	labels["life"] = []string{string(kind)}
	for _, h := range rest.Holders {
		held := maps.Clone(labels)
		held["holder"] = []string{h.String()}
		b.add(frames, held, max(w.Lives.Ops, 1), 0, 0, h.Objects, h.Bytes)
		rest.Objects, rest.Bytes = rest.Objects-h.Objects, rest.Bytes-h.Bytes
	}
	if rest.Objects > 0 {
		b.add(frames, labels, max(w.Lives.Ops, 1), 0, 0, rest.Objects, rest.Bytes)
	}
}

// sharedFrames returns the innermost frames that all of a site's stacks have, or else the
// site's own. A life is that of a whole site, so no more is known of its live objects.
func (b *builder) sharedFrames(s *result.Site) []result.Frame {
	var shared []result.Frame
	for i, c := range s.Stacks {
		frames, n := b.result.Stack(c.Stack), 0
		for n < len(frames) && (i == 0 || n < len(shared) && frames[n] == shared[n]) {
			n++
		}
		shared = frames[:n]
	}
	if len(shared) == 0 {
		return []result.Frame{{Function: s.Function, Module: s.Module, File: s.File, Line: s.Line}}
	}
	return shared
}

// add adds a sample. The values that are left off the end are 0.
func (b *builder) add(frames []result.Frame, labels map[string][]string, ops int, values ...int64) {
	sample := &profile.Sample{Value: make([]int64, len(b.SampleType)), Label: labels, NumLabel: map[string][]int64{"ops": {int64(ops)}}}
	copy(sample.Value, values)
	for _, f := range frames {
		sample.Location = append(sample.Location, b.location(f))
	}
	b.Sample = append(b.Sample, sample)
}

func (b *builder) location(f result.Frame) *profile.Location {
	if l := b.locations[f]; l != nil {
		return l
	}
	declared := f
	declared.Line = 0
	fn := b.functions[declared]
	if fn == nil {
		fn = &profile.Function{ID: uint64(len(b.Function) + 1), Name: f.Function, SystemName: f.Function, Filename: path.Join(f.Module, f.File)}
		if m := b.result.Module(f.Module); m != nil && m.Dir != "" {
			fn.Filename = filepath.Join(m.Dir, filepath.FromSlash(f.File))
		}
		b.functions[declared], b.Function = fn, append(b.Function, fn)
	}
	l := &profile.Location{ID: uint64(len(b.Location) + 1), Mapping: b.Mapping[0], Line: []profile.Line{{Function: fn, Line: int64(f.Line)}}}
	b.locations[f], b.Location = l, append(b.Location, l)
	return l
}
