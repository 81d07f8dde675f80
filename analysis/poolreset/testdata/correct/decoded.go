package correct

import (
	"encoding/json"
	"sync"
)

type order struct {
	Items []string
	Count int
}

func (o *order) wipe() { o.Count = 0 }

var zeroedFirst, zeroedLast, wiped, shortened, cleared, selfDecoding, lists sync.Pool

func zeroFirst(in []byte) int {
	o := zeroedFirst.Get().(*order)
	defer zeroedFirst.Put(o)
	*o = order{Items: o.Items[:0]}
	json.Unmarshal(in, o)
	return o.Count
}

func zeroLast(in []byte) int {
	o := zeroedLast.Get().(*order)
	defer func() {
		*o = order{}
		zeroedLast.Put(o)
	}()
	json.Unmarshal(in, o)
	return o.Count
}

func byField(in []byte) int {
	o := wiped.Get().(*order)
	defer wiped.Put(o)
	defer o.wipe()
	json.Unmarshal(in, o)
	return o.Count
}

func byLength(in []byte) int {
	o := shortened.Get().(*order)
	defer shortened.Put(o)
	o.Items = o.Items[:0]
	json.Unmarshal(in, o)
	return len(o.Items)
}

func byClear(in []byte) int {
	m := cleared.Get().(map[string]int)
	defer cleared.Put(m)
	clear(m)
	json.Unmarshal(in, &m)
	return len(m)
}

type raw struct{ size int }

func (r *raw) UnmarshalJSON(in []byte) error {
	r.size = len(in)
	return nil
}

func unmarshal(in []byte, v any) { json.Unmarshal(in, v) }

func byItself(in []byte) int {
	r := selfDecoding.Get().(*raw)
	defer selfDecoding.Put(r)
	unmarshal(in, r)
	return r.size
}

// A decoder sets a slice's length to zero first.
func list(in []byte) int {
	p := lists.Get().(*[]int)
	defer lists.Put(p)
	json.Unmarshal(in, p)
	return len(*p)
}

var validated sync.Pool

// Nothing reads what the last input left.
func validate(in []byte) error {
	o := validated.Get().(*order)
	defer validated.Put(o)
	return json.Unmarshal(in, o)
}
