package correct

import "sync"

type pooledStream struct{ n int }

type plainStream struct{ n int }

var streams sync.Pool

func closeStream(stream any) {
	if s, ok := stream.(*pooledStream); ok {
		streams.Put(s)
	}
}

func finishStream(stream any) { closeStream(stream) }

func ofAnotherType() int {
	s := &plainStream{}
	finishStream(s)
	return s.n
}
