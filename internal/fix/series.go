package fix

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/unheap/unheap/internal/gotool"
)

// A weave holds every line that a file has had, in order, with the steps that added
// and removed it. The text after any subset of the steps can be read from it.
type weave []*wovenLine

type wovenLine struct {
	text           string
	added, removed int // the index of a step, or noStep
}

const noStep = -1

func newWeave(text []byte) (w weave) {
	for line := range strings.Lines(string(text)) {
		w = append(w, &wovenLine{line, noStep, noStep})
	}
	return w
}

// add records a step. It returns the earlier ones whose lines are in its hunks, or are
// missing from them, so that git apply would not find the hunks without those.
func (w *weave) add(step int, before, after []byte) (needs []int) {
	live := slices.DeleteFunc(slices.Clone(*w), func(l *wovenLine) bool { return l.removed != noStep })
	// at returns where a line of before is in the weave.
	at := func(line int) int {
		if line >= len(live) {
			return len(*w)
		}
		return slices.Index(*w, live[line])
	}
	lineOf := func(offset int) int { return len(slices.Collect(bytes.Lines(before[:offset]))) }
	for _, e := range lineEdits(string(before), string(after)) {
		first, end := lineOf(e.Start), lineOf(e.End)
		for _, l := range (*w)[at(max(first-udiff.DefaultContextLines, 0)):min(at(end+udiff.DefaultContextLines-1)+1, len(*w))] {
			needs = append(needs, l.added, l.removed)
		}
		for _, l := range live[first:end] {
			l.removed = step
		}
		added := newWeave([]byte(e.New))
		for _, l := range added {
			l.added = step
		}
		*w = slices.Insert(*w, at(end), added...)
	}
	return slices.DeleteFunc(needs, func(i int) bool { return i == noStep || i == step })
}

func (w weave) text(steps []int) (text []byte) {
	for _, l := range w {
		if (l.added == noStep || slices.Contains(steps, l.added)) && !slices.Contains(steps, l.removed) {
			text = append(text, l.text...)
		}
	}
	return text
}

// needs returns, for each step, all the earlier steps without which it would not apply or
// compile, or that changed the code which its rule has looked at.
func (e *engine) needs() [][]int {
	weaves, all := map[string]*weave{}, make([][]int, len(e.steps))
	closure := func(direct []int) []int {
		steps := slices.Clone(direct)
		for _, j := range direct {
			steps = append(steps, all[j]...)
		}
		return slices.Compact(slices.Sorted(slices.Values(steps)))
	}
	for i, s := range e.steps {
		var direct, earlier []int
		for _, path := range slices.Sorted(maps.Keys(s.after)) {
			if weaves[path] == nil {
				weaves[path] = new(newWeave(e.files[path]))
			}
			direct = append(direct, weaves[path].add(i, e.files.in(s.before, path), s.after[path])...)
		}
		for j, other := range e.steps[:i] {
			if earlier = append(earlier, j); s.overlaps(other.functions) {
				direct = append(direct, j)
			}
		}
		compiles := func(others []int) bool { return e.compiles(weaves, append(closure(others), i)) }
		// What a step declares or imports is found by leaving it out.
		if !compiles(direct) {
			for _, j := range slices.Backward(slices.Clone(earlier)) {
				if without := slices.DeleteFunc(slices.Clone(earlier), func(k int) bool { return k == j }); !slices.Contains(direct, j) && compiles(without) {
					earlier = without
				}
			}
			direct = earlier
		}
		all[i] = closure(direct)
	}
	return all
}

func (e *engine) compiles(weaves map[string]*weave, steps []int) bool {
	files := gotool.Overlay{}
	for path, w := range weaves {
		files[path] = w.text(steps)
	}
	program := e.original.Program.Edited(files)
	for path := range files {
		if program.File(program.LocatePath(path)).Pkg.Err != nil {
			return false
		}
	}
	return true
}
