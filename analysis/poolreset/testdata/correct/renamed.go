package correct

import (
	"bufio"
	"hash"
	"io"
	"sync"
)

var (
	journal io.Writer
	bound   = sync.Pool{New: func() any { return bufio.NewWriter(journal) }}
	others  sync.Pool
)

func alwaysTheSameDestination(p []byte) {
	w := bound.Get().(*bufio.Writer)
	w.Write(p)
	w.Flush()
	bound.Put(w)
}

func paddedToSize(n int) {
	p := others.Get().(*[]byte)
	defer others.Put(p)
	if len(*p) < n {
		*p = append(*p, make([]byte, n-len(*p))...)
	}
}

type keyed struct{ hash.Hash }

func (k *keyed) resetWith(key []byte) {
	k.Hash.Reset()
	k.Hash.Write(key)
}

func signed(key, p []byte) []byte {
	k := others.Get().(*keyed)
	defer others.Put(k)
	k.resetWith(key)
	k.Write(p)
	return k.Sum(nil)
}

type numbers struct{ all []int }

func (n *numbers) ResetLen(length int) { n.all = n.all[:length] }

func sized[T interface{ ResetLen(int) }](length int) T {
	v := others.Get().(T)
	v.ResetLen(length)
	return v
}

func resetThroughConstraint() {
	n := sized[*numbers](0)
	n.all = append(n.all, 1)
	others.Put(n)
}
