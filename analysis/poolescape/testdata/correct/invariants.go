package correct

import (
	"bytes"
	"sync"
	"unsafe"
)

var interners, chunks, smallOnes, largeOnes sync.Pool

type interner struct{ all []byte }

func (n *interner) intern(word []byte) string {
	n.all = append(n.all, word...)
	added := n.all[len(n.all)-len(word):]
	return unsafe.String(unsafe.SliceData(added), len(added))
}

func fromArena(word []byte) string {
	n := interners.Get().(*interner)
	defer interners.Put(n)
	return n.intern(word)
}

func outgrownForSure(more []byte) []byte {
	chunk := chunks.Get().(*[]byte)
	defer chunks.Put(chunk)
	if len(*chunk)+len(more) > cap(*chunk) {
		return append(*chunk, more...)
	}
	return nil
}

type sized struct {
	small, large bool
	body         *bytes.Buffer
}

func (s *sized) putBackByKind() {
	if s.small {
		smallOnes.Put(s.body)
	}
	if s.large {
		largeOnes.Put(s.body)
	}
}

func either(a, b *sized) *sized {
	if a.small {
		return a
	}
	return b
}

func neverThatType(s, other *sized, show func(any)) {
	var v any = either(s, other)
	if b, ok := v.(*bytes.Buffer); ok {
		smallOnes.Put(b)
	}
	show(v)
}
