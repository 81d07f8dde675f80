// Package rewrite holds the rules of unheap fix. A rule looks at one measured
// site, with types, and either proposes edits or says why not. Its own
// preconditions make the edits safe; whether they gain anything is for the
// caller to measure.
//
// To add a rule, write a file with a Rule and its forms, add a line to the
// table in rules.go, and add cases under testdata (see harness_test.go).
package rewrite

import (
	"errors"
	"fmt"
	"slices"
)

// A Rule is a family of rewrites that share one idea.
type Rule struct {
	// Name is what -rules and unheap help call it.
	Name string
	// Title says in one line what the rule does.
	Title string
	// Manual is Markdown that also reads well as plain text: paragraphs, and
	// code indented by a tab. It shows the forms and says when they are declined.
	Manual string

	// forms are tried in order, and the first to succeed is the proposal.
	forms []form
	// unescapes is set if the rule may let values other than its own new ones move
	// from the heap to the stack.
	unescapes bool
}

// A form is one shape of code that a rule handles. It records its edits in c
// and returns nil, or returns ErrNoMatch, or declines.
type form func(c *change) error

// ErrNoMatch means that a site is not of a shape that the rule is about.
var ErrNoMatch = errors.New("no form of the rule matches")

// declinef says why a site of the right shape must stay as it is. The reason
// is a clause that can follow "declined:", such as "buf is kept by save(buf)".
func declinef(format string, args ...any) error { return fmt.Errorf(format, args...) }

// Rules returns every rule, in the order in which they are tried on a site.
func Rules() []*Rule { return slices.Clone(rules) }

// Lookup returns the rule with the given name, or nil.
func Lookup(name string) *Rule {
	if i := slices.IndexFunc(rules, func(r *Rule) bool { return r.Name == name }); i >= 0 {
		return rules[i]
	}
	return nil
}

// propose returns the edits of the first form that succeeds, or else the
// reason of the first that declines.
func (r *Rule) propose(t target) (*change, error) {
	reason := ErrNoMatch
	for _, try := range r.forms {
		c := &change{target: t}
		err := try(c)
		if err == nil {
			err = c.finish()
		}
		if err == nil && r.unescapes {
			err = c.keepsFramesSmall()
		}
		if err == nil {
			return c, nil
		}
		if errors.Is(reason, ErrNoMatch) {
			reason = err
		}
	}
	return nil, reason
}
