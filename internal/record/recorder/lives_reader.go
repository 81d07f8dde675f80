package recorder

import (
	"cmp"
	"slices"

	"github.com/unheap/unheap/internal/record/sample"
)

// readLives reads one of these records. An origin and a way are numbers that hold for the whole process.
//
//	R                         a round begins, and what came before is void
//	Y way parent kind offset pc start symbol address {1 package owner field type} 0
//	A op allocated last       a checkpoint, with four lists:
//	  {origin objects bytes aged agedBytes} 0
//	  {origin way objects bytes untimed aged} 0
//	  {origin way object size offset length} 0
//	  {goroutines stackBytes state {pc} 0} 0
//	O cut {origin site address size written old length elemSize hash entries head alive} 0
//	L ops {origin site most peak asked hash watched kept returned outlived} 0, the last four as objects and bytes
func (r *Reader) readLives(letter byte, rec *Recording) {
	before := rec.lives
	if before == nil || letter == 'R' {
		rec.lives = &sample.Lives{Origins: map[uint64]*sample.Origin{}}
	}
	switch lives := rec.lives; letter {
	case 'R':
		if before == nil {
			return
		}
		for id, o := range before.Origins {
			if n := len(before.Checkpoints); n > 0 {
				o.Earlier = before.Checkpoints[n-1].Alive[o].AgedBytes
			}
			lives.Origins[id] = &sample.Origin{Earlier: o.Earlier}
		}
	case 'Y':
		r.readWay()
	case 'A':
		r.readCheckpoint(lives)
	case 'O':
		r.readObjects(lives)
	case 'L':
		lives.Ops = r.int()
		for o := r.origin(lives); o != nil; o = r.origin(lives) {
			o.Site, o.Most, o.Peak, o.Asked, o.Hash = r.number(), r.count(), r.count(), r.count(), r.number()
			for _, amount := range []*sample.Totals{&o.Watched, &o.Kept, &o.Returned, &o.Outlived} {
				*amount = sample.Totals{Allocs: r.count(), Bytes: r.count()}
			}
		}
	}
}

func (r *Reader) flag() bool { return r.number() != 0 }

// origin returns nil at the end of a list.
func (r *Reader) origin(lives *sample.Lives) *sample.Origin {
	id := r.number()
	if id != 0 && lives.Origins[id] == nil {
		lives.Origins[id] = new(sample.Origin)
	}
	return lives.Origins[id]
}

// way may return one that is described later, or nil for none.
func (r *Reader) way() *sample.Way {
	id := r.number()
	if id != 0 && r.ways[id] == nil {
		r.ways[id] = new(sample.Way)
	}
	return r.ways[id]
}

func (r *Reader) readWay() {
	way := cmp.Or(r.way(), new(sample.Way))
	*way = sample.Way{Parent: r.way(), Kind: sample.WayKind(r.int()), Offset: r.number(), PC: r.number()}
	way.Frames, way.Start, way.Anchor = r.frames[way.PC], r.frames[r.number()], sample.Symbol{Name: r.text(), Address: r.number()}
	for r.flag() {
		way.Fields = append(way.Fields, sample.Field{Package: r.text(), Owner: r.text(), Name: r.text(), Type: r.text()})
	}
}

func (r *Reader) readCheckpoint(lives *sample.Lives) {
	c := &sample.Checkpoint{
		Op: r.int(), Allocated: r.count(), Last: r.flag(), Alive: map[*sample.Origin]sample.Alive{},
		Holdings: map[*sample.Origin][]sample.Holding{}, References: map[*sample.Origin][]sample.Reference{},
	}
	for o := r.origin(lives); o != nil; o = r.origin(lives) {
		c.Alive[o] = sample.Alive{Objects: r.count(), Bytes: r.count(), Aged: r.count(), AgedBytes: r.count()}
		c.Bytes += c.Alive[o].Bytes
	}
	for o := r.origin(lives); o != nil; o = r.origin(lives) {
		c.Holdings[o] = append(c.Holdings[o], sample.Holding{Way: r.way(), Objects: r.count(), Bytes: r.count(), Untimed: r.count(), Aged: r.flag()})
	}
	for o := r.origin(lives); o != nil; o = r.origin(lives) {
		ref := sample.Reference{Root: r.way(), Object: r.number(), Size: r.count(), Offset: r.count()}
		ref.Length = int64(min(r.number(), uint64(ref.Size))) // any word, if it is no length
		c.References[o] = append(c.References[o], ref)
	}
	for count := r.count(); count > 0; count = r.count() {
		waiters := sample.Waiters{Count: count, StackBytes: r.count(), State: r.text(), Started: r.frames[r.number()]}
		for pc := r.number(); pc != 0; pc = r.number() {
			waiters.Frames = append(waiters.Frames, r.frames[pc]...)
		}
		c.Waiters = append(c.Waiters, waiters)
	}
	if r.err != nil {
		return
	}
	lives.Checkpoints = append(lives.Checkpoints, c)
	peak := slices.MaxFunc(lives.Checkpoints, func(a, b *sample.Checkpoint) int { return cmp.Compare(a.Bytes, b.Bytes) })
	for _, old := range lives.Checkpoints[:max(len(lives.Checkpoints)-sample.Detailed, 0)] {
		if old != peak {
			old.Holdings, old.References = nil, nil
		}
	}
}

func (r *Reader) readObjects(lives *sample.Lives) {
	cut := r.flag()
	var objects []object
	for o := r.origin(lives); o != nil; o = r.origin(lives) {
		objects = append(objects, object{
			origin: o, site: r.number(), address: r.number(), size: r.count(), written: r.count(),
			old: r.number(), length: r.count(), elemSize: r.count(),
			hash: r.number(), entries: r.count() - 1, head: r.number(), alive: r.flag(),
		})
	}
	addContents(objects)
	if !cut {
		lives.Growths = append(lives.Growths, growths(objects)...)
	}
}
