package result

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A LifeKind is what becomes of an object. See docs/lives.md.
type LifeKind string

// The kinds of life. An object has the first that fits it.
const (
	// LifeGrowing objects are alive after later ops, and more are with each op.
	LifeGrowing LifeKind = "growing"
	// LifeKept objects are alive after later ops, in a number that levels off.
	LifeKept LifeKind = "kept"
	// LifeResult objects are reachable from the results or arguments of the op's call.
	LifeResult LifeKind = "result"
	// LifeScratch objects are at most two from their site at a time.
	LifeScratch LifeKind = "scratch"
	// LifeOp objects are alive together, and all dead when the op ends.
	LifeOp LifeKind = "op"
)

// LifeKinds lists the kinds, in the order in which they are tried.
var LifeKinds = []LifeKind{LifeGrowing, LifeKept, LifeResult, LifeScratch, LifeOp}

// ByLife holds a figure for each kind of life.
type ByLife struct {
	Growing float64 `json:"growing"`
	Kept    float64 `json:"kept"`
	Result  float64 `json:"result"`
	Scratch float64 `json:"scratch"`
	Op      float64 `json:"op"`
}

// Of returns the figure of one of LifeKinds.
func (b *ByLife) Of(kind LifeKind) *float64 {
	return [...]*float64{&b.Growing, &b.Kept, &b.Result, &b.Scratch, &b.Op}[slices.Index(LifeKinds, kind)]
}

// Largest returns the kind with the largest figure, and of equals the first.
func (b *ByLife) Largest() LifeKind {
	return slices.MaxFunc(LifeKinds, func(x, y LifeKind) int { return cmp.Compare(*b.Of(x), *b.Of(y)) })
}

// A Life is what becomes of a site's objects.
type Life struct {
	// Kind is the one with the largest share. A site of any kind leaks if Grows says so.
	Kind   LifeKind `json:"kind"`
	Shares ByLife   `json:"shares"`
	// ByteShares is set if the bytes are shared otherwise than the objects.
	ByteShares *ByLife `json:"byte_shares,omitempty"`
	// MaxAlive is the most that were seen alive at once.
	MaxAlive int64 `json:"max_alive"`
	// Outlasts is set for scratch objects that stay reachable after their op, until the next replaces them.
	Outlasts bool `json:"outlasts,omitempty"`
	// UnusedShare estimates the bytes never written, and DuplicateShare is the
	// objects that equal another of the same site and op. Both are nil if no
	// object's content was seen.
	UnusedShare    *float64 `json:"unused_share,omitempty"`
	DuplicateShare *float64 `json:"duplicate_share,omitempty"`

	// HeldBy is the first of Holders, as text.
	HeldBy string `json:"held_by,omitempty"`
	// Holders holds the ways to the kept and growing objects, the most bytes first.
	// In a program they are those at the end, or else at the peak.
	Holders []Holder `json:"holders,omitempty"`
	// PinnedShare is the bytes of those objects that no slice or string covers.
	PinnedShare *float64 `json:"pinned_share,omitempty"`
	// RetainedBytesPerOp is how fast the live objects of a site that grows do so.
	RetainedBytesPerOp float64 `json:"retained_bytes_per_op,omitempty"`

	// Sizes is set for slices, buffers and maps that grow here.
	Sizes *Sizes `json:"sizes,omitempty"`
	// AtEnd and AtPeak are set in a program, if any of the objects was alive then.
	AtEnd  *Alive `json:"at_end,omitempty"`
	AtPeak *Alive `json:"at_peak,omitempty"`
}

// OfBytes returns each kind's share of the bytes.
func (l *Life) OfBytes() *ByLife { return cmp.Or(l.ByteShares, &l.Shares) }

// Grows reports whether any of the objects pile up. l may be nil.
func (l *Life) Grows() bool { return l != nil && l.Shares.Growing > 0 }

// Alive is the objects that were reachable at one time.
type Alive struct {
	Objects int64    `json:"objects"`
	Bytes   int64    `json:"bytes"`
	Holders []Holder `json:"holders,omitempty"`
}

// A Holder is one way to some live objects. Each object counts on one way alone.
type Holder struct {
	// Path starts at a global or a goroutine.
	Path    []Link `json:"path"`
	Objects int64  `json:"objects"`
	Bytes   int64  `json:"bytes"`
}

func (h Holder) String() string {
	names := make([]string, len(h.Path))
	for i, link := range h.Path {
		names[i] = link.Name
	}
	return strings.Join(names, " → ")
}

