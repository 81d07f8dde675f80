package result

import (
	"cmp"
	"fmt"
	"slices"
)

// Merge moves other's workloads into r. It refuses results from different
// toolchains or platforms, whose counts do not belong together, and a workload
// that both hold.
func (r *Result) Merge(other *Result) error {
	if r.Go != other.Go || r.GOOS != other.GOOS || r.GOARCH != other.GOARCH {
		return fmt.Errorf("it was measured with %s on %s/%s, and the others with %s on %s/%s; compare them with `unheap diff`",
			other.Go, other.GOOS, other.GOARCH, r.Go, r.GOOS, r.GOARCH)
	}
	seen := make(map[ID]bool, len(r.Workloads))
	for _, w := range r.Workloads {
		seen[w.ID] = true
	}
	for _, w := range other.Workloads {
		if seen[w.ID] {
			return fmt.Errorf("%s is in an earlier result too; give each shard once, or compare two runs with `unheap diff`", w.ID)
		}
	}
	if i := slices.IndexFunc(other.Shards, func(s string) bool { return slices.Contains(r.Shards, s) }); i >= 0 && len(other.Workloads) == 0 {
		return fmt.Errorf("shard %s is in an earlier result too; give each shard once", other.Shards[i])
	}
	r.Shards = union(r.Shards, other.Shards)
	if !slices.Equal(r.BuildFlags, other.BuildFlags) {
		r.Warnings = union(r.Warnings, []string{"the merged results were built with different flags"})
	}

	nodes := r.adopt(&other.Stacks)
	for _, w := range other.Workloads {
		w.renumberStacks(nodes)
	}
	r.Workloads = append(r.Workloads, other.Workloads...)
	slices.SortStableFunc(r.Workloads, func(a, b *Workload) int { return cmp.Compare(a.Package, b.Package) })
	r.Exact, r.ExitCode = r.Exact && other.Exact, nil
	r.addMessages(other.Messages)
	r.Add(&other.Code)
	return nil
}

func (m *Messages) addMessages(other Messages) {
	m.Problems = union(m.Problems, other.Problems)
	m.Warnings = union(m.Warnings, other.Warnings)
	m.Idle = union(m.Idle, other.Idle)
}

func (w *Workload) renumberStacks(nodes []int) {
	if w.Cost != nil {
		for i, node := range w.Cost.Stacks.Stack {
			w.Cost.Stacks.Stack[i] = nodes[node]
		}
	}
	for _, s := range w.Sites {
		for i := range s.Stacks {
			s.Stacks[i].Stack = nodes[s.Stacks[i].Stack]
		}
	}
}

func union[T comparable](list, more []T) []T {
	has := make(map[T]bool, len(list))
	for _, item := range list {
		has[item] = true
	}
	for _, item := range more {
		if !has[item] {
			has[item], list = true, append(list, item)
		}
	}
	return list
}
