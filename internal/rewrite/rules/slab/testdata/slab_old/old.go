// go 1.14
package old

type pair struct{ left, right *pair }

type builder struct{ depth int }

func (b *builder) build(depth int) *pair {
	if b.depth++; depth <= 0 || depth > 6 {
		return nil
	}
	return &pair{b.build(depth - 1), b.build(depth - 2)} // fix `&pair{…`
}

func (p *pair) size() int {
	if p == nil {
		return 0
	}
	return 1 + p.left.size() + p.right.size()
}

func Size(depth int) int {
	var b builder
	return b.build(depth).size()
}
