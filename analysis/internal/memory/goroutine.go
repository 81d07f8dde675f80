package memory

import (
	"cmp"
	"slices"
)

// start runs a go statement. Of what the goroutine does, only two things are
// certain enough to follow: a write to a string, and a Put that nothing delays.
func (m *machine) start(s *state, c *call) {
	for _, v := range append(c.args, c.callee) {
		m.share(s, v, Captured, c.pos, "a new goroutine gets it")
	}
	fn := c.instr.Common().StaticCallee()
	if fn == nil || !m.byPath {
		return
	}
	summary := m.summaryOf(fn)
	if summary == nil {
		return
	}
	for i := range summary.Cases {
		if b := m.bind(s, c, &summary.Cases[i], i); b.possible(s) {
			b.writeStrings()
		}
	}
	if always := cmp.Or(summary.Merged, &summary.Cases[0]); !summary.Waits {
		m.bind(s, c, always, 0).releaseRemotely()
	}
}

func (b *binding) writeStrings() {
	for _, a := range b.Accesses {
		for _, r := range b.resolve(a.Of) {
			if a.Kind == writes && r.to.text && !r.has(scalar|doubtful) {
				b.m.writeString(r, "the goroutine")
			}
		}
	}
}

func (b *binding) releaseRemotely() {
	for _, put := range b.Releases {
		for _, r := range b.state.releasable(slices.Concat(b.released(put)...)) {
			if r.to.origin == pooled && !put.Guarded && b.state.released[r.to] == nil {
				rel := &release{pos: b.call.pos, text: "the new goroutine puts it back", trail: r.trail, remote: true}
				b.m.giveAway(b.state, r.to, r.to, rel)
			}
		}
	}
}