// A Link is one step on the way to a live object.
type Link struct {
	Kind LinkKind `json:"kind"`
	// Name is as "store.cache", "Server.conns" or "goroutine in store.(*Server).run".
	Name string `json:"name"`
	// Type is that of the variable or field, if it is known.
	Type string `json:"type,omitempty"`
}

// A LinkKind is what a Link names.
type LinkKind string

// The kinds of link.
const (
	LinkGlobal    LinkKind = "global"
	LinkGoroutine LinkKind = "goroutine"
	// LinkRuntime is one of the runtime's own lists, such as its timers.
	LinkRuntime  LinkKind = "runtime"
	LinkVariable LinkKind = "variable"
	LinkField    LinkKind = "field"
	LinkClosure  LinkKind = "closure"
	LinkPool     LinkKind = "pool"
)

// Sizes is the spread of the sizes that a site's slices, buffers or maps ended with.
type Sizes struct {
	Unit SizeUnit `json:"unit"`
	// Samples counts those that were followed to their end.
	Samples int64 `json:"samples"`
	Min     int64 `json:"min"`
	Median  int64 `json:"median"`
	P90     int64 `json:"p90"`
	Max     int64 `json:"max"`
	// Reserve is the reservation that saves most allocations without costing
	// bytes, or nil if there is none. ReserveMax is what reserving Max would do.
	Reserve    *Reservation `json:"reserve,omitempty"`
	ReserveMax Reservation  `json:"reserve_max"`
}

// Range writes the least and the most, as "10 to 1000 elements".
func (s *Sizes) Range() string {
	switch {
	case s.Min != s.Max:
		return fmt.Sprintf("%d to %d %s", s.Min, s.Max, s.Unit)
	case s.Max == 1:
		return "1 " + strings.TrimSuffix(strings.Replace(string(s.Unit), "ies", "y", 1), "s")
	}
	return fmt.Sprintf("%d %s", s.Max, s.Unit)
}

// A SizeUnit is what Sizes counts.
type SizeUnit string

// The units.
const (
	UnitBytes    SizeUnit = "bytes"
	UnitElements SizeUnit = "elements"
	UnitEntries  SizeUnit = "entries"
)

// A Reservation estimates what starting at a size would do. AllocsRatio and BytesRatio
// are what the slices, buffers or maps would then allocate, as multiples of what they do now.
type Reservation struct {
	Size        int64   `json:"size"`
	AllocsRatio float64 `json:"allocs_ratio"`
	BytesRatio  float64 `json:"bytes_ratio"`
}

// Lives sums up what becomes of a workload's allocations.
type Lives struct {
	// Missing says why no life was measured. The other fields are then zero.
	Missing string `json:"missing,omitempty"`
	// Ops is how many ops were followed, and so over how many a site that grows did.
	Ops int `json:"ops,omitempty"`
	// AllocsPerOp and BytesPerOp split the steady allocations, or all of a
	// program's. The Unknown fields hold those of the sites that have no life.
	AllocsPerOp        ByLife  `json:"allocs_per_op"`
	BytesPerOp         ByLife  `json:"bytes_per_op"`
	UnknownAllocsPerOp float64 `json:"unknown_allocs_per_op"`
	UnknownBytesPerOp  float64 `json:"unknown_bytes_per_op"`
	// Goroutines lists those that pile up, the most first.
	Goroutines []GoroutineLeak `json:"goroutines,omitempty"`
	// AtEnd and AtPeak add up a program's sites, and have no holders. AtEnd is nil if
	// the program died without the chance to look.
	AtEnd  *Alive `json:"at_end,omitempty"`
	AtPeak *Alive `json:"at_peak,omitempty"`
}

// Measured reports whether the workload's lives are known. l may be nil.
func (l *Lives) Measured() bool { return l != nil && l.Missing == "" }

// A GoroutineLeak is goroutines that wait in one place, ever more of them.
type GoroutineLeak struct {
	// StartedAt is the go statement, and WaitsAt the innermost call of the user's
	// code, or else the innermost outside the runtime.
	StartedAt Frame `json:"started_at"`
	WaitsAt   Frame `json:"waits_at"`
	// State is as in a goroutine dump, such as "chan send".
	State string `json:"state"`
	// Count is how many there were in the end, and StackBytes the size of their stacks.
	Count      int64   `json:"count"`
	StackBytes int64   `json:"stack_bytes"`
	PerOp      float64 `json:"per_op,omitempty"`
}

func (l *Life) validate() error {
	if l != nil && !slices.Contains(LifeKinds, l.Kind) {
		return errors.New("a site's life is of no known kind")
	}
	return nil
}
