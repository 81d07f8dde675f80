package result

import (
	"errors"
	"fmt"
	"slices"
)

// The commands that write a Diff.
const (
	DiffCommand  = "diff"
	CheckCommand = "check"
)

// WorkingTree is the Head of a Diff whose later side is the files on disk.
const WorkingTree = "the working tree"

// A Diff is the document of unheap diff and unheap check: how a measurement
// differs from an earlier one, or from the budget.
type Diff struct {
	Header
	// Base and Head name the two sides, such as "main (1a2b3c4)" and "the
	// working tree".
	Base string `json:"base"`
	Head string `json:"head"`
	// Verdict sums up in one line. Failed is set if that should fail CI.
	Verdict string `json:"verdict"`
	Failed  bool   `json:"failed"`
	// Updated is set if check has made this measurement the budget.
	Updated bool      `json:"updated,omitempty"`
	Changes []*Change `json:"workloads"`
	// Tests is nil if no tests were run.
	Tests *TestReport `json:"tests,omitempty"`
	// Hazards holds what unheap vet finds now and did not before. Their places
	// refer to After's code.
	Hazards []Hazard `json:"vet_findings,omitempty"`
	// Behaviour is nil without -same.
	Behaviour *Behaviour `json:"same,omitempty"`
	// Notes say how the comparison was made, where that is not the usual way.
	Notes []string `json:"notes,omitempty"`
	Messages
	// Before is nil for check, whose budget is no measurement.
	Before *Result `json:"before,omitempty"`
	After  *Result `json:"after"`
}

// An Outcome is what became of a workload or a site.
type Outcome string

// The outcomes.
const (
	Same  Outcome = "same"
	More  Outcome = "more"
	Fewer Outcome = "fewer"
	New   Outcome = "new"
	Gone  Outcome = "gone"
	// Moved is for a site that allocates as much as before under another key.
	Moved Outcome = "moved"
	// NotCompared is for a workload that failed or was skipped on one side.
	NotCompared Outcome = "not-compared"
)

// A ByteRise is how far a workload's steady bytes per op rose, beyond noise.
type ByteRise string

// The rises.
const (
	BytesRose ByteRise = "rose"
	// BytesDoubled is to more than twice as many, and by over 1 KiB.
	BytesDoubled ByteRise = "doubled"
)

// A Change is one workload, before and after.
type Change struct {
	ID
	// Outcome follows the steady allocations, or all of them if the workload
	// has no ops.
	Outcome Outcome `json:"outcome"`
	// ByteRise is empty if bytes did not rise, or only along with the count.
	ByteRise ByteRise `json:"byte_rise,omitempty"`
	// Failures say why the workload should fail CI, if it should.
	Failures []string `json:"failures,omitempty"`
	Note     string   `json:"note,omitempty"`
	// NewTests is set if the old code ran this workload from the new test files.
	NewTests bool `json:"new_test_files,omitempty"`
	// Before or After is nil if that side has no figures.
	Before *Totals `json:"before,omitempty"`
	After  *Totals `json:"after,omitempty"`
	Time   *Timing `json:"time,omitempty"`
	// Sites holds the sites that changed, from the largest rise to the
	// largest fall, and then those that moved.
	Sites []*SiteChange `json:"sites"`
	// Tests holds those that differ, if tests make the ops. Outcome then goes only by
	// the calls that both sides make.
	Tests []TestChange `json:"tests,omitempty"`
	// Leaks holds what grows on either side, the new ones first. GrowthNotJudged says
	// why some or all of the workload could start to grow and yet pass.
	Leaks           []*LeakChange `json:"leaks,omitempty"`
	GrowthNotJudged string        `json:"growth_not_judged,omitempty"`
}

// Failed reports whether the workload should fail CI.
func (c *Change) Failed() bool { return len(c.Failures) > 0 }

// AddNote adds a remark to those that c has.
func (c *Change) AddNote(note string) {
	if c.Note != "" && note != "" {
		c.Note += "; "
	}
	c.Note += note
}

// Totals are a workload's figures on one side.
type Totals struct {
	N int `json:"n"`
	Rate
	SteadyAllocsPerOp float64 `json:"steady_allocs_per_op"`
	SteadyBytesPerOp  float64 `json:"steady_bytes_per_op"`
}

