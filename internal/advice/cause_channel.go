package advice

import (
	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/result"
)

var channel = &Cause{
	Name:  result.Channel,
	Title: "a channel was made, or a reference was sent on one",
	Text: "Channels are always on the heap. So is whatever a sent value points to, since another goroutine may use it at any time. " +
		"Send values, and reuse channels.",
	Example: sendValue,
	reason:  channelReason,
	advise:  adviseChannel,
}

func channelReason(d *diagnosis) string {
	if len(d.Paths) == 0 {
		return "A channel is always made on the heap, since goroutines share it."
	}
	return escapeReason(d)
}

func adviseChannel(d *diagnosis) advice {
	if d.Op.Kind == operation.MakeChannel {
		return noneKnown("each channel is an allocation, and one can serve again only if it is empty, open and known to no other goroutine")
	}
	return adviseEscape(d)
}
