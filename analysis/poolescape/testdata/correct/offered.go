package correct

import (
	"context"
	"sync"
)

var lines = sync.Pool{New: func() any { return new([64]byte) }}

func offerLine(queue chan<- []byte, line []byte) bool {
	select {
	case queue <- line:
		return true
	default:
		return false
	}
}

func putBackIfRefused(queue chan<- []byte) {
	line := lines.Get().(*[64]byte)
	if !offerLine(queue, line[:]) {
		lines.Put(line)
	}
}

func deliverLine(ctx context.Context, queue chan<- []byte, taken <-chan struct{}, line []byte) {
	select {
	case queue <- line:
		<-taken
	case <-ctx.Done():
	}
}

func putBackOnceDelivered(ctx context.Context, queue chan<- []byte, taken <-chan struct{}) {
	line := lines.Get().(*[64]byte)
	defer lines.Put(line)
	deliverLine(ctx, queue, taken, line[:])
}
