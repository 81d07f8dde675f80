package advice

import (
	"fmt"

	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/result"
)

var tooLarge = &Cause{
	Name:  result.TooLarge,
	Title: "its constant size is over the compiler's stack limit",
	Text: "The limit is 128 KiB for a declared variable, and 64 KiB for new, make and &T{}. " +
		"Work in smaller pieces, or keep one buffer for reuse.",
	Example: reusePool,
	reason:  tooLargeReason,
	advise:  adviseEscape,
}

func tooLargeReason(d *diagnosis) string {
	return fmt.Sprintf("At %s, it is over the compiler's limit for the stack, which is %s here.",
		result.Size(max(d.Op.Size(), d.MaxSize)), result.Size(explain.StackLimit(d.Op)))
}
