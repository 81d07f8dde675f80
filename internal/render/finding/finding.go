// Package finding flattens documents into remarks on lines of code, which is
// the form that SARIF, annotations and comments need.
package finding

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/intern"
	"github.com/unheap/unheap/internal/render/phrase"
	"github.com/unheap/unheap/internal/result"
)

// A Level is how much a finding matters, in SARIF's words.
type Level string

// The levels. Only an error fails CI.
const (
	Error   Level = "error"
	Warning Level = "warning"
	Note    Level = "note"
)

// A Report is what one document has to say about the code.
type Report struct {
	Command  string
	Findings []*Finding
	result.Messages
	Code *result.Code
}

// A Finding is a remark on one place, or on none if Place has no file.
type Finding struct {
	// Rule names the kind of finding, and About describes that kind.
	Rule, About string
	Level       Level
	// Title is one short line, and Text is whole sentences.
	Title, Text string
	Place       result.Place
	// Related holds other places that the reader should see.
	Related []result.Step
	// Key identifies the finding while lines shift.
	Key string
	// Site is the site that the finding is about, if there is one, and Seen
	// gives its figures in each workload.
	Site *result.Site
	Seen []string
	// Life says what becomes of the site's objects, in the workload where it allocates most.
	Life string
}

// Path returns the path of a place's file from the top of its repository. It
// reports false, and starts with the module, for a file from elsewhere.
func Path(code *result.Code, p result.Place) (string, bool) {
	if m := code.Module(p.Module); m != nil && m.Main && p.File != "" {
		return path.Join(m.Folder, p.File), true
	}
	return path.Join(p.Module, p.File), false
}

// A collector makes one finding of a site that several workloads share.
type collector struct {
	*Report
	bySite map[siteID]*Finding
	seen   map[occurrence]bool
}

type occurrence struct {
	*Finding
	figures string
}

type siteID struct {
	key   string
	cause result.Cause
}

func newCollector(command string, messages result.Messages, code *result.Code) *collector {
	return &collector{&Report{Command: command, Messages: messages, Code: code}, map[siteID]*Finding{}, map[occurrence]bool{}}
}

func (c *collector) site(s *result.Site, level Level, title, seen string) {
	f := c.bySite[siteID{s.Key, s.Cause}]
	if f == nil {
		f = &Finding{
			Rule: string(s.Cause), About: fmt.Sprintf("A heap allocation whose cause is %[1]s; see `unheap help %[1]s`.", s.Cause),
			Place: s.Place, Key: s.Key + " " + string(s.Cause), Site: s,
		}
		if s.Because.File != "" && s.Because != s.Place {
			f.Related = []result.Step{{Place: s.Because, Text: cmp.Or(s.Label, "the place to change")}}
		}
		c.bySite[siteID{s.Key, s.Cause}] = f
		c.Findings = append(c.Findings, f)
	}
	if f.Level == "" || level == Error && f.Level != Error {
		f.Level, f.Title = level, fmt.Sprintf("%s: %s (%s)", title, cmp.Or(s.Type, s.Expr), s.Cause)
	}
	if at := (occurrence{f, seen}); !c.seen[at] {
		c.seen[at], f.Seen = true, append(f.Seen, seen)
	}
}

func (c *collector) finish() *Report {
	for _, f := range c.bySite {
		s := f.Site
		f.Text = strings.TrimSpace(fmt.Sprintf("%s: %s.\n%s\n%s", cmp.Or(s.Expr, s.Function, s.Key), result.Some(f.Seen), strings.TrimSpace(s.Reason+"\n"+f.Life), s.Advice))
	}
	order := []Level{Error, Warning, Note}
	slices.SortStableFunc(c.Findings, func(a, b *Finding) int { return slices.Index(order, a.Level) - slices.Index(order, b.Level) })
	return c.Report
}

// OfResult returns the leaks, and a note for each site in the user's code, the
// largest first. Set-up is left out.
func OfResult(r *result.Result) *Report {
	c := newCollector(r.Command, r.Messages, &r.Code)
	// A use adds up a workload's sites of one finding, the largest first.
	type use struct {
		w      *result.Workload
		sites  []*result.Site
		allocs float64
	}
	var uses []*use
	for _, w := range r.Workloads {
		if w.Status.IsFailure() {
			c.Problems = append(slices.Clip(c.Problems), result.Problem{Package: w.Package, Error: w.Name + ": " + w.Error})
		}
		bySite := map[siteID]int{}
		for _, s := range w.Sites {
			if s.File != "" && w.Recurs(s) {
				i := intern.Index(bySite, siteID{s.Key, s.Cause}, &uses, &use{w: w})
				uses[i].sites, uses[i].allocs = append(uses[i].sites, s), uses[i].allocs+s.AllocsPerOp
			}
		}
	}
	slices.SortStableFunc(uses, func(a, b *use) int { return cmp.Compare(b.allocs, a.allocs) })
	names := phrase.Names(r.Workloads)
	for _, u := range uses {
		s := u.sites[0]
		c.site(s, Note, "Allocation", fmt.Sprintf("%s %s in %s", phrase.Known(u.w, result.Counts, phrase.Number(u.allocs)), phrase.Unit(u.w.Kind), names[u.w.ID]))
		if f, life := c.bySite[siteID{s.Key, s.Cause}], phrase.Life(u.w, u.sites); f.Life == "" && life != "" {
			f.Life = "Life: " + life + "."
		}
	}
	c.Findings = append(c.Findings, OfLeaks(r).Findings...)
	c.Warnings = append(slices.Clip(c.Warnings), missingLives(r)...)
	return c.finish()
}

