package text

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/unheap/unheap/internal/render/phrase"
	"github.com/unheap/unheap/internal/result"
)

// callTables writes a package's routes and functions, the largest first. It
// returns the workloads that are worth more than their row.
func (r *report) callTables(workloads []*result.Workload) (shown []*result.Workload) {
	hidden := 0
	for _, kind := range []result.Kind{result.Request, result.Call} {
		all := slices.DeleteFunc(slices.Clone(workloads), func(w *result.Workload) bool { return w.Kind != kind || w.Calls == nil })
		slices.SortStableFunc(all, func(a, b *result.Workload) int {
			if r.Order.Name == "bytes" {
				return cmp.Compare(b.SteadyBytesPerOp, a.SteadyBytesPerOp)
			}
			return cmp.Compare(b.SteadyAllocsPerOp, a.SteadyAllocsPerOp)
		})
		if len(all) == 1 && kind == result.Call {
			shown = append(shown, all...)
			continue
		}
		r.callTable(all)
		for i, w := range all {
			// One that -op names was asked for.
			if named := w.Calls.Op == w.Name; w.Leaks() || named || r.Top == 0 && len(w.Sites) > 0 || i < r.Top && w.SteadyAllocsPerOp > 0 {
				shown = append(shown, w)
			} else if w.SteadyAllocsPerOp > 0 {
				hidden++
			}
		}
	}
	if hidden > 0 {
		r.line(r.paint(dim, fmt.Sprintf("The sites of %d of these are left out (-top 0 shows all).", hidden)))
		r.space()
	}
	return append(shown, slices.DeleteFunc(slices.Clone(workloads), func(w *result.Workload) bool { return w.Kind.IsCalls() && w.Calls != nil })...)
}

func (r *report) callTable(all []*result.Workload) {
	if len(all) == 0 {
		return
	}
	titles := []string{"Function", "calls", "allocs/op", "bytes/op", "each", "net/http"}
	if all[0].Kind == result.Request {
		titles[0], titles[1] = "Route", "requests"
	}
	rows, served, rest := [][]cell{nil}, slices.ContainsFunc(all, func(w *result.Workload) bool { return w.Calls.Server != nil }), 0
	if !served {
		titles = titles[:len(titles)-1]
	}
	for i, title := range titles {
		rows[0] = append(rows[0], cell{title, dim, i > 0})
	}
	for i, w := range all {
		if w.Kind == result.Call && r.Top > 0 && i >= 3*r.Top && !w.Leaks() {
			rest++
			continue
		}
		row := []cell{
			{clip(r.names[w.ID], r.Width/2), bold, false}, {fmt.Sprint(w.N), plain, true}, {phrase.Number(w.SteadyAllocsPerOp), bold, true},
			{phrase.Size(w.SteadyBytesPerOp), plain, true}, {cmp.Or(phrase.Spread(w.Calls), "the same"), dim, true},
		}
		if server := w.Calls.Server; server != nil {
			row = append(row, cell{"+ " + phrase.Number(server.AllocsPerOp), dim, true})
		} else if served {
			row = append(row, cell{"", dim, true})
		}
		if w.Leaks() {
			row = append(row, cell{"leak", red, false})
		} else if len(w.Calls.Unrepeated()) > 0 {
			row = append(row, cell{"with first use", yellow, false})
		} else if len(w.Calls.Unfinished()) > 0 {
			row = append(row, cell{"still running", yellow, false})
		}
		rows = append(rows, row)
	}
	r.space()
	for _, line := range r.align(rows, len(titles)) {
		r.line(line)
	}
	if rest > 0 {
		r.line("  ", r.paint(dim, fmt.Sprintf("and %d more (-top 0 shows all)", rest)))
	}
	r.space()
}

// callFigures returns those of a heading. They are the steady ones, since first use can dwarf a few calls.
func (r *report) callFigures(w *result.Workload) []string {
	return []string{r.paint(bold, allocs(w, w.SteadyAllocsPerOp)), size(w, w.SteadyBytesPerOp) + "/op", r.paint(dim, "in "+phrase.Count(w.N, string(w.Kind)))}
}

// calls says what the heading's figures cover.
func (r *report) calls(w *result.Workload) {
	c := w.Calls
	if c == nil {
		return
	}
	if spread := phrase.Spread(c); spread != "" || c.MinBytes != c.MaxBytes {
		if spread != "" {
			spread += " allocs, and "
		}
		r.prose("  ", dim, "Each:", plain, spread+result.Size(c.MinBytes)+" to "+result.Size(c.MaxBytes))
	}
	if c.Server != nil {
		r.prose("  ", dim, "Besides:", plain, fmt.Sprintf("net/http spends %s and %s to read and answer a request", allocs(w, c.Server.AllocsPerOp), phrase.Size(c.Server.BytesPerOp)))
	}
	if tests := c.Unfinished(); len(tests) > 0 {
		r.prose("  ", yellow, "Still running:", plain, "goroutines that it started outlast "+result.Some(tests)+", and what they allocate later is not counted")
	}
	if once := c.Unrepeated(); len(once) > 0 {
		r.prose("  ", yellow, "With first use:", plain, result.Some(once)+" could not be repeated, or made these calls only the first time")
	} else if len(c.Tests) == 0 && w.N == 1 {
		r.prose("  ", yellow, "With first use:", plain, "there was no later call to tell it by")
	}
}
