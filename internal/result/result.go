// Package result defines the Result, the plain data that every source of
// measurements makes and everything else reads. Its JSON form is a contract:
// fields may be added, but never renamed or removed. See docs/json.md.
package result

import (
	"fmt"
	"path/filepath"
	"slices"
)

// Format is the version of the JSON documents that this unheap writes.
const Format = 1

// A Header starts every JSON document.
type Header struct {
	Format  int    `json:"format"`
	Command string `json:"command"`
	Go      string `json:"go"`
	GOOS    string `json:"goos"`
	GOARCH  string `json:"goarch"`
}

// A Result is what some workloads allocated.
type Result struct {
	Header
	// Exact is false if any workload was not counted exactly.
	Exact      bool     `json:"exact"`
	BuildFlags []string `json:"build_flags,omitempty"`
	// Shards holds each -shard I/N that the result was merged from.
	Shards []string `json:"shards,omitempty"`
	// ExitCode repeats that of the program, in a result of unheap run.
	ExitCode  *int        `json:"exit_code,omitempty"`
	Workloads []*Workload `json:"workloads"`
	Messages
	Code
	Stacks
}

// Messages are the doubts and failures that travel with a document.
type Messages struct {
	// Problems kept part of the job from being done.
	Problems []Problem `json:"problems,omitempty"`
	// Warnings say why the figures may mislead.
	Warnings []string `json:"warnings,omitempty"`
	// Idle lists the packages that have no workload.
	Idle []string `json:"packages_without_workloads,omitempty"`
}

// Complete reports whether the whole job was done.
func (m *Messages) Complete() bool { return len(m.Problems) == 0 }

// A Problem is a failure outside any workload, such as a build error.
type Problem struct {
	Package string `json:"package"`
	Error   string `json:"error"`
}

// A Kind is a kind of workload.
type Kind string

// The kinds of workload.
const (
	Benchmark    Kind = "benchmark"
	Test         Kind = "test"
	AllocsPerRun Kind = "allocs-per-run"
	Program      Kind = "program"
	Profile      Kind = "profile"
	Call         Kind = "call"
	Request      Kind = "request"
)

// HasOps reports whether such a workload repeats an op, and so can be steady.
func (k Kind) HasOps() bool { return k == Benchmark || k == AllocsPerRun || k.IsCalls() }

// IsCalls reports whether such a workload's ops are what tests or a program do anyway.
func (k Kind) IsCalls() bool { return k == Call || k == Request }

// A Status is how a workload ended.
type Status string

// The ways in which a workload ends.
const (
	OK       Status = "ok"
	Failed   Status = "failed"
	TimedOut Status = "timeout"
	Skipped  Status = "skipped"
)

// IsFailure reports whether the workload failed or ran out of time.
func (s Status) IsFailure() bool { return s == Failed || s == TimedOut }

// An ID identifies a workload.
type ID struct {
	Package string `json:"package"`
	Kind    Kind   `json:"kind"`
	Name    string `json:"name"`
	Procs   int    `json:"procs"`
}

func (id ID) String() string {
	return fmt.Sprintf("%s %s (GOMAXPROCS=%d)", id.Package, id.Name, id.Procs)
}

// A Workload is one measured benchmark, test, AllocsPerRun call, program run
// or profile, or the calls of one function, or the requests for one route.
type Workload struct {
	ID
	Status Status `json:"status"`
	Error  string `json:"error,omitempty"`
	// ExitCode is a program's exit status.
	ExitCode *int `json:"exit_code,omitempty"`
	Exact    bool `json:"exact"`
	// N is the number of ops. It is 0 if nothing could be measured.
	N int `json:"n"`
	// Counted is the runtime's own count. Sampled input has none.
	Counted *int64 `json:"counted,omitempty"`
	// Attributed is the sum of the sites' counts.
	Attributed        int64   `json:"attributed"`
	AllocsPerOp       float64 `json:"allocs_per_op"`
	SteadyAllocsPerOp float64 `json:"steady_allocs_per_op"`
	BytesPerOp        float64 `json:"bytes_per_op"`
	SteadyBytesPerOp  float64 `json:"steady_bytes_per_op"`
	// Lives is nil unless they were asked for. RetainedBytesPerOp, which is set if they
	// were measured over ops, is how fast the live objects of all sites that grow do so.
	Lives              *Lives   `json:"lives,omitempty"`
	RetainedBytesPerOp *float64 `json:"retained_bytes_per_op,omitempty"`
	// Calls is set for calls and requests.
	Calls *Calls `json:"calls,omitempty"`
	// Cost is set by -cost, and Sampling for a profile.
	Cost     *Cost     `json:"cost,omitempty"`
	Sampling *Sampling `json:"sampling,omitempty"`
	// Plan holds the changes that would save most, in a measurement that is reported.
	Plan []*Action `json:"plan,omitempty"`
	// Watched has an item for each function that check asked about. It is not saved.
	Watched []FunctionUse `json:"-"`
	// Sites are ordered by count, the largest first.
	Sites []*Site `json:"sites"`
}

