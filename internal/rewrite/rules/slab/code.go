package slab

import (
	"go/types"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

// A method is one of the generated slab's. In its code, SLAB is the type and ELEM the element.
type method struct{ doc, code string }

var methods = map[string]method{
	"make": {"make returns n zero values, with no spare capacity.", `func (s *SLAB) make(n int) []ELEM {
		if n <= 0 || n > 64 {
			return make([]ELEM, n)
		}
		if n > len(s.free) {
			s.free = make([]ELEM, n+s.made/8)
		}
		if s.made < 1024 {
			s.made += n
		}
		list := s.free[:n:n]
		s.free = s.free[n:]
		return list
	}`},
	"new": {"new returns a pointer to a copy of v.", `func (s *SLAB) new(v ELEM) *ELEM {
		p := &s.make(1)[0]
		*p = v
		return p
	}`},
	"of": {"of returns a slice of the values.", `func (s *SLAB) of(values ...ELEM) []ELEM {
		return append(s.make(len(values))[:0], values...)
	}`},
	"append": {"append is the built-in function, but grows a short list within a chunk.", `func (s *SLAB) append(list []ELEM, v ELEM) []ELEM {
		if n := len(list); n == 0 && cap(list) == 0 {
			list = s.make(1)[:0]
		} else if n == cap(list) && n < 8 {
			list = append(s.make(2 * n)[:0], list...)
		}
		return append(list, v)
	}`},
}

// slabType spells the type of the slab for a cut, and declares what the package lacks of it.
func slabType(c *rewrite.Change, k cut) string {
	if k.elem == nil {
		return textSlab(c)
	}
	elem := c.GlobalType(k.elem)
	params, receiver, inside, wishes := "[T "+c.Any()+"]", "NAME[T]", "T", []string{"slab", "chunkSlab"}
	if !c.Allows("go1.18") {
		word := rewrite.TypeWord(k.elem)
		if syntax.Is[*types.Pointer](k.elem) {
			word += "Pointer"
		}
		params, receiver, inside, wishes = "", "NAME", elem, []string{rewrite.Camel(word, "slab")}
	}
	name := c.Support("A NAME cuts many small allocations from a few chunks. A chunk has room for an eighth of what came before it, so little is wasted.",
		"type NAME"+params+" struct {\nfree []"+inside+"\nmade int\n}", wishes...)
	for _, m := range slices.Compact([]string{"make", k.method}) {
		c.Support(methods[m].doc, strings.NewReplacer("SLAB", receiver, "ELEM", inside).Replace(methods[m].code), name)
	}
	if params == "" {
		return name
	}
	return name + "[" + elem + "]"
}

// textSlab relies on a Builder never changing the bytes that it has been given.
func textSlab(c *rewrite.Change) string {
	c.Needs("go1.12", "Builder.Cap")
	name := c.Support("A NAME cuts many short strings from a few chunks. A chunk has room for an eighth of what came before it, so little is wasted.",
		"type NAME struct {\nchunk "+c.Std("strings", "Builder")+"\nmade int\n}", "textSlab")
	c.Support("string returns a copy of b.", `func (s *NAME) string(b []byte) string {
		if len(b) <= 1 || len(b) > 256 {
			return string(b)
		}
		if len(b) > s.chunk.Cap()-s.chunk.Len() {
			s.chunk.Reset()
			s.chunk.Grow(len(b) + s.made/8)
		}
		if s.made < 32<<10 {
			s.made += len(b)
		}
		s.chunk.Write(b)
		return s.chunk.String()[s.chunk.Len()-len(b):]
	}`, name)
	return name
}
