// Package rewrite is what the rules of unheap fix stand on. A rule looks at one
// measured site, with types, and either proposes edits or says why not. Its own
// preconditions make the edits safe; whether they gain anything is for the
// caller to measure. The rules themselves are beneath package rules.
package rewrite

import (
	"errors"
	"fmt"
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

	// Forms are tried in order, and the first to succeed is the proposal.
	Forms []Form
	// Unescapes is set if the rule may let values other than its own new ones move
	// from the heap to the stack.
	Unescapes bool
}

// A Form is one shape of code that a rule handles. It records its edits in c
// and returns nil, or returns ErrNoMatch, or declines.
type Form func(c *Change) error

// ErrNoMatch means that a site is not of a shape that the rule is about.
var ErrNoMatch = errors.New("no form of the rule matches")

// Declinef says why a site of the right shape must stay as it is. The reason
// is a clause that can follow "declined:", such as "buf is kept by save(buf)".
func Declinef(format string, args ...any) error { return fmt.Errorf(format, args...) }

// propose returns the edits of the first form that succeeds, or else the
// reason of the first that declines.
func (r *Rule) propose(t Target) (*Change, error) {
	reason := ErrNoMatch
	for _, try := range r.Forms {
		c := &Change{Target: t}
		err := try(c)
		if err == nil {
			err = c.finish()
		}
		if err == nil && r.Unescapes {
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
