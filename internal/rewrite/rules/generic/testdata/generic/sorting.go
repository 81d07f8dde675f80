package cases

import (
	"sort"
	"strings"
	"time"
)

type person struct {
	name  string
	age   int8
	score float64
}

func (p person) before(q person) bool { return p.age < q.age || p.age == q.age && p.name < q.name }
func (p *person) years() int8         { return p.age }

// Most ages are equal, and ties must end in the same order.
func Ties(ps []person) {
	sort.Slice(ps, func(i, j int) bool { return ps[i].age%3 > ps[j].age%3 }) // fix `ps`
}

func Keys(ps []*person) {
	sort.SliceStable(ps, func(i, j int) bool { // fix `func(i, j int) bool…`
		// The youngest come first.
		if ps[i].age != ps[j].age {
			return ps[i].age < ps[j].age
		}
		return strings.Compare(ps[i].name, ps[j].name) < 0
	})
}

func Scores(ps []person) {
	sort.Slice(ps, func(i, j int) bool { return ps[i].score > ps[j].score }) // fix `sort.Slice(…`
}

func Named(ps []person) {
	sort.Slice(ps, func(i, j int) bool { // fix `ps`
		p, q := ps[i], ps[j]
		return p.age < q.age
	})
}

func Plain(a []int, b []string) {
	sort.Slice(a, func(i, j int) bool { return a[i] < a[j] }) // fix `a`
	sort.Sort(sort.Reverse(sort.StringSlice(b)))              // fix `sort.StringSlice(b)`
}

func Times(seconds []int32) (out []int64) {
	var times []time.Time
	for _, s := range seconds {
		times = append(times, time.Unix(int64(s), 0))
	}
	sort.Slice(times, func(i, j int) bool { return times[i].After(times[j]) }) // fix `times`
	for _, t := range times {
		out = append(out, t.Unix())
	}
	return out
}

// Short names come first.
type byLength []person

func (s byLength) Len() int           { return len(s) }
func (s byLength) Swap(i, j int)      { s[i], s[j] = s[j], s[i] }
func (s byLength) Less(i, j int) bool { return len(s[i].name) < len(s[j].name) }

func Methods(ps []person) {
	sort.Sort(sort.Reverse(byLength(ps))) // fix `byLength(ps)`
}

type counted []int

var swaps int

func (s counted) Len() int           { return len(s) }
func (s counted) Swap(i, j int)      { swaps++; s[i], s[j] = s[j], s[i] }
func (s counted) Less(i, j int) bool { return s[i] < s[j] }

func Refused(ps, other []person, xs []int) {
	sort.Slice(ps, func(i, j int) bool { return i > j })                         // refuse `ps` reason `needs the index`
	sort.Slice(ps, func(i, j int) bool { return other[i].age < other[j].age })   // refuse `ps` reason `needs the index`
	sort.Slice(ps, func(i, j int) bool { return ps[i].years() < ps[j].years() }) // refuse `ps` reason `needs the index`
	sort.Slice(xs, func(i, j int) bool { xs[0]++; return xs[i] < xs[j] })        // refuse `xs` reason `may change the slice`
	sort.Sort(counted(xs))                                                       // refuse `counted(xs)` reason `Swap method`
}
