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
	Before: `var moves = make(chan *image.Point, 1)

func relay(x int) int {
	moves <- &image.Point{X: x}
	return (<-moves).X
}`,
	After: `var moves = make(chan image.Point, 1)

func relay(x int) int {
	moves <- image.Point{X: x}
	return (<-moves).X
}`,
	Call:   "relay(1)",
	reason: channelReason,
	advise: adviseChannel,
}

func channelReason(d *diagnosis) string {
	if len(d.Paths) == 0 {
		return "A channel is always made on the heap, since goroutines share it."
	}
	return escapeReason(d)
}

func adviseChannel(d *diagnosis) remedy {
	if d.Op.Kind == operation.MakeChannel {
		return suggest(result.Redesign, "Make the channel once and reuse it. For a single hand-over, a sync.WaitGroup or a direct call is cheaper.")
	}
	return suggest(result.ByValue, "Send %s by value, or have the receiver hand it back for reuse.", d.Type)
}
