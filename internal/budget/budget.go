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
const Format = 2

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

	// Op is set for calls and requests. Tests then has each test's part, as testText writes it.
	Op    string            `toml:"op"`
	Tests map[string]string `toml:"tests"`

	// Update writes these. The figures are per op, and steady.
	Ops    int                `toml:"ops"`
	Allocs *float64           `toml:"allocs"`
	Bytes  *float64           `toml:"bytes"`
	Sites  map[string]float64 `toml:"sites"`
	// Retained is nil until growth is recorded. Growing has the holder of each site that
	// grows, and Kept the bytes of each that takes a long run to level off.
	Retained *float64           `toml:"retained"`
	Growing  map[string]string  `toml:"growing"`
	Kept     map[string]float64 `toml:"kept"`

	// The user sets these.
	MaxAllocs   *float64   `toml:"max_allocs"`
	MaxBytes    *float64   `toml:"max_bytes"`
	Tolerance   *Tolerance `toml:"tolerance"`
	Skip        *bool      `toml:"skip"`
	AllowGrowth *bool      `toml:"allow_growth"`

	comments comments
	// line is where the file has the entry's first limit.
	line int
}

// ID returns the workload's identity. Its op, or else its name, tells its kind.
func (e *Entry) ID() result.ID {
	id := result.ID{Package: e.Package, Kind: result.Test, Name: e.Name, Procs: e.Procs}
	switch {
	case e.Op == result.HTTP:
		id.Kind = result.Request
	case e.Op != "":
		id.Kind = result.Call
	case strings.HasPrefix(e.Name, "Benchmark"):
		id.Kind = result.Benchmark
	case strings.Contains(e.Name, "/allocs#"):
		id.Kind = result.AllocsPerRun
	}
	return id
}

func (e *Entry) skipped() bool { return e.Skip != nil && *e.Skip }

func (e *Entry) limited() bool { return e.MaxAllocs != nil || e.MaxBytes != nil }

// handwritten reports whether the entry holds anything that the user wrote.
func (e *Entry) handwritten() bool {
	return e.limited() || e.Tolerance != nil || e.Skip != nil || e.AllowGrowth != nil || len(e.comments) > 0
}

func compareEntries(a, b *Entry) int {
	return cmp.Or(cmp.Compare(a.Package, b.Package), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Procs, b.Procs))
}

// named returns the entries with a package and name, in order of GOMAXPROCS.
func (b *Budget) named(pkg, name string) []*Entry {
	start, _ := slices.BinarySearchFunc(b.Entries, &Entry{Package: pkg, Name: name}, compareEntries)
	end, _ := slices.BinarySearchFunc(b.Entries, &Entry{Package: pkg, Name: name, Procs: math.MaxInt}, compareEntries)
	return b.Entries[start:end]
}

// holding returns the entries that hold for a workload: its own, and then the
// one for any GOMAXPROCS.
func (b *Budget) holding(id result.ID) []*Entry {
	var entries []*Entry
	for _, e := range slices.Backward(b.named(id.Package, id.Name)) {
		if e.Procs == id.Procs || e.Procs == 0 {
			entries = append(entries, e)
		}
	}
	return entries
}

// find returns the first entry that holds for a workload, or nil.
func (b *Budget) find(id result.ID) *Entry { return cmp.Or(b.holding(id)...) }

// rules returns what a workload is held to: its entry, with the lowest of the
// figures and limits that hold for it. It is nil if there is no entry.
func (b *Budget) rules(id result.ID) *Entry {
	entries := b.holding(id)
	if len(entries) == 0 {
		return nil
	}
	e, general := *entries[0], entries[len(entries)-1]
	e.Allocs, e.Bytes = lower(e.Allocs, general.Allocs), lower(e.Bytes, general.Bytes)
	e.MaxAllocs, e.MaxBytes = lower(e.MaxAllocs, general.MaxAllocs), lower(e.MaxBytes, general.MaxBytes)
	e.Tolerance = cmp.Or(e.Tolerance, general.Tolerance, b.Tolerance)
	return &e
}

func lower(a, b *float64) *float64 {
	if a == nil || b != nil && *b < *a {
		return b
	}
	return a
}

// skips reports whether the user skips a workload, or the benchmark or test
// around it. A skip holds for every GOMAXPROCS that has no entry of its own.
func (b *Budget) skips(id result.ID) bool {
	entries := b.holding(id)
	if len(entries) == 0 {
		entries = b.named(id.Package, id.Name)
	}
	for i, c := range id.Name {
		if c == '/' {
			entries = slices.Concat(entries, b.named(id.Package, id.Name[:i]))
		}
	}
	return slices.ContainsFunc(entries, (*Entry).skipped)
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
