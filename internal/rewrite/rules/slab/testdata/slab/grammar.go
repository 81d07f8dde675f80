package slab

func (p *parser) reduce() *Node {
	p.pos++
	return &Node{} // refuse `&Node{}` reason `the file is generated`
}

//line grammar.y:1
