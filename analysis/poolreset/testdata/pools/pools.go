// Package pools has one pool for each place where a reset can go.
package pools

import (
	"bytes"
	"sync"
)

var never, onGet, onPut, slices sync.Pool

func Get() *bytes.Buffer  { return never.Get().(*bytes.Buffer) }
func Put(b *bytes.Buffer) { never.Put(b) }

func GetClean() *bytes.Buffer {
	if b, ok := onGet.Get().(*bytes.Buffer); ok {
		b.Reset()
		return b
	}
	return new(bytes.Buffer)
}

func PutDirty(b *bytes.Buffer) { onGet.Put(b) }

func GetTrusting() *bytes.Buffer { return onPut.Get().(*bytes.Buffer) }

func PutClean(b *bytes.Buffer) {
	if b.Cap() <= 1<<16 {
		b.Reset()
		onPut.Put(b)
	}
}

func GetSlice() *[]byte { return slices.Get().(*[]byte) }

func PutSlice(p *[]byte) {
	*p = (*p)[:0]
	slices.Put(p)
}

type Of[T any] struct {
	pool sync.Pool
}

func (p *Of[T]) Get() T  { return p.pool.Get().(T) }
func (p *Of[T]) Put(v T) { p.pool.Put(v) }

type Resetting[T interface{ Reset() }] struct{ pool sync.Pool }

func (p *Resetting[T]) Get() T { return p.pool.Get().(T) }

func (p *Resetting[T]) Put(v T) {
	v.Reset()
	p.pool.Put(v)
}

type Hooked[T any] struct {
	pool  sync.Pool
	reset func(T)
}

func (p *Hooked[T]) Get() T { return p.pool.Get().(T) }

func (p *Hooked[T]) Put(v T) {
	if p.reset != nil {
		p.reset(v)
	}
	p.pool.Put(v)
}
