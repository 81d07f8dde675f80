package slab

import "sync"

type locked struct {
	mu    sync.Mutex
	count int
}

func (l *locked) node() *Node {
	l.count++
	return &Node{} // refuse `&Node{}` reason `no parser, context or loop`
}

type config struct{ name string }

func (c *config) Node() *Node {
	return &Node{Text: c.name} // refuse `&Node{…` reason `no parser, context or loop`
}

type backtracker struct{ pos int }

func (b *backtracker) node() *Node {
	saved := *b
	b.pos++
	*b = saved
	return &Node{} // refuse `&Node{}` reason `is copied on line`
}

type lexer struct{ pos int }

func (l *lexer) node() *Node {
	l.pos++
	return &Node{} // refuse `&Node{}` reason `goes to another goroutine`
}

func (l *lexer) start() { go l.node() }

type Cursor struct{ pos int }

func (c *Cursor) node() *Node {
	c.pos++
	return &Node{} // refuse `&Node{}` reason `could break code that compares`
}

func (p *parser) next() int {
	p.pos++
	return p.pos
}

func (p *parser) others() (*Node, int) {
	_ = &Node{Text: "cached"}                        // refuse `&Node{…` life `kept` reason `outlive their op`
	_ = &Node{Text: "scratch"}                       // refuse `&Node{…` life `scratch` reason `is scratch`
	_ = &locked{}                                    // refuse `&locked{}` reason `holds a lock`
	_ = &struct{ b [600]byte }{}                     // refuse `&struct…` reason `from 1 to 512 bytes`
	return &Node{Pair: make([]int, p.pos)}, p.next() // refuse `&Node{…` reason `p.next() could change`
}

var registry []*Node

func newRegistered() *Node {
	n := &Node{} // refuse `&Node{}` caller `(*parser).registered` reason `no parser, context or loop`
	registry = append(registry, n)
	return n
}

func (p *parser) registered() *Node {
	p.pos++
	return newRegistered()
}

func (p *parser) aliased() *Node {
	var node Node // refuse `node`
	registry = append(registry, &node)
	p.pos++
	return &node
}

type Nester struct{ open []int }

func (n *Nester) Nest(depth int) *Node {
	if n.open = append(n.open, depth); depth > 0 {
		n.Nest(depth - 1)
	}
	return &Node{} // refuse `&Node{}` reason `may begin an input or go on`
}

type optional struct{ count int }

func (o *optional) note() {
	if o != nil {
		o.count++
	}
}

func (o *optional) node() *Node {
	o.note()
	return &Node{} // refuse `&Node{}` reason `may be nil`
}

var later func() *Node

func keep(f func() *Node) { later = f }

func (p *parser) deferred() {
	p.pos++
	keep(func() *Node {
		return &Node{} // refuse `&Node{}` reason `no parser, context or loop`
	})
}
