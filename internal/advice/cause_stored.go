package advice

import (
	"github.com/unheap/unheap/internal/result"
)

var stored = &Cause{
	Name:  result.Stored,
	Title: "a reference is written to a global, a heap object or an outer loop's variable",
	Text: "The heap may not point into a stack. The compiler does not track where a pointer or a slice leads, " +
		"so a reference that is stored through one escapes, even if the object behind it is local. Store the value instead.",
	Example: holdValue,
	reason:  escapeReason,
	advise:  adviseEscape,
}