// A FunctionUse is what a workload's ops do with one function.
type FunctionUse struct {
	// Called is nil if that is unknown.
	Called *bool
	// Steady holds what they allocate steadily in or below it.
	Steady []SiteRate
}

// A SiteRate is a part of a site's figures.
type SiteRate struct {
	*Site
	Rate Rate
}

// Workload returns the one with an ID, or nil.
func (r *Result) Workload(id ID) *Workload {
	if i := slices.IndexFunc(r.Workloads, func(w *Workload) bool { return w.ID == id }); i >= 0 {
		return r.Workloads[i]
	}
	return nil
}

// Recurs reports whether a site is part of what the workload always allocates.
func (w *Workload) Recurs(s *Site) bool { return s.Steady || !w.Kind.HasOps() }

// Unaccounted returns the allocations that the runtime counted and no site
// holds. It is negative if the sites hold more.
func (w *Workload) Unaccounted() int64 {
	if w.Counted == nil {
		return 0
	}
	return *w.Counted - w.Attributed
}

// Stray returns what the runtime allocated for itself, by chance, on goroutines
// of its own, while a workload with ops ran.
func (w *Workload) Stray() (count, bytes int64) {
	for _, s := range w.Sites {
		if w.Kind.HasOps() && s.Cause == Runtime && s.File == "" && !s.Steady {
			count, bytes = count+s.Count, bytes+s.Bytes
		}
	}
	return count, bytes
}

// Complete reports whether the whole job was done: every package was built,
// and no workload failed or ran out of time.
func (r *Result) Complete() bool {
	return r.Messages.Complete() && !slices.ContainsFunc(r.Workloads, func(w *Workload) bool { return w.Status.IsFailure() })
}

// A Module is a module that places refer to.
type Module struct {
	Path    string `json:"path"`
	Version string `json:"version,omitempty"`
	// Main is set for a main module, whose Folder is where it lies in its
	// repository: "." at the top, and "" if there is no repository.
	Main   bool   `json:"main,omitempty"`
	Folder string `json:"folder,omitempty"`
	// Dir is the module's root on this machine, if known. It is never saved.
	Dir string `json:"-"`
}

// A Place is a span of source. File is relative to Module's root, with forward
// slashes. Columns count bytes from 1, the end is exclusive, and 0 is unknown.
type Place struct {
	Module    string `json:"module"`
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column,omitempty"`
	EndLine   int    `json:"end_line,omitempty"`
	EndColumn int    `json:"end_column,omitempty"`
}

// SameLine reports whether two places start on one line of one file.
func (p Place) SameLine(q Place) bool {
	return p.Line == q.Line && p.File == q.File && p.Module == q.Module
}

// In formats the place as path:line:column, where path stands for its file.
func (p Place) In(path string) string {
	switch {
	case p.Column > 0:
		return fmt.Sprintf("%s:%d:%d", path, p.Line, p.Column)
	case p.Line > 0:
		return fmt.Sprintf("%s:%d", path, p.Line)
	}
	return path
}

// Path returns a path to the place's file that opens from the folder cwd. If
// the module is not on this machine, the path starts with the module's name.
func (c *Code) Path(p Place, cwd string) string {
	m := c.Module(p.Module)
	switch {
	case m != nil && m.Dir != "":
		abs := filepath.Join(m.Dir, filepath.FromSlash(p.File))
		if rel, err := filepath.Rel(cwd, abs); err == nil && (m.Main || filepath.IsLocal(rel)) {
			return rel
		}
		return abs
	case p.Module == "" || p.Module == "std" || m != nil && m.Main:
		return p.File
	}
	return p.Module + "/" + p.File
}
