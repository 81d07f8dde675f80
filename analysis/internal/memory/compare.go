package memory

import (
	"fmt"
	"go/constant"
	"go/token"
	"slices"
)

// A Bound is the outcome of comparing a number parameter with a constant. A
// caller that passes a constant takes only the cases that agree with it.
type Bound struct {
	Param int
	Op    token.Token
	Limit int64
	Truth bool
}

// comparison returns the identity of the truth of a op b.
func (m *interpreter) comparison(a *place, op token.Token, b *place) *place {
	p := m.namedRoot(opaque, fmt.Sprint(a.id, op, b.id))
	if i := slices.Index(m.numbers, a); i >= 0 && b.value != nil && b.value.Kind() == constant.Int {
		if limit, exact := constant.Int64Val(b.value); exact {
			p.bound = &Bound{Param: i, Op: op, Limit: limit}
		}
	}
	return p
}

// maxBounds keeps a switch on a number from splitting a summary into many cases.
const maxBounds = 2

func (s *state) bounds() []Bound {
	var bounds []Bound
	for _, p := range sortedPlaces(s.known) {
		if p.bound != nil && len(bounds) < maxBounds {
			b := *p.bound
			b.Truth = s.known[p]
			bounds = append(bounds, b)
		}
	}
	return bounds
}

// excludes reports whether the constants among a call's arguments rule out a bound.
func (c *call) excludes(b Bound) bool {
	if b.Param >= len(c.args) || len(c.args[b.Param]) != 1 {
		return false
	}
	n := c.args[b.Param][0].to.value
	return n != nil && n.Kind() == constant.Int && constant.Compare(n, b.Op, constant.MakeInt64(b.Limit)) != b.Truth
}
