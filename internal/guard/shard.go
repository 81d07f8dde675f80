package guard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/result"
)

// A Shard is one of Count parts of the packages. The zero value is all of them.
type Shard struct{ Index, Count int }

// Set parses I/N.
func (s *Shard) Set(text string) error {
	index, count, _ := strings.Cut(text, "/")
	i, badIndex := strconv.Atoi(index)
	n, badCount := strconv.Atoi(count)
	if badIndex != nil || badCount != nil || i < 1 || i > n {
		return errors.New("give I/N with I from 1 to N, as in 2/4")
	}
	*s = Shard{i, n}
	return nil
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// first reports whether this shard speaks for the packages that are gone.
func (s Shard) first() bool { return s.Index <= 1 }

// pick deals out packages that are in order of import path.
func (s Shard) pick(named []*gotool.Package) []*gotool.Package {
	var mine []*gotool.Package
	for i, p := range named {
		if s.Count == 0 || i%s.Count == s.Index-1 {
			mine = append(mine, p)
		}
	}
	return mine
}

func (s Shard) label(r *result.Result) {
	if s.Count > 0 {
		r.Shards = []string{s.String()}
	}
}

// Measure is measure.Tests for the shard's packages, which may be none.
func (s Shard) Measure(ctx context.Context, tool *gotool.Tool, opts measure.Options) (*measure.Measurement, error) {
	opts.Select = s.pick
	m, err := measure.Tests(ctx, tool, opts)
	if errors.Is(err, measure.ErrNoneSelected) {
		m, err = &measure.Measurement{Result: nothing(tool)}, nil
	}
	if m != nil {
		s.label(m.Result)
	}
	return m, err
}

// Missing returns a warning if r was merged from some shards of a run, and not all.
func Missing(r *result.Result) []string {
	var s Shard
	if len(r.Shards) == 0 || s.Set(r.Shards[0]) != nil {
		return nil
	}
	held := slices.DeleteFunc(slices.Clone(r.Shards), func(other string) bool { return !strings.HasSuffix(other, "/"+strconv.Itoa(s.Count)) })
	if len(held) == s.Count {
		return nil
	}
	return []string{fmt.Sprintf("this holds only %d of %d shards (%s)", len(held), s.Count, strings.Join(held, ", "))}
}
