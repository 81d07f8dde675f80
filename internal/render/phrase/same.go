package phrase

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/unheap/unheap/internal/result"
)

var differenceKinds = map[string]string{
	"result":        "a result differs",
	"nil":           "nil and empty have changed places",
	"error":         "an error differs",
	"argument":      "an argument or the receiver is left different",
	"written":       "what is written differs",
	"callback":      "a callback is called differently",
	"panic":         "it does not panic as it did",
	"overwritten":   "a later call overwrites an earlier value",
	"shares-input":  "it now shares memory with an input",
	"shares-result": "writing to a result now changes something else",
	"append":        "an append now overwrites something else",
	"state":         "an earlier call leaves state behind",
	"race":          "it has a new data race",
	"memory":        "memory blows up",
	"time":          "time blows up",
}

// Difference says in a clause what kind of difference one is.
func Difference(d *result.Difference) string { return cmp.Or(differenceKinds[d.Kind], d.Kind) }

// Outcomes gives a difference's two sides.
func Outcomes(d *result.Difference) (before, after string) {
	if d.Subject == "" {
		return d.Before, d.After
	}
	return d.Subject + " is " + d.Before, d.Subject + " is " + d.After
}

// Function returns a function's name without the folders of its package.
func Function(name string) string { return lastFolder.FindString(name) }

// lastFolder also takes the one before it, if it is a major version such as v2.
var lastFolder = regexp.MustCompile(`(?:[^/]*/v\d+\.)?[^/]*$`)

// Tried says how much a function was put through.
func Tried(f *result.Compared) string {
	text := Count(f.Inputs, "input")
	if f.RecordedInputs > 0 {
		text += fmt.Sprintf(" (%d recorded)", f.RecordedInputs)
	}
	return fmt.Sprintf("%s reached %d of %s", text, f.ReachedStatements, Count(f.ChangedStatements, "changed statement"))
}

// Notes returns all that is to be said of a function besides its differences.
func Notes(f *result.Compared, where func(result.Place) string) []string {
	notes := []string{Tried(f)}
	if f.Reason != "" {
		notes = append(notes, f.Reason)
	}
	var unreached []string
	for _, at := range f.Unreached {
		unreached = append(unreached, where(at))
	}
	if unreached != nil {
		notes = append(notes, "not reached: "+result.Some(unreached))
	}
	return append(notes, f.Remarks...)
}

// Behaviour sums up a comparison of behaviour in one line.
func Behaviour(b *result.Behaviour) string {
	var changed, statements, reached int
	for _, f := range b.Functions {
		if f.Changed {
			changed, statements, reached = changed+1, statements+f.ChangedStatements, reached+f.ReachedStatements
		}
	}
	differences, undecided := len(b.Differences()), b.Count(result.Undecided)
	word := "ok: no difference found"
	switch {
	case differences > 0:
		word = "FAIL: " + Count(differences, "difference")
	case !b.Complete():
		word = "INCOMPLETE: no difference found"
	case changed == 0:
		return "ok: no function has changed"
	case undecided > 0:
		word = "UNDECIDED: no difference found"
	}
	text := fmt.Sprintf("%s; of %s, %d same, %d different, %d undecided; %s reached %d of %s", word, Count(changed, "changed function"),
		b.Count(result.Alike), b.Count(result.Differs), undecided, Count(b.Inputs, "input"), reached, Count(statements, "changed statement"))
	if !b.RacesChecked && b.Inputs > 0 {
		text += "; races were not checked"
	}
	return text
}
