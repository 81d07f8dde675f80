package explain

// stacks quotes the user's calls on the way to a site, to which a flame graph
// links.
func (q *quoter) stacks(stacks []*stack) {
	quoted := map[*frame]bool{}
	for _, s := range stacks {
		for _, f := range s.frames {
			if f.own && !f.wrapper && !quoted[f] {
				quoted[f] = true
				q.place(f.Place())
			}
		}
	}
}
