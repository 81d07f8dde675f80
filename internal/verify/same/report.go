package same

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/verify/same/change"
)

const recordedOnly = "it was compared on recorded calls only: "

// An attempt is a target with its host.
type attempt struct {
	*host
	*target
}

// report fills in the document's functions.
func (c *comparison) report() {
	var attempts []attempt
	units := slices.Clone(c.Changed)
	for _, h := range c.hosts {
		for shape, t := range h.substrings {
			if !h.tolerated[shape] {
				t.remark("a string in its result is now part of its argument, and keeps all of that alive")
			}
		}
		for _, t := range h.targets {
			attempts = append(attempts, attempt{h, t})
			c.doc.Inputs += t.inputs
			if len(c.New.Releases(t.Key())) > len(c.Old.Releases(t.Key())) {
				t.remark("it now puts its receiver or an argument in a pool, whole or in part; no input used that afterwards, and no caller may")
			}
			for _, s := range h.initial {
				t.reached[int(s)] = t.reached[int(s)] || t.inputs > 0 && slices.Contains(t.Reaches, int(s))
			}
			if !slices.Contains(units, t.Unit) && (h.findingOf(t) != nil || t.doubt != "" || t.touches || slices.ContainsFunc(t.Reaches, func(s int) bool { return t.reached[s] })) {
				units = append(units, t.Unit)
			}
		}
	}
	var places []result.Place
	var added []string
	for _, u := range units {
		f := c.conclude(u, attempts)
		// What is new has nothing to be compared with, and what uses it has changed too.
		if c.Old.Lookup(u.Key()) == nil && f.Outcome == result.Undecided && (u.Func == nil || !c.hasOldCaller(u, attempts)) {
			if u.Func != nil {
				added = append(added, u.Func.Name())
			}
			continue
		}
		c.doc.Functions, places = append(c.doc.Functions, f), append(places, f.Unreached...)
		for _, d := range f.Differences {
			places = append(places, d.Blame)
		}
		c.New.AddModule(&c.doc.Code, f.Module)
	}
	if added != nil {
		c.note("new, and not compared, since nothing that was there before calls them: %s", result.Some(added))
	}
	slices.SortStableFunc(c.doc.Functions, func(f, g *result.Compared) int { return strings.Compare(f.Function, g.Function) })
	c.New.Quote(&c.doc.Code, places, func(p result.Place) (int, int) { return p.Line, p.Line })
}

// hasOldCaller reports whether anything that the old version has may run a changed unit.
func (c *comparison) hasOldCaller(u *change.Unit, attempts []attempt) bool {
	return slices.ContainsFunc(c.New.Units, func(caller *change.Unit) bool {
		return slices.Contains(caller.Reaches, u.Changed[0]) && (c.Old.Lookup(caller.Key()) != nil || caller.Func != nil && caller.Func.Name() == "init" ||
			slices.ContainsFunc(attempts, func(a attempt) bool { return a.Unit == caller }))
	})
}

// obstacle says why an attempt cannot vouch for what it reached, or is "".
func (a attempt) obstacle() string {
	switch {
	case a.doubt != "":
		return a.doubt
	case a.failed != "":
		return a.failed
	case a.touches, a.stopped && a.inputs == a.recorded:
		return recordedOnly + "it uses files, processes, the network or C, and generated input is stopped there"
	case a.findingOf(a.target) != nil:
		return "it was run through " + a.Func.Name() + ", which differs"
	case a.isExplained(a.target):
		return "it calls a function that differs"
	}
	return ""
}

func (c *comparison) conclude(u *change.Unit, attempts []attempt) *result.Compared {
	statements := u.Changed
	if len(statements) == 0 {
		statements = u.Reaches
	}
	f := &result.Compared{Function: u.Name, Place: startOf(u, u.Node), Changed: len(u.Changed) > 0, ChangedStatements: len(statements), Differences: []*result.Difference{}}
	// reached holds the statements that ran, and vouched those that ran where nothing was amiss.
	reached, vouched := map[int]bool{}, map[int]bool{}
	var obstacle, own, lacks string
	for _, a := range attempts {
		found := a.findingOf(a.target)
		if found != nil && (a.Unit == u || c.Statements[found.blame].Unit == u) {
			f.Differences = append(f.Differences, found.difference)
		}
		if a.Unit != u && (!f.Changed || !slices.Contains(a.Reaches, statements[0]) && !slices.ContainsFunc(statements, func(s int) bool { return a.reached[s] })) {
			continue
		}
		ran := slices.DeleteFunc(slices.Clone(statements), func(s int) bool {
			return !a.reached[s] && (found == nil || !slices.Contains(found.answer.Reached, int32(s)))
		})
		for _, s := range ran {
			reached[s], vouched[s] = true, vouched[s] || a.obstacle() == ""
		}
		if obstacle = cmp.Or(obstacle, a.obstacle()); a.Unit == u || a.doubt != "" {
			own = cmp.Or(own, a.obstacle())
		}
		if len(a.Funcs) == 0 {
			lacks = cmp.Or(lacks, fmt.Sprintf("no %s could be made to call %s with", cmp.Or(a.Lacks, "receiver"), a.Func.Name()))
		}
		if a.Unit == u {
			f.Remarks = a.remarks
		} else if len(ran) > 0 {
			f.Through = append(f.Through, a.Name)
		} else {
			continue
		}
		f.Inputs, f.RecordedInputs = f.Inputs+a.inputs, f.RecordedInputs+a.recorded
	}
	sure := 0
	for _, s := range statements {
		if vouched[s] {
			sure++
		}
		if !reached[s] && f.Changed {
			f.Unreached = append(f.Unreached, placeOf(c.Statements[s]))
		}
	}
	f.ReachedStatements, f.Outcome = len(reached), result.Undecided
	switch {
	case len(f.Differences) > 0:
		f.Outcome = result.Differs
	case own != "":
		f.Reason = own
	case sure > 0 && (2*sure >= len(statements) || !f.Changed):
		if f.Outcome = result.Alike; f.Inputs == f.RecordedInputs {
			f.Remarks = append(f.Remarks, recordedOnly+cmp.Or(lacks, "no generated input reached it"))
		}
	case obstacle != "":
		f.Reason = obstacle
	case sure > 0:
		f.Reason = "the inputs reached fewer than half of its changed statements"
	case lacks != "":
		f.Reason = lacks + ", and no test reached its changed statements"
	case !slices.ContainsFunc(attempts, func(a attempt) bool { return slices.Contains(a.Reaches, statements[0]) }):
		f.Reason = "no function of the named packages that both versions have, with one signature, calls it"
	default:
		f.Reason = "no input reached its changed statements"
	}
	return f
}
