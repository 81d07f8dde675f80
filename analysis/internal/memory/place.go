package memory

import (
	"go/constant"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// An origin says where the root of a tree of places came from.
type origin uint8

const (
	opaque  origin = iota // the result of something that is not followed
	local                 // allocated by this function or one that it called
	param                 // the variable that holds a parameter
	global                // a package-level variable
	pooled                // taken from a pool
	literal               // a constant, nil included
)

// The steps from a place to its children. Others are ".field" and "[index]".
const (
	deref      = "*"  // what the place pointed to before anything was stored in it
	anyElement = "[]" // in a summary, an element whose index is unknown
	mapKey     = ".(key)"
	decoded    = ".(decoded)" // stands for the fields that a decoder may leave alone
)

// A place is a piece of memory, or the identity of an unknown number or
// boolean. Places form trees that grow as the code looks into them: p.buf is a
// child of p, and the array that it points to is a child of that.
type place struct {
	id     int
	root   *place
	parent *place
	step   string
	kids   []*place
	depth  int // pointers followed from the root

	typed   bool // it was seen through a typed pointer, so text is settled
	text    bool // it holds the bytes of a string
	owned   bool // its parent reuses it, so they go to a pool together
	written bool // it is filled in place, which suggests the same

	refilled    bool   // it is written from its start
	accumulates bool   // it is a buffer or hash
	replaced    bool   // a decoder leaves nothing of what it held
	boxedAs     string // its type, if it went into an interface

	// The rest is for roots only.
	origin  origin
	index   int            // which parameter
	name    string         // the global, or the parameter's type
	value   constant.Value // the literal; nil for nil
	nonNil  bool
	bound   *Bound        // the comparison whose truth it is
	closure *ssa.Function // the code of a closure made in this function
	effect  *Summary      // what a closure made elsewhere does
	pool    *place        // the pool that it was taken from
	taken   *note
	view    *view // the view whose identity it is, or the XML token
}

type edge struct {
	parent *place
	step   string
}

// A forest holds the places of one function.
type forest struct {
	count    int
	children map[edge]*place
	named    map[string]*place
}

func (f *forest) newRoot(o origin) *place {
	f.count++
	p := &place{id: f.count, origin: o, nonNil: o == local || o == global}
	p.root = p
	return p
}

// namedRoot returns the same place whenever it is given the same name.
func (f *forest) namedRoot(o origin, name string) *place {
	p := f.named[name]
	if p == nil {
		p = f.newRoot(o)
		p.name = name
		f.named[name] = p
	}
	return p
}

func (f *forest) nilPlace() *place { return f.namedRoot(literal, "nil") }

func (f *forest) literal(v constant.Value) *place {
	p := f.namedRoot(literal, v.ExactString())
	p.value, p.text = v, v.Kind() == constant.String
	return p
}

func (f *forest) child(p *place, step string) *place {
	kid := f.children[edge{p, step}]
	if kid == nil {
		f.count++
		kid = &place{id: f.count, root: p.root, parent: p, step: step, depth: p.depth}
		if step == deref {
			kid.depth++
		}
		p.kids = append(p.kids, kid)
		f.children[edge{p, step}] = kid
	}
	return kid
}

// walk follows steps that each start with a slash.
func (f *forest) walk(p *place, steps string) *place {
	if steps != "" {
		for step := range strings.SplitSeq(steps[1:], "/") {
			p = f.child(p, step)
		}
	}
	return p
}

// find is like walk, but returns nil for a place that nothing has looked at.
func (f *forest) find(p *place, steps string) *place {
	if steps != "" {
		for step := range strings.SplitSeq(steps[1:], "/") {
			p = f.children[edge{p, step}]
		}
	}
	return p
}

// elementStep names the element whose index has the given identity.
func elementStep(index *place) string { return "[" + strconv.Itoa(index.id) + "]" }

func (p *place) isElement() bool { return strings.HasPrefix(p.step, "[") }

func (p *place) isLiteral() bool { return p.root.origin == literal }

// isOutside reports whether p was there before the call, so that the caller can reach it.
func (p *place) isOutside() bool { return p.root.origin == param || p.root.origin == global }

// outer returns the struct or array that p is part of, or nil.
func (p *place) outer() *place {
	if p.step == deref {
		return nil
	}
	return p.parent
}

// object returns the whole allocation that p is part of.
func (p *place) object() *place {
	for p.outer() != nil {
		p = p.parent
	}
	return p
}

// leadsBackTo reports whether p, or a place that it was reached from, passes a test.
func (p *place) leadsBackTo(test func(*place) bool) bool {
	return p != nil && (test(p) || p.parent.leadsBackTo(test))
}

// under reports whether p is q or was reached from q.
func (p *place) under(q *place) bool {
	return p.leadsBackTo(func(a *place) bool { return a == q })
}

// parts visits p and the fields and elements within it.
func (p *place) parts(visit func(*place)) {
	visit(p)
	for _, kid := range p.kids {
		if kid.step != deref {
			kid.parts(visit)
		}
	}
}

// stepsFrom returns the steps that lead from an ancestor to p.
func (p *place) stepsFrom(ancestor *place) string {
	if p == ancestor {
		return ""
	}
	return p.parent.stepsFrom(ancestor) + "/" + p.step
}

// sortedPlaces returns a map's keys in an order that is the same in every run.
func sortedPlaces[V any](m map[*place]V) []*place { return slices.SortedFunc(maps.Keys(m), byID) }

func byID(a, b *place) int { return a.id - b.id }
