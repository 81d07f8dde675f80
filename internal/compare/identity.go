package compare

import (
	"cmp"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/result"
)

// withKeysOf returns l with its keys exchanged to follow other's source lines.
// A key numbers the like expressions of a function, so adding one above the
// rest renumbers them, and the last would be blamed for it.
func (l *Summary) withKeysOf(other *Summary) *Summary {
	renamed := *l
	renamed.Entries = maps.Clone(l.Entries)
	holder := l.keysByLine() // the key under which each line's entry now stands
	wanted := other.keysByLine()
	byKey := func(a, b sourceLine) int { return cmp.Compare(wanted[a], wanted[b]) }
	for _, line := range slices.SortedFunc(maps.Keys(wanted), byKey) {
		from, to := holder[line], wanted[line]
		if from == "" || to == "" || from == to {
			continue
		}
		displaced := renamed.Entries[to]
		renamed.Entries[to] = renamed.Entries[from]
		delete(renamed.Entries, from)
		if displaced != nil {
			renamed.Entries[from] = displaced
			if line := l.lineOf(displaced); holder[line] == to {
				holder[line] = from
			}
		}
	}
	return &renamed
}

type sourceLine struct{ function, expr, text string }

func (l *Summary) lineOf(e *Entry) sourceLine {
	if len(e.sites) == 0 {
		return sourceLine{}
	}
	s := e.sites[0]
	text, _ := l.code.Line(s.Place)
	// A closure's name has a number, which an edit may change too.
	function, _, _ := strings.Cut(s.Function, ".func")
	return sourceLine{function, s.Expr, strings.TrimSpace(text)}
}

// keysByLine maps each source line to its key, or to "" if it has several.
func (l *Summary) keysByLine() map[sourceLine]string {
	byLine := map[sourceLine]string{}
	for key, e := range l.Entries {
		line := l.lineOf(e)
		if _, seen := byLine[line]; seen || line.text == "" {
			key = ""
		}
		byLine[line] = key
	}
	return byLine
}

// noteLookalikes owns up to a doubt: without the earlier text of its line, as in a
// budget, any of a function's like expressions may be the one that was added.
func noteLookalikes(changes []*result.SiteChange, before, after *Summary) {
	known := before.keysByLine()
	twins := map[sourceLine][]string{} // by function and expression alone
	for _, key := range keys(after.Entries, nil) {
		twin := after.Entries[key]
		if line, site := after.lineOf(twin), twin.sites[0]; before.Entries[key] != nil && known[line] == "" {
			line.text = ""
			twins[line] = append(twins[line], site.In(path.Base(site.File)))
		}
	}
	for _, s := range changes {
		fresh := after.lineOf(after.entry(s.Key))
		if fresh.text = ""; s.Outcome == result.New && len(twins[fresh]) > 0 {
			s.Site.Notes = append(slices.Clip(s.Site.Notes), "The function has a like expression at "+result.Some(twins[fresh])+", which may be the new one.")
		}
	}
}

// pairMoves joins each site that went to the likest new one that allocates as
// much: a renamed variable or function, or code that was moved.
func pairMoves(changes []*result.SiteChange, before, after *Summary, n int) []*result.SiteChange {
	type pair struct {
		gone, fresh *result.SiteChange
		likeness    float64
	}
	byOutcome := map[result.Outcome][]*result.SiteChange{}
	for _, s := range changes {
		byOutcome[s.Outcome] = append(byOutcome[s.Outcome], s)
	}
	// Without pairs, moves read as gone and new, and still add up to no change.
	const mostPairs = 1_000_000
	if len(byOutcome[result.Gone]) > mostPairs/max(len(byOutcome[result.New]), 1) {
		return changes
	}
	var pairs []pair
	for _, gone := range byOutcome[result.Gone] {
		for _, fresh := range byOutcome[result.New] {
			old, now := before.entry(gone.Key), after.entry(fresh.Key)
			if math.Abs(old.AllocsPerOp-now.AllocsPerOp) <= noise(old, now, n) && mayBeSame(gone.Site, fresh.Site) {
				pairs = append(pairs, pair{gone, fresh, likeness(gone.Key, fresh.Key)})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.likeness, a.likeness) })
	for _, p := range pairs {
		if p.gone.Outcome == result.Gone && p.fresh.Outcome == result.New {
			p.fresh.Outcome, p.fresh.OldKey, p.fresh.Before = result.Moved, p.gone.Key, p.gone.Before
			p.gone.Outcome = ""
		}
	}
	return slices.DeleteFunc(changes, func(s *result.SiteChange) bool { return s.Outcome == "" })
}

// mayBeSame reports whether two sites can be one allocation. A budget has no sites
// to say otherwise.
func mayBeSame(gone, fresh *result.Site) bool {
	return gone == nil || gone.Expr == fresh.Expr ||
		gone.Cause == fresh.Cause && (gone.Type == fresh.Type || gone.Function == fresh.Function && gone.MaxSize == fresh.MaxSize)
}

// likeness returns the share of two keys' pairs of letters that both have.
func likeness(a, b string) float64 {
	pairs := map[string]int{}
	for i := range len(a) - 1 {
		pairs[a[i:i+2]]++
	}
	shared := 0
	for i := range len(b) - 1 {
		if pairs[b[i:i+2]]--; pairs[b[i:i+2]] >= 0 {
			shared++
		}
	}
	return float64(2*shared) / float64(max(len(a)+len(b), 1))
}
