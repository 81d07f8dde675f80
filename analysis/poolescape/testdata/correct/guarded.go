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

func ofUnknownType(stream interface{ Len() int }) int {
	finishStream(stream)
	return stream.Len()
}

func assertedToAnotherType(wrap bool) int {
	var stream any = streams.Get().(*pooledStream)
	if wrap {
		stream = &plainStream{}
	}
	plain := stream.(*plainStream)
	finishStream(stream)
	return plain.n
}
