package heapprofile

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/unheap/unheap/internal/record/sample"
	"github.com/unheap/unheap/internal/result"
)

// Go writes four values with each sample. A continuous profiler, or pprof after
// a query, may keep only one.

// otherKinds names Go's other profiles by one of their sample types.
var otherKinds = map[string]string{
	"cpu": "a CPU profile", "goroutine": "a goroutine profile", "contentions": "a mutex or block profile", "threadcreate": "a thread profile",
}

// records reports whether p has a column for "alloc" or "inuse".
func records(p *profile.Profile, measure string) bool {
	objects, space := sample.Columns(p, measure)
	return objects >= 0 || space >= 0
}

func checkKind(p *profile.Profile) error {
	var types []string
	for _, t := range p.SampleType {
		if kind := otherKinds[t.Type]; kind != "" {
			return fmt.Errorf("is %s, not a heap profile; %s", kind, howToGetOne)
		}
		types = append(types, t.Type)
	}
	switch {
	case !records(p, "alloc") && !records(p, "inuse"):
		return fmt.Errorf("is a profile of %.80s, not a heap profile; %s", result.Some(types), howToGetOne)
	case len(p.Sample) > 0 && len(p.Function) == 0:
		return errors.New("has addresses but no function names; add them with `go tool pprof -proto BINARY PROFILE`")
	}
	return nil
}

// complete gives the profiles both columns of one measure. It turns to live
// memory if none of them has anything else.
func complete(profiles []*Profile, opts *Options) error {
	if !slices.ContainsFunc(profiles, func(p *Profile) bool { return records(p.Profile, "alloc") }) {
		opts.InUse = true
	}
	for _, p := range profiles {
		switch {
		case records(p.Profile, opts.Measure()):
		case opts.InUse:
			return fmt.Errorf("%s does not record live memory; leave out -inuse", p.Source)
		default:
			return fmt.Errorf("%s records only live memory; add -inuse, or explain it alone", p.Source)
		}
		if p.addColumn(opts.Measure()); p.Lacks != profiles[0].Lacks {
			return fmt.Errorf("%s and %s record different figures, so they cannot be added up; explain each alone", profiles[0].Source, p.Source)
		}
	}
	return nil
}

// addColumn works a missing column out from the size that Go gives each sample.
// Without sizes it holds zeros, and is named in Lacks.
func (p *Profile) addColumn(measure string) {
	objects, space := sample.Columns(p.Profile, measure)
	if objects >= 0 && space >= 0 {
		return
	}
	known, missing, added := space, result.Counts, &profile.ValueType{Type: measure + "_objects", Unit: "count"}
	if space < 0 {
		known, missing, added = objects, result.Bytes, &profile.ValueType{Type: measure + "_space", Unit: "bytes"}
	}
	if slices.ContainsFunc(p.Sample, func(s *profile.Sample) bool { return s.Value[known] > 0 && sample.Size(s) <= 0 }) {
		p.Lacks = missing
	}
	p.SampleType = append(p.SampleType, added)
	for _, s := range p.Sample {
		var value int64
		switch {
		case p.Lacks != "" || s.Value[known] <= 0:
		case missing == result.Bytes:
			value = s.Value[known] * sample.Size(s)
		default:
			value = max(1, int64(math.Round(float64(s.Value[known])/float64(sample.Size(s)))))
		}
		s.Value = append(s.Value, value)
	}
}
