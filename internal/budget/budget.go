// Package budget reads and writes unheap.toml, and holds measurements to it.
package budget

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/unheap/unheap/internal/result"
)

// FileName is the name of the budget in a module's root folder.
const FileName = "unheap.toml"

// Format is the version of the file that this unheap writes.
const Format = 1

// A Budget is the contents of one unheap.toml.
type Budget struct {
	Format     int        `toml:"format"`
	Go         string     `toml:"go"`
	Platform   string     `toml:"platform"`
	BuildFlags string     `toml:"build_flags"`
	Tolerance  *Tolerance `toml:"tolerance"`
	Entries    []*Entry   `toml:"workload"`

	comments comments
	footer   []string
	crlf     bool
}

// An Entry is the budget of one workload.
type Entry struct {
	Package string `toml:"package"`
	Name    string `toml:"name"`
	// Procs is 0 in an entry, written by hand, that holds for any GOMAXPROCS.
	Procs int `toml:"procs"`

	// Update writes these. The figures are per op, and steady.
	Ops    int                `toml:"ops"`
	Allocs *float64           `toml:"allocs"`
	Bytes  *float64           `toml:"bytes"`
	Sites  map[string]float64 `toml:"sites"`

	// The user sets these.
	MaxAllocs *float64   `toml:"max_allocs"`
	MaxBytes  *float64   `toml:"max_bytes"`
	Tolerance *Tolerance `toml:"tolerance"`
	Skip      *bool      `toml:"skip"`

	comments comments
}

// ID returns the workload's identity. Its name tells its kind.
func (e *Entry) ID() result.ID {
	id := result.ID{Package: e.Package, Kind: result.Test, Name: e.Name, Procs: e.Procs}
	if strings.HasPrefix(e.Name, "Benchmark") {
		id.Kind = result.Benchmark
	} else if strings.Contains(e.Name, "/allocs#") {
		id.Kind = result.AllocsPerRun
	}
	return id
}

func (e *Entry) skipped() bool { return e.Skip != nil && *e.Skip }

func (e *Entry) limited() bool { return e.MaxAllocs != nil || e.MaxBytes != nil }

// handwritten reports whether the entry holds anything that the user wrote.
func (e *Entry) handwritten() bool {
	return e.limited() || e.Tolerance != nil || e.Skip != nil || len(e.comments) > 0
}

func compareEntries(a, b *Entry) int {
	return cmp.Or(cmp.Compare(a.Package, b.Package), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Procs, b.Procs))
}

// find returns the entry that holds for a workload, or nil.
func (b *Budget) find(id result.ID) *Entry {
	for _, procs := range []int{id.Procs, 0} {
		if i, ok := slices.BinarySearchFunc(b.Entries, &Entry{Package: id.Package, Name: id.Name, Procs: procs}, compareEntries); ok {
			return b.Entries[i]
		}
	}
	return nil
}

// skips reports whether the user skips a workload, or the benchmark or test
// around it. A skip holds for every GOMAXPROCS that has no entry of its own.
func (b *Budget) skips(id result.ID) bool {
	own := b.find(id)
	return slices.ContainsFunc(b.Entries, func(e *Entry) bool {
		return e.skipped() && e.Package == id.Package &&
			(e == own || own == nil && e.Name == id.Name || strings.HasPrefix(id.Name, e.Name+"/"))
	})
}

// A Tolerance is how far a workload may rise above its recorded allocations:
// a number of allocations per op, or a percentage of them.
type Tolerance struct {
	amount  float64
	percent bool
}

// UnmarshalText reads a TOML number, or a string such as "10%". Anything else
// becomes NaN, and is refused later, where its line is known.
func (t *Tolerance) UnmarshalText(text []byte) error {
	number, percent := strings.CutSuffix(strings.TrimSpace(string(text)), "%")
	*t = Tolerance{math.NaN(), percent}
	if amount, err := strconv.ParseFloat(strings.TrimSpace(strings.ReplaceAll(number, "_", "")), 64); err == nil {
		t.amount = amount
	}
	return nil
}

func (t *Tolerance) String() string {
	if t.percent {
		return number(t.amount) + "%"
	}
	return number(t.amount)
}

// above returns the allocations per op that t allows above recorded.
func (t *Tolerance) above(recorded float64) float64 {
	switch {
	case t == nil:
		return 0
	case t.percent:
		return recorded * t.amount / 100
	}
	return t.amount
}

func number(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// rounded keeps the digits that compare.Resolution can tell apart.
func rounded(x float64) float64 { return math.Round(x*1000) / 1000 }
