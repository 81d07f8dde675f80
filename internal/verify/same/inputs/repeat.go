package inputs

import (
	"go/types"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/verify/same/agent"
)

// repeat returns p with n copies of a step before step at.
func (p Program) repeat(s Step, n, at int) Program {
	copies := make(Program, n)
	for i := range copies {
		copies[i] = Step{s.Func, 1<<21 + i, s.Args}
	}
	return slices.Concat(p[:at], copies, p[at:]).tidy()
}

// IsLong reports whether a program is too long to be worth mutating.
func (p Program) IsLong() bool { return len(p) > 2*mostSteps }

// Outlast returns p with its call of the entry point made more often than the
// constants near the change say, so that a ring of slots wraps. It is nil if other
// programs are long enough for that.
func (g *Generator) Outlast(p Program) Program {
	const fewest, most = 8, 512
	var n int64
	for _, k := range g.entry.near.Ints {
		if k <= most {
			n = max(n, k)
		}
	}
	i := slices.IndexFunc(p, func(s Step) bool { return s.Unit == g.entry.Unit })
	if i < 0 || n < fewest || g.Size(p) > 1<<10 {
		return nil
	}
	g.resume(p[:i+1])
	other := g.mutateStep(p[i])
	return g.steps.repeat(other, int(n)+1, len(g.steps))
}

// OtherLengths returns programs like p in which what grows has another length, and
// so other spare capacity: a call is made more often, or an argument is longer.
func (p Program) OtherLengths() (programs []Program) {
	const most = 600
	for _, n := range []int{1, 2, 3, 4, 5, 6, 9, 17, 33} {
		for i, s := range p {
			for at := 0; at <= i && s.isCall() && len(programs) < most; at++ {
				if !slices.ContainsFunc(s.refs(), func(id int) bool { return p.index(id) >= at }) {
					programs = append(programs, p.repeat(s, n, at))
				}
			}
			for j, v := range s.Args {
				switch {
				case len(programs) >= most:
					return programs
				case v.Form == agent.Text:
					v.Text += strings.Repeat("a", n)
				case v.Form == agent.List && len(v.Elems) > 0 && source.Is[*types.Slice](s.Params[j]):
					v.Repeat += n
				default:
					continue
				}
				programs = append(programs, with(p, i, Step{s.Func, s.ID, with(s.Args, j, v)}).tidy())
			}
		}
	}
	return programs
}
