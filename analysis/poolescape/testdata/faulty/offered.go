package faulty

import "sync"

var lines = sync.Pool{New: func() any { return new([64]byte) }}

func offerLine(queue chan<- []byte, line []byte) {
	select {
	case queue <- line:
	default:
	}
}

func offeredByHelper(queue chan<- []byte) {
	line := lines.Get().(*[64]byte)
	defer lines.Put(line)
	offerLine(queue, line[:]) // want "sent"
}
