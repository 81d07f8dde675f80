package memory

import (
	"go/token"
	"math"
	"reflect"
	"testing"
)

func TestFactKeepsSummary(t *testing.T) {
	param := Path{Root: ParamRoot, Index: 300, Steps: "/*/buf"}
	full := Case{
		Given:    []Condition{{param, true}, {}},
		Bounds:   []Bound{{Param: 1, Op: token.LSS, Limit: math.MinInt64}, {Limit: -1, Truth: true}},
		Objects:  []Object{{Pooled: true, Pool: Path{Root: GlobalRoot, Global: "p.pöol"}, Effect: &Summary{Waits: true}}},
		Accesses: []Access{{param, reloads, math.MaxUint16}},
		Stores:   []Store{{Cell: param, Value: []Target{{At: "0", Owner: param}}}},
		Fills:    []Fill{{Of: param, Dirty: true}},
		Shares:   []Share{{param, Captured}},
		Releases: []Release{{What: param, Each: true}},
		Lends:    []Callback{{Param: 2, Forwarded: true}},
		Result:   []Target{{To: Path{Root: NilRoot}}},
	}
	for _, want := range []*Summary{{}, {Merged: &Case{}}, {Cases: []Case{full, {}}, Merged: &full, PathSensitive: true}} {
		if got := newFact(want).summary(); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
