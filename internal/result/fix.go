package result

import (
	"errors"
	"slices"
)

// FixCommand is the command that writes a Fix.
const FixCommand = "fix"

// A Fix is the document of unheap fix: a patch, what it was measured to gain,
// and what is left.
type Fix struct {
	Header
	// Patch is a unified diff for git apply. It is empty if nothing was gained.
	Patch string `json:"patch"`
	// Files holds the same change for an editor. It is not saved.
	Files []FixedFile `json:"-"`
	// Written is set if the patch was applied to the files.
	Written bool `json:"written"`
	// Rewrites are in the order in which they were made.
	Rewrites []*Rewrite `json:"changes"`
	// Workloads compares each workload before and after the whole patch. Those
	// that the patch changed have a Time.
	Workloads []*Change `json:"workloads"`
	// Tests says how the tests fared with the patch. If Failing is not empty
	// they failed without it, and nothing was tried.
	Tests *TestReport `json:"tests,omitempty"`
	// Left holds the biggest sites that still allocate, the biggest first.
	Left []*LeftSite `json:"left"`
	Messages
	// Before and After are the measurements without the patch and with it.
	Before *Result `json:"before"`
	After  *Result `json:"after"`
}

// A FixedFile is a file's text without a patch and with it.
type FixedFile struct {
	Path          string
	Before, After []byte
}

// A Rewrite is one change of a patch.
type Rewrite struct {
	// Rule names the rule. With names others that were needed on the same site.
	Rule    string   `json:"rule"`
	With    []string `json:"with,omitempty"`
	Summary string   `json:"summary"`
	// Assumption is what a suggested change rests on. Any other is safe by its rule's conditions.
	Assumption string `json:"assumption,omitempty"`
	// Place is the site's line before the patch, in Before's code, and NewLine
	// is that line after it.
	Place
	NewLine  int    `json:"new_line"`
	Function string `json:"function"`
	Expr     string `json:"expr"`
	// Gains holds the workloads that the change helps, the most helped first.
	Gains []Gain `json:"gains"`
	// Reach says whether the tests run the changed lines.
	Reach Reach `json:"tests_reach"`
	// Diff is this change alone: unified hunks against the text that the
	// changes before it left.
	Diff string `json:"diff"`
	// Patch is the same for git apply. It applies, and compiles, after the changes
	// that Needs numbers from 1.
	Patch string `json:"patch,omitempty"`
	Needs []int  `json:"needs,omitempty"`
}

// A Gain is what a workload allocates in the steady state, with all earlier
// changes made, before and after one more.
type Gain struct {
	ID
	Before Rate `json:"before"`
	After  Rate `json:"after"`
}

// A Reach says how many of a change's statements the tests run.
type Reach string

// The degrees of reach.
const (
	ReachAll     Reach = "all"
	ReachSome    Reach = "some"
	ReachNone    Reach = "none"
	ReachUnknown Reach = "unknown"
)

// Text puts the reach in words.
func (r Reach) Text() string {
	switch r {
	case ReachAll:
		return "the tests reach the changed lines"
	case ReachSome:
		return "the tests reach only some of the changed lines"
	case ReachNone:
		return "no test reaches the changed lines"
	}
	return "it is not known whether the tests reach the changed lines"
}

// A LeftSite is a site that the patch does not remove.
type LeftSite struct {
	// Site is from After, without its stacks, in the workload where it
	// allocates most. Its Advice says what a person could do.
	Site     *Site `json:"site"`
	Workload ID    `json:"workload"`
	// Rate sums the workload's sites at that place.
	Rate
	// OldLine is the site's line before the patch.
	OldLine int `json:"old_line"`
	// Declined is never empty.
	Declined []Refusal `json:"declined"`
}

// A Refusal says why a site was left. Rule is empty if the reason is no rule's own.
type Refusal struct {
	Rule   string `json:"rule,omitempty"`
	Reason string `json:"reason"`
}

// Fix decodes a fix.
func (s *Saved) Fix() (*Fix, error) { return decode(s, (*Fix).validate) }

func (f *Fix) validate() error {
	if f.Before == nil || f.After == nil {
		return errors.New(`it lacks the "before" or "after" field`)
	}
	if slices.Contains(f.Rewrites, nil) || slices.ContainsFunc(f.Workloads, hasNull) ||
		slices.ContainsFunc(f.Left, func(l *LeftSite) bool { return l == nil || l.Site == nil }) {
		return errors.New("a change, workload or site is null")
	}
	return errors.Join(f.Before.Validate(), f.After.Validate())
}
