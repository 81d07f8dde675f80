package inputs

import (
	"go/types"
	"math/rand/v2"
	"testing"

	"github.com/unheap/unheap/internal/verify/same/agent"
)

func TestTwiceMakesAList(t *testing.T) {
	g := &Generator{Rand: rand.New(rand.NewPCG(1, 1)), entry: new(Entry)}
	const want = `k=["\ta","\tb"]`
	for range 1000 {
		if g.twice(`k="\ta"`) == want {
			return
		}
	}
	t.Errorf("it never made %s", want)
}

func TestBypass(t *testing.T) {
	object := []types.Type{types.NewPointer(stringType)}
	method := func(name string) *Func {
		return &Func{Op: agent.Method, Name: name, Params: object, Results: object, method: true}
	}
	ref := func(id int) []agent.Value { return []agent.Value{{Form: agent.Ref, ID: id}} }
	p := Program{{&Func{Name: "New", Results: object}, 1, nil}, {method("Clone"), 2, ref(1)}, {method("Grow"), 3, ref(2)}}
	if q := p.bypass(1, p[1].Args[0]); len(q) != 2 || q[1].Name != "Grow" || q[1].Args[0].ID != 1 || p[2].Args[0].ID != 2 {
		t.Errorf("got %+v of %+v", q, p)
	}
}