// OfDiff returns the findings of OfCosts, and those of OfSame if behaviour was compared.
func OfDiff(d *result.Diff) *Report {
	report := OfCosts(d)
	if d.Behaviour != nil {
		report.Findings, report.Code = append(OfSame(d.Behaviour).Findings, report.Findings...), new(result.Code)
		report.Code.Add(&d.After.Code)
		report.Code.Add(&d.Behaviour.Code)
	}
	return report
}

// OfCosts returns an error for each site and test that fails a diff or a check,
// a warning for each new finding of vet's, and a note for each other site that rose.
func OfCosts(d *result.Diff) *Report {
	c := newCollector(d.Command, d.Messages, &d.After.Code)
	names := phrase.ChangeNames(d.Changes)
	for _, change := range d.Changes {
		// A leak does not make errors of the other sites, nor stand in for another failure.
		failures := len(change.Failures)
		if change.HasLeak(result.LeakNew) {
			failures--
		}
		level, placed := Note, false
		if failures > 0 {
			level = Error
		}
		for _, l := range change.Leaks {
			c.leak(l, names[change.ID], !d.Updated)
		}
		for _, s := range change.Sites {
			if phrase.Explains(change, s) {
				seen := phrase.SiteRate(change, s) + " in " + names[change.ID]
				if change.ByteRise != "" {
					seen += " (" + phrase.Why(change) + ")"
				}
				c.site(s.Site, level, title(change, s), seen)
				placed = true
			}
		}
		if failures > 0 && !placed {
			c.Findings = append(c.Findings, &Finding{
				Rule: "workload", About: "A workload that fails the comparison.", Level: Error, Key: change.String(),
				Title: names[change.ID] + " fails", Text: names[change.ID] + ": " + strings.Join(change.Failures, "; ") + ".",
			})
		}
	}
	for i := range d.Hazards {
		c.Findings = append(c.Findings, ofHazard(&d.Hazards[i], Warning))
	}
	for _, remark := range phrase.NotJudged(d) {
		c.Findings = append(c.Findings, &Finding{
			Rule: "growth-not-judged", About: "Workloads in which memory could start to grow and yet pass.", Level: Note, Key: remark,
			Title: "Growth is not judged", Text: phrase.Capital(remark) + ".",
		})
	}
	if d.Tests != nil {
		for _, t := range d.Tests.Broken {
			c.Findings = append(c.Findings, &Finding{
				Rule: "broken-test", About: "A test that passed before the change, and fails after it.", Level: Error, Key: t.String(),
				Title: "Broken: " + t.String(), Text: strings.TrimSpace("The change breaks " + t.String() + ".\n" + t.Output),
			})
		}
	}
	return c.finish()
}

func title(c *result.Change, s *result.SiteChange) string {
	switch {
	case s.NoAlloc != "":
		return "Allocation under " + s.NoAlloc + ", which forbids any"
	case s.Outcome == result.New:
		return "New allocation"
	case s.Outcome == result.More:
		return "More allocations"
	case s.Larger:
		return "More bytes"
	case c.ByteRise != "":
		return "Top site of a workload with more bytes"
	}
	return "Over the limit"
}

// ofHazard returns one of vet's findings as an entry of a report.
func ofHazard(h *result.Hazard, level Level) *Finding {
	return &Finding{
		Rule: h.Kind, About: fmt.Sprintf("An unsafe allocation trick that the %s check finds; see `unheap help vet`.", h.Check),
		Level: level, Title: phrase.Capital(h.Message), Text: phrase.Capital(h.Advice) + ".",
		Place: h.Place, Related: h.Path, Key: h.Key,
	}
}

// OfVet returns the report of unheap vet.
func OfVet(v *result.Vet) *Report {
	report := &Report{Command: v.Command, Messages: v.Messages, Code: &v.Code}
	for i := range v.Findings {
		report.Findings = append(report.Findings, ofHazard(&v.Findings[i], Error))
	}
	return report
}
