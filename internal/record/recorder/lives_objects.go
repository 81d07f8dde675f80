package recorder

import (
	"slices"

	"github.com/unheap/unheap/internal/record/sample"
	"github.com/unheap/unheap/internal/result"
)

// An object is one of an op's, as its memory was when the op ended.
type object struct {
	origin        *sample.Origin
	site, address uint64
	size, written int64
	// hash is of all that was written, and head of its first bytes.
	hash, head uint64
	// It replaced the array at old, for a slice that needed length elements of elemSize bytes.
	old              uint64
	length, elemSize int64
	// entries is what a map's storage holds, and -1 for any other object.
	entries int64
	// alive is set if a program was still using it.
	alive bool
	// copied is set for a bytes.Buffer's array, whose length is more than it needs.
	copied bool
}

// addContents adds one op's objects to their origins.
func addContents(objects []object) {
	type content struct{ site, hash uint64 }
	copies := make(map[content]int, len(objects))
	for _, o := range objects {
		copies[content{o.site, o.hash}]++
	}
	for _, o := range objects {
		c := &o.origin.Content
		c.Objects, c.Bytes, c.Written = c.Objects+1, c.Bytes+o.size, c.Written+o.written
		if copies[content{o.site, o.hash}] > 1 {
			c.Duplicates++
		}
	}
}

// A chain is the arrays that one slice, buffer or map has had, and those that it still has.
type chain struct{ all, current []*object }

// growths finds the slices, buffers and maps that grew among one op's objects.
func growths(objects []object) []sample.Growth {
	var chains []*chain
	holding, buffers := map[uint64]*chain{}, map[uint64]*chain{}
	for i := range objects {
		o := &objects[i]
		c := holding[o.old]
		// A bytes.Buffer appends to nothing, and copies its bytes over.
		if earlier := buffers[o.head]; o.old == 0 && o.elemSize == 1 && earlier != nil && o.length >= 2*earlier.last().size && o.written >= earlier.last().written {
			c, o.old, o.copied = earlier, earlier.last().address, true
		}
		if c == nil {
			c = new(chain)
			chains = append(chains, c)
		}
		c.current = append(slices.DeleteFunc(c.current, func(array *object) bool { return array.address == o.old }), o)
		c.all, holding[o.address] = append(c.all, o), c
		if o.size >= smallestBuffer && o.written > 0 && o.entries < 0 && o.elemSize <= 1 {
			buffers[o.head] = c
		}
	}
	var found []sample.Growth
	for _, c := range chains {
		grew := c.last().elemSize > 0 || c.last().entries >= 0
		if grew && !c.endsInZeros() && !slices.ContainsFunc(c.current, func(o *object) bool { return o.alive }) {
			found = append(found, c.growth())
		}
	}
	return found
}

const smallestBuffer = 64

func (c *chain) last() *object { return c.all[len(c.all)-1] }

// endsInZeros reports whether the element for which a slice last grew is zero, as are all
// after it. Nothing then tells how many of those there are.
func (c *chain) endsInZeros() bool {
	last := c.last()
	return len(c.all) > 1 && !last.copied && last.written <= (last.length-1)*last.elemSize
}

func (c *chain) growth() (g sample.Growth) {
	for _, o := range c.all {
		g.Arrays = append(g.Arrays, sample.Array{Origin: o.origin, Bytes: o.size})
	}
	last := c.last()
	if last.entries >= 0 {
		g.Unit = result.UnitEntries
		for _, o := range c.current {
			g.Final, g.Needed.Allocs, g.Needed.Bytes = g.Final+o.entries, g.Needed.Allocs+1, g.Needed.Bytes+o.size
		}
		return g
	}
	// Elements that are zero look unwritten, but the length that was asked for is known.
	g.Unit, g.Final = result.UnitElements, (last.written+last.elemSize-1)/last.elemSize
	if !last.copied {
		g.Final = max(g.Final, last.length)
	}
	if g.Needed = (sample.Totals{Allocs: 1, Bytes: g.Final * last.elemSize}); last.elemSize == 1 {
		g.Unit = result.UnitBytes
	}
	return g
}
