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
	Before: `func drain(r *bytes.Reader) int {
	buf := make([]byte, 1<<20)
	n, _ := r.Read(buf)
	return n
}`,
	After: `func drain(r *bytes.Reader) (total int) {
	buf := make([]byte, 4<<10)
	for r.Len() > 0 {
		n, _ := r.Read(buf)
		total += n
	}
	return total
}`,
	Call:   "reader.Reset(data); drain(reader)",
	reason: tooLargeReason,
	advise: adviseTooLarge,
}

func tooLargeReason(d *diagnosis) string {
	return fmt.Sprintf("At %s, it is over the compiler's limit for the stack, which is %s here.",
		result.Size(max(d.Op.Size(), d.MaxSize)), result.Size(explain.StackLimit(d.Op)))
}

func adviseTooLarge(d *diagnosis) remedy {
	return suggest(result.Pool, "Work in smaller pieces that fit on the stack, or keep one for reuse: in a longer-lived struct, or in a sync.Pool.").with(poolExample(localType(d), 0))
}
