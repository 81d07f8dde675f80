package text

import (
	"fmt"

	"github.com/unheap/unheap/internal/result"
)

// sampling says where a profile's figures come from.
func (r *report) sampling(s *result.Sampling) {
	if s == nil {
		return
	}
	what := "Allocated since the program started"
	switch {
	case s.InUse && s.DurationNs > 0:
		what = "Growth of live memory over " + nanos(s.DurationNs)
	case s.InUse:
		what = "Live at the last garbage collection"
	case s.DurationNs > 0:
		what = "Allocated over " + nanos(s.DurationNs)
	}
	if s.PeriodBytes > 1 {
		what += ", sampled about once in " + result.Size(s.PeriodBytes)
	}
	r.prose("  ", plain, "", dim, fmt.Sprintf("%s, from %s.", what, result.Some(s.Sources)))
}
