package measure

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/unheap/unheap/internal/gotool"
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

// First reports whether this shard speaks for the packages that are gone.
func (s Shard) First() bool { return s.Index <= 1 }

// Pick deals out packages that are in order of import path.
func (s Shard) Pick(named []*gotool.Package) []*gotool.Package {
	var mine []*gotool.Package
	for i, p := range named {
		if s.Count == 0 || i%s.Count == s.Index-1 {
			mine = append(mine, p)
		}
	}
	return mine
}

// Label records in r that it is this shard.
func (s Shard) Label(r *result.Result) {
	if s.Count > 0 {
		r.Shards = []string{s.String()}
	}
}

// Measure is Tests for the shard's packages, which may be none.
func (s Shard) Measure(ctx context.Context, tool *gotool.Tool, opts Options) (*Measurement, error) {
	opts.Select = s.Pick
	m, err := Tests(ctx, tool, opts)
	if errors.Is(err, errNoneSelected) {
		m, err = &Measurement{Result: emptyResult(tool, "measure")}, nil
	}
	if m != nil {
		s.Label(m.Result)
	}
	return m, err
}
