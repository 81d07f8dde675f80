package faulty

import "sync"

type pooledStream struct{ n int }

var streams sync.Pool

func closeStream(stream any) {
	switch s := stream.(type) {
	case *pooledStream:
		streams.Put(s)
	}
}

func finishStream(stream any) { closeStream(stream) }

func ofThePooledType() int {
	s := streams.Get().(*pooledStream)
	finishStream(s)
	return s.n // want "used after"
}
