package html

import (
	"strings"

	"github.com/unheap/unheap/internal/render/phrase"
	"github.com/unheap/unheap/internal/result"
)

// A comparison is a Diff, worded as the terminal words it.
type comparison struct {
	Base    string             `json:"base"`
	Head    string             `json:"head"`
	Verdict string             `json:"verdict"`
	Failed  bool               `json:"failed"`
	Notes   []string           `json:"notes,omitempty"`
	Tests   *result.TestReport `json:"tests,omitempty"`
	Hazards []result.Hazard    `json:"hazards,omitempty"`
	Same    []function         `json:"same,omitempty"`
	Changes []change           `json:"changes,omitempty"`
}

type change struct {
	*result.Change
	Label    string       `json:"label"`
	Status   string       `json:"status"`
	Why      string       `json:"why"`
	Allocs   string       `json:"allocs"`
	Bytes    string       `json:"bytes"`
	TimeText string       `json:"time_text"`
	Sites    []siteChange `json:"sites"`
}

type siteChange struct {
	result.SiteChange
	Status         string `json:"status"`
	HasBytesBefore bool   `json:"has_bytes_before"`
	// Diagnosis is in the earlier measurement if Earlier is set. It is nil for a
	// site that only a budget knows.
	Diagnosis *int `json:"diagnosis,omitempty"`
	Earlier   bool `json:"earlier,omitempty"`
}

func compared(d *result.Diff) *document {
	doc := &document{
		Header: d.Header, Messages: d.Messages, After: newMeasurement(d.After),
		Comparison: &comparison{
			Base: d.Base, Head: d.Head, Verdict: d.Verdict, Failed: d.Failed || !d.Complete(), Notes: append(phrase.NotJudged(d), d.Notes...), Tests: d.Tests, Hazards: d.Hazards,
		},
	}
	doc.Comparison.Same = behaviourOf(d.Behaviour)
	if d.Before != nil {
		doc.Before = newMeasurement(d.Before)
	}
	names := phrase.ChangeNames(d.Changes)
	for _, c := range d.Changes {
		shown := change{
			Change: c, Label: names[c.ID], Status: phrase.Status(c), Why: phrase.Why(c), TimeText: phrase.Time(c.Time),
			Sites: make([]siteChange, len(c.Sites)),
		}
		shown.Allocs, shown.Bytes = phrase.Totals(d, c)
		for i, s := range c.Sites {
			site, side := siteChange{SiteChange: *s, Status: phrase.SiteStatus(c, s), HasBytesBefore: s.HasBytesBefore()}, doc.After
			if site.Earlier = d.CodeOf(s) != &d.After.Code; site.Earlier {
				side = doc.Before
			}
			if s.Site != nil {
				site.Site, site.Diagnosis = nil, new(side.diagnosis(s.Site))
			}
			shown.Sites[i] = site
		}
		doc.Comparison.Changes = append(doc.Comparison.Changes, shown)
	}
	return doc
}

// A patch is the part of a Fix that no Diff has.
type patch struct {
	Text     string     `json:"text"`
	Written  bool       `json:"written"`
	Rewrites []rewrite  `json:"rewrites"`
	Left     []leftSite `json:"left"`
}

type rewrite struct {
	*result.Rewrite
	Caveats   []string   `json:"caveats,omitempty"`
	Title     string     `json:"title"`
	ReachText string     `json:"reach_text"`
	Lines     []diffLine `json:"lines"`
}

// A diffLine's Mark is its first character in a unified diff.
type diffLine struct {
	line
	Mark string `json:"mark"`
}

type leftSite struct {
	Diagnosis int              `json:"diagnosis"`
	Workload  result.ID        `json:"workload"`
	Declined  []result.Refusal `json:"declined,omitempty"`
	result.Rate
}

func newPatch(f *result.Fix, after *measurement) *patch {
	p := &patch{Text: f.Patch, Written: f.Written, Rewrites: []rewrite{}, Left: []leftSite{}}
	for _, r := range f.Rewrites {
		p.Rewrites = append(p.Rewrites, rewrite{r, phrase.Caveats(r), phrase.Capital(r.Summary), r.Reach.Text(), diffLines(r.Diff)})
	}
	for _, l := range f.Left {
		p.Left = append(p.Left, leftSite{after.diagnosis(l.Site), l.Workload, l.Declined, l.Rate})
	}
	return p
}

func diffLines(diff string) []diffLine {
	lines := []diffLine{}
	for text := range strings.Lines(diff) {
		text = strings.TrimRight(text, "\r\n")
		if text == "" || !strings.Contains("+- ", text[:1]) {
			lines = append(lines, diffLine{line{Text: text}, "@"})
		} else {
			lines = append(lines, diffLine{highlight([]string{text[1:]})[0], text[:1]})
		}
	}
	return lines
}
