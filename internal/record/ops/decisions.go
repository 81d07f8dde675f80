package ops

import (
	"bufio"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/unheap/unheap/internal/record/recorder"
)

// Decisions are those of the compiler that bear on what allocates.
type Decisions map[decision]bool

// A decision is to inline a function at a place, or if that is "", to put something there on the heap.
type decision struct{ place, inlined string }

// A position has its column in its line, where that is encoded.
var note = regexp.MustCompile(`^(?:[^\[]*[/\\])?([^/\\:\[]+:(\d+))\S*: (?:inlining call to (.+)|moved to heap: |\S.* escapes to heap$)`)

// Read adds the decisions in the compiler's notes, but for those about hooks.
func (d Decisions) Read(notes io.Reader) error {
	lines := bufio.NewScanner(notes)
	for lines.Buffer(nil, 1<<30); lines.Scan(); {
		if text := lines.Text(); strings.HasSuffix(text, " escapes to heap") || strings.Contains(text, ": inlining call to ") || strings.Contains(text, ": moved to heap: ") {
			if m := note.FindStringSubmatch(text); m != nil && !strings.Contains(m[3], "_unheapHook") {
				if line, _ := strconv.Atoi(m[2]); !recorder.IsHookLine(line) {
					d[decision{m[1], m[3]}] = true
				}
			}
		}
	}
	return lines.Err()
}

// Retreat compares the decisions without hooks and with them. It gives the next form to each hook
// that may be why they differ. It returns a place where they do, if there is one, and whether it changed a hook.
func (h *Hooks) Retreat(without, with Decisions) (place string, changed bool) {
	differs, suspects := map[string]bool{}, map[string]bool{}
	for _, pair := range [][2]Decisions{{without, with}, {with, without}} {
		for d := range pair[0] {
			if !pair[1][d] {
				differs[d.place], place = true, max(place, d.place)
			}
		}
	}
	// The notes on a call that is inlined also name the calls that are inlined within it.
	for d := range without {
		if differs[d.place] && d.inlined != "" {
			suspects[lastName(d.inlined)] = true
		}
	}
	retreat := func(suspect func(*hooked) bool) {
		for _, k := range h.all {
			if k.form < leftOut && suspect(k) {
				k.form, changed = k.form+1, true
			}
		}
	}
	if retreat(func(k *hooked) bool { return k.form == cheap && suspects[lastName(k.name)] }); !changed {
		retreat(func(k *hooked) bool { return suspects[lastName(k.name)] })
	}
	// A function that a hook has made too long inlines less into itself.
	if !changed {
		retreat(func(k *hooked) bool { return k.holdsAny(h, differs) })
	}
	return recorder.DecodeMessage(place), changed
}

var literalSuffix = regexp.MustCompile(`(\.func\d+|\.\d+|-range\d+)+$`)

// lastName returns the name of a function, or of the one around a literal, without its package and receiver.
func lastName(name string) string {
	name, _, _ = strings.Cut(literalSuffix.ReplaceAllString(plain(name), ""), "[")
	return name[strings.LastIndexByte(name, '.')+1:]
}

func (fn *function) holdsAny(h *Hooks, places map[string]bool) bool {
	start, end := h.fset.Position(fn.node.Pos()), h.fset.Position(fn.node.End())
	for place := range places {
		base, number, _ := strings.Cut(place, ":")
		line, _ := strconv.Atoi(number)
		if line, _ = recorder.DecodePosition(line, 0); strings.HasSuffix(start.Filename, base) && start.Line <= line && line <= end.Line {
			return true
		}
	}
	return false
}

// LeftOut returns the functions that can have no hook: those that -op names, and the rest.
func (h *Hooks) LeftOut() (named, others []string) {
	for _, k := range h.all {
		if k.form == leftOut && k.hook&recorder.Named != 0 {
			named = append(named, k.name)
		} else if k.form == leftOut {
			others = append(others, k.name)
		}
	}
	return named, others
}
