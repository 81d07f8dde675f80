package advice

import "github.com/unheap/unheap/internal/result"

var unknown = &Cause{
	Name:  result.Unknown,
	Title: "unheap could not tell",
	Text: "The count and the line are exact, but unheap did not find the reason, and it does not guess. " +
		"`unheap explain file.go:line` lists what can allocate there, and `go build -gcflags=-m=2` gives the compiler's own notes.",
	reason: unknownReason,
	advise: adviseUnknown,
}

func unknownReason(d *diagnosis) string {
	switch {
	case blamedPath(d) != nil:
		return escapeReason(d)
	case len(d.Candidates) > 0:
		return "Several expressions here can allocate, for different reasons, and the measurement does not say which did."
	case d.Op == nil:
		return "unheap found no expression on this line that fits the allocation."
	}
	return "The compiler put it on the heap, but unheap could not find the step that forces that."
}

func adviseUnknown(d *diagnosis) advice {
	return undecided("Run `unheap explain %s:%d` to see everything that can allocate on this line.", d.File, d.Line)
}
