package slab

import (
	"slices"
	"strings"
)

type Node struct {
	Text string
	Kids []*Node
	Pair []int
}

func newLeaf(text string) *Node {
	n := &Node{Text: text} // fix `&Node{Text: text}` caller `(*parser).leaves`
	n.Pair = nil
	return n
}

type parser struct {
	src []byte
	pos int
}

func (p *parser) word() string {
	start := p.pos
	for p.pos < len(p.src) && p.src[p.pos] != ' ' {
		p.pos++
	}
	p.pos++
	return string(p.src[start : p.pos-1]) // fix `string(…`
}

func (p *parser) branch(text string) *Node {
	n := &Node{Text: text}           // fix `&Node{Text: text}`
	n.Pair = []int{p.pos, len(text)} // fix `[]int{…`
	return n
}

func (p *parser) spare(n int) *Node {
	var node Node              // fix `node`
	node.Pair = make([]int, n) // fix `make([]int, n)`
	p.pos++
	return &node
}

func (p *parser) leaves(parent *Node) {
	for range 12 {
		parent.Kids = append(parent.Kids, newLeaf(p.word()[:0])) // fix `append(…`
		p.pos = min(p.pos, len(p.src))
	}
}

func Parse(text string, n int) (all []Node) {
	p := &parser{src: []byte(strings.Repeat(text+" word ", 20))}
	for p.pos < len(p.src) {
		branch := p.branch(p.word())
		branch.Pair = append(branch.Pair, 1)[:2:2]
		all = append(all, *branch, *p.spare(n))
	}
	p.pos = 0
	p.leaves(&all[0])
	all[0].Kids = all[0].Kids[:12:12]
	return all
}

// A Reader is used again, so each input gets chunks of its own.
type Reader struct {
	lines []string
}

func (r *Reader) node(line string) *Node { return new(Node) } // fix `new(Node)`

func (r *Reader) Read(text string) (nodes []*Node) {
	r.lines = strings.Split(text, "")
	for _, line := range r.lines {
		nodes = append(nodes, r.node(line))
	}
	return nodes
}

func ReadTwice(a, b string) []*Node {
	var r Reader
	return slices.Clip(append(r.Read(a), r.Read(b)...))
}

func Chain(words []string) (head *Node) {
	for _, w := range words {
		head = &Node{Text: w, Kids: []*Node{head}} // fix `&Node{…`
	}
	return head
}

type Context interface{ Count() int }

type context struct{ count int }

func (c *context) Count() int {
	c.count++
	return c.count
}

func open(c Context) *Node {
	return newMark("open")
}

func newMark(text string) *Node {
	return &Node{Text: text} // fix `&Node{…` caller `open`
}

func Open() []*Node { return []*Node{open(new(context)), open(nil)} }

type lister struct{ left int }

func (l *lister) list() *Node {
	if l.left--; l.left < 0 {
		return nil
	}
	return &Node{Kids: []*Node{l.list()}} // fix `&Node{…`
}

// A server holds its lister from one input to the next.
type server struct{ lister lister }

func (s *server) handle(n int) *Node {
	s.lister.left = n
	return s.lister.list()
}

func Serve(sizes []int8) (all []*Node) {
	var s server
	var l lister
	for _, n := range sizes {
		l.left = int(n % 20)
		all = append(all, l.list(), s.handle(3))
	}
	return slices.Clip(all)
}

func (p *parser) each(n int, visit func()) {
	for range n {
		p.pos++
		visit()
	}
}

func (p *parser) place() *[]int {
	node := Node{Pair: []int{p.pos}} // fix `node`
	p.pos++
	return &node.Pair
}

func (p *parser) places(n int) (all []*Node) {
	p.each(n, func() {
		all = append(all, &Node{Pair: *p.place()}) // fix `&Node{…`
	})
	return slices.Clip(all)
}

func Places(n int) []*Node {
	var p parser
	return p.places(n)
}
