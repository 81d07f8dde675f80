package advice

import (
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/result"
)

var runtimeWork = &Cause{
	Name:  result.Runtime,
	Title: "the Go runtime needed it for itself",
	Text: "The runtime allocates new threads, workers for the collector, records for waiting goroutines and deferred calls, " +
		"and caches for type assertions. It reuses them, so they are rarely steady, and there is usually nothing to change.",
	external: true,
	reason:   runtimeReason,
	advise: func(*diagnosis) advice {
		return cannot("the runtime needs it for its own work")
	},
}

// runtimePurposes says what the runtime's own allocations are for, by a word
// in the name of a function on the stack.
var runtimePurposes = []struct{ word, purpose string }{
	{"acquireSudog", "a record for a goroutine that has to wait, and reuses it later"},
	{"gcStart", "workers for the garbage collector"},
	{"gcBgMark", "workers for the garbage collector"},
	{"allocm", "a new thread"},
	{"newm", "a new thread"},
	{"newdefer", "a record for a deferred call, and reuses it later"},
	{"Cache", "a cache for a type assertion or type switch, which it fills at random moments"},
	{"addHeap", "room for more timers"},
	{"anic", "the value of a panic"},
}

func runtimeReason(d *diagnosis) string {
	for _, known := range runtimePurposes {
		if slices.ContainsFunc(d.RuntimeCalls, func(function string) bool { return strings.Contains(function, known.word) }) {
			return "The Go runtime made " + known.purpose + "."
		}
	}
	if via := d.Via; len(via) > 0 {
		return "The Go runtime allocated this for itself, in " + via[len(via)-1].Function + "."
	}
	return "The Go runtime allocated this for itself."
}