// A Rate is what one op allocates.
type Rate struct {
	AllocsPerOp float64 `json:"allocs_per_op"`
	BytesPerOp  float64 `json:"bytes_per_op"`
}

// A SiteChange is all the sites with one key, before and after.
type SiteChange struct {
	Key string `json:"key"`
	// OldKey is the earlier key of a site that moved.
	OldKey  string  `json:"old_key,omitempty"`
	Outcome Outcome `json:"outcome"`
	// Steady is set if Before and After are steady figures.
	Steady bool `json:"steady"`
	Before Rate `json:"before"`
	After  Rate `json:"after"`
	// Larger is set if the site's bytes account for its workload's ByteRise.
	Larger bool `json:"larger,omitempty"`
	// NoAlloc names a function that forbids the site, if it allocates in or below one.
	NoAlloc string `json:"noalloc,omitempty"`
	// Site is the one with this key that changed most, without its stacks. It
	// is from the earlier side if the outcome is Gone, and nil if that side is
	// a budget.
	Site *Site `json:"site,omitempty"`
}

// Rose reports whether the site allocates more than before.
func (s *SiteChange) Rose() bool { return s.Outcome == New || s.Outcome == More }

// HasBytesBefore reports whether the site's earlier bytes are known. A budget
// records only a site's count.
func (s *SiteChange) HasBytesBefore() bool {
	return s.Before.BytesPerOp > 0 || s.Before.AllocsPerOp == 0
}

// A TestReport says how the tests fared after a change.
type TestReport struct {
	Passed int `json:"passed"`
	// Broken holds the tests that passed before, and fail now.
	Broken []TestOutcome `json:"broken"`
	// Failing holds the other failures: new tests, and those that failed before.
	Failing []TestOutcome `json:"failing,omitempty"`
}

// CodeOf returns the code that a changed site's places refer to.
func (d *Diff) CodeOf(s *SiteChange) *Code {
	if s.Outcome == Gone && d.Before != nil {
		return &d.Before.Code
	}
	return &d.After.Code
}

// Diff decodes a diff or a check.
func (s *Saved) Diff() (*Diff, error) {
	if s.Command != DiffCommand && s.Command != CheckCommand {
		return nil, fmt.Errorf("cannot merge %s: it was written by `unheap %s`; merge only the shards of one run", s.file, s.Command)
	}
	return decode(s, (*Diff).validate)
}

func hasNull(c *Change) bool {
	return c == nil || slices.Contains(c.Sites, nil) || slices.Contains(c.Leaks, nil)
}

func (d *Diff) validate() error {
	if d.After == nil || d.Changes == nil {
		return errors.New(`it lacks the "after" or "workloads" field`)
	}
	if slices.ContainsFunc(d.Changes, hasNull) {
		return errors.New("a workload or site is null")
	}
	if d.Before != nil {
		if err := d.Before.Validate(); err != nil {
			return err
		}
	}
	return errors.Join(d.Behaviour.validate(), d.After.Validate())
}

// Merge moves another shard's workloads into d, and leaves the verdict to be
// drawn again. It refuses what Result.Merge refuses.
func (d *Diff) Merge(other *Diff) error {
	if d.Command != other.Command || (d.Before == nil) != (other.Before == nil) || d.Command == DiffCommand && d.Base != other.Base {
		return errors.New("it is `unheap " + other.Command + "` against " + other.Base + ", and the others are `unheap " +
			d.Command + "` against " + d.Base + "; merge only the shards of one run")
	}
	if err := d.After.Merge(other.After); err != nil {
		return err
	}
	if d.Before != nil {
		if err := d.Before.Merge(other.Before); err != nil {
			return err
		}
	}
	d.Changes = append(d.Changes, other.Changes...)
	if d.Tests == nil {
		d.Tests = other.Tests
	} else if other.Tests != nil {
		d.Tests.Passed += other.Tests.Passed
		d.Tests.Broken = union(d.Tests.Broken, other.Tests.Broken)
		d.Tests.Failing = union(d.Tests.Failing, other.Tests.Failing)
	}
	d.Hazards = append(d.Hazards, other.Hazards...)
	d.Behaviour = d.Behaviour.merged(other.Behaviour)
	d.Notes = union(d.Notes, other.Notes)
	d.addMessages(other.Messages)
	return nil
}
