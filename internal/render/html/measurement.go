package html

import (
	"encoding/json"

	"github.com/unheap/unheap/internal/intern"
	"github.com/unheap/unheap/internal/render/phrase"
	"github.com/unheap/unheap/internal/result"
)

// A measurement is a Result that says each thing once. Hundreds of workloads
// share most of their sites, and differ only in the figures.
type measurement struct {
	Exact      bool             `json:"exact"`
	BuildFlags []string         `json:"build_flags,omitempty"`
	Workloads  []workload       `json:"workloads"`
	Diagnoses  []diagnosis      `json:"diagnoses"`
	Modules    []*result.Module `json:"modules"`
	Excerpts   []excerpt        `json:"excerpts"`
	Frames     []result.Frame   `json:"frames"`
	// Stack i runs Frames[StackFrame[i]], and was called from stack
	// i-StackUp[i]. Most of those distances are 1, which compresses well.
	StackFrame []int `json:"stack_frame"`
	StackUp    []int `json:"stack_up"`

	diagnosisNumbers map[string]int
	groupNumbers     map[result.SiteGroup]int
	frameNumbers     map[result.Frame]int
	groups           []result.SiteGroup
}

type workload struct {
	*result.Workload
	Label string `json:"label"`
	Sites []site `json:"sites"`
	// Plan hides the workload's own, which is longer and has no titles.
	Plan []action `json:"plan"`
}

type action struct {
	*result.Action
	Title string `json:"title"`
}

// planOf returns the first changes of a workload's plan.
func planOf(w *result.Workload) []action {
	const most = 8
	plan := []action{}
	actions, _ := w.Actions(result.ByCount, most)
	for _, a := range actions {
		if a.Saves() {
			plan = append(plan, action{a, phrase.Action(a, w.Sites[a.Sites[0]])})
		}
	}
	return plan
}

// A diagnosis is what a site is and why it allocates, whatever the workload.
type diagnosis struct {
	// Group is the same for the sites that are shown as one.
	Group int    `json:"group"`
	Key   string `json:"key"`
	result.Place
	Function string `json:"function"`
	Expr     string `json:"expr"`
	Type     string `json:"type"`
	TestCode bool   `json:"test_code,omitempty"`
	result.Explanation
	// Example hides the explanation's own, which is not coloured.
	Example []line         `json:"example,omitempty"`
	Via     []result.Frame `json:"via,omitempty"`
}

// A site is a diagnosis's figures in one workload.
type site struct {
	Diagnosis int                 `json:"diagnosis"`
	Count     int64               `json:"count"`
	Bytes     int64               `json:"bytes"`
	Steady    bool                `json:"steady"`
	MinSize   int64               `json:"min_size"`
	MaxSize   int64               `json:"max_size"`
	Cost      *result.SiteCost    `json:"cost,omitempty"`
	Life      *result.Life        `json:"life,omitempty"`
	Callers   []caller            `json:"callers"`
	Stacks    []result.StackCount `json:"stacks"`
}

type caller struct {
	Frame int   `json:"frame"`
	Count int64 `json:"count"`
}

type excerpt struct {
	result.Excerpt
	Lines []line `json:"lines"`
}

// newMeasurement makes no nil list, so that the scripts meet no null.
func newMeasurement(r *result.Result) *measurement {
	m := &measurement{
		Exact: r.Exact, BuildFlags: r.BuildFlags, Workloads: []workload{}, Diagnoses: []diagnosis{}, Excerpts: []excerpt{},
		Modules: list(r.Modules), Frames: list(r.Frames), StackFrame: list(r.Tree.Frame), StackUp: list(r.Tree.Parent),
		diagnosisNumbers: map[string]int{}, groupNumbers: map[result.SiteGroup]int{}, frameNumbers: map[result.Frame]int{},
	}
	for i, parent := range r.Tree.Parent {
		m.StackUp[i] = i - parent
	}
	for i, f := range r.Frames {
		m.frameNumbers[f] = i
	}
	for _, e := range r.Excerpts {
		m.Excerpts = append(m.Excerpts, excerpt{e, highlight(e.Lines)})
	}
	names := phrase.Names(r.Workloads)
	for _, w := range r.Workloads {
		sites := make([]site, len(w.Sites))
		for i, s := range w.Sites {
			sites[i] = m.site(s)
		}
		m.Workloads = append(m.Workloads, workload{w, names[w.ID], sites, planOf(w)})
	}
	return m
}

func (m *measurement) site(s *result.Site) site {
	callers := make([]caller, len(s.Callers))
	for i, c := range s.Callers {
		callers[i] = caller{intern.Index(m.frameNumbers, c.Frame, &m.Frames, c.Frame), c.Count}
	}
	return site{
		Diagnosis: m.diagnosis(s), Count: s.Count, Bytes: s.Bytes, Steady: s.Steady, MinSize: s.MinSize, MaxSize: s.MaxSize,
		Cost: s.Cost, Life: s.Life, Callers: callers, Stacks: list(s.Stacks),
	}
}

// diagnosis returns the number of s's diagnosis, adding it if it is new.
func (m *measurement) diagnosis(s *result.Site) int {
	d := diagnosis{
		Group: intern.Index(m.groupNumbers, s.Group(), &m.groups, s.Group()),
		Key:   s.Key, Place: s.Place, Function: s.Function, Expr: s.Expr, Type: s.Type, TestCode: s.TestCode,
		Explanation: s.Explanation, Example: highlightText(s.Example), Via: s.Via,
	}
	key, _ := json.Marshal(d) // strings and integers cannot fail
	return intern.Index(m.diagnosisNumbers, string(key), &m.Diagnoses, d)
}

// list returns a copy that is not nil.
func list[T any](items []T) []T { return append([]T{}, items...) }
