package placement

import (
	"bufio"
	"bytes"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/unheap/unheap/internal/explain/escape"
	"github.com/unheap/unheap/internal/gotool"
)

// A listing is what the compiler says about one package under -m=2 and -S. It
// holds names and no positions, which a patch moves. Test files are left out.
// Only escapes has both.
type listing struct {
	// frames holds the size of each function's frame, in bytes.
	frames map[string]int
	// inlinable holds the verdict on each function.
	inlinable map[string]bool
	// heap counts the expressions and variables that escape, and variables tells the latter.
	heap      map[value]int
	variables map[value]bool
	// stays counts the expressions that do not escape. The compiler names no function for them.
	stays map[string]int
	// leaks holds the fewest dereferences after which a parameter gets to a target.
	leaks map[leak]int
	// escapes holds each escape where it is.
	escapes []escapeAt
}

type escapeAt struct {
	value
	file         string // the base name
	line, column int
}

// A value is an expression or a variable of a function.
type value struct{ function, text string }

// A leak is a way out of a function for a parameter: to the heap, a result or another value.
type leak struct {
	value
	target string
}

// A symbol is a package's path, a dot and the function. Type arguments may hold more paths.
var frameRE = regexp.MustCompile(`^\t0x0000 00000 \((.*)\)\tTEXT\t(?:[^\[(]*/)?[^./]*\.(.*)\(SB\), .*\$(-?\d+)-\d+$`)

func readListing(log *gotool.Log, id string) listing {
	l := listing{map[string]int{}, map[string]bool{}, map[value]int{}, map[value]bool{}, map[string]int{}, map[leak]int{}, nil}
	lines := bufio.NewScanner(log.Section(id))
	lines.Buffer(nil, math.MaxInt)
	for lines.Scan() {
		if !bytes.HasPrefix(lines.Bytes(), []byte("\t0x0000 00000 (")) {
			continue
		}
		if m := frameRE.FindStringSubmatch(lines.Text()); m != nil && !strings.Contains(m[1], "_test.go:") {
			size, _ := strconv.Atoi(m[3])
			l.frames[m[2]] = max(l.frames[m[2]], size)
		}
	}
	notes := escape.Table{}
	notes.Parse(log.Section(id), func(p escape.Printed) (escape.Pos, bool) { return p.Pos, true })
	for at, line := range notes {
		for i, f := range line {
			if f.Kind == escape.Flows {
				l.escapes = append(l.escapes, escapeAt{value{f.Function, f.Subject}, filepath.Base(at.File), at.Line, f.Column})
			}
			if strings.HasSuffix(at.File, "_test.go") {
				continue
			}
			switch v := (value{f.Function, f.Subject}); f.Kind {
			case escape.CanInline, escape.CannotInline:
				l.inlinable[f.Subject] = f.Kind == escape.CanInline
			case escape.Stays:
				l.stays[f.Subject]++
			case escape.Flows:
				l.heap[v]++
				// The compiler explains each escape, and then gives its verdicts by position.
				l.variables[v] = l.variables[v] || slices.ContainsFunc(line[i:], func(verdict *escape.Fact) bool {
					return verdict.Kind == escape.Moved && verdict.Column == f.Column && verdict.Subject == f.Subject
				})
			case escape.Reaches:
				way := leak{v, f.Target}
				if fewest, ok := l.leaks[way]; !ok || f.Derefs < fewest {
					l.leaks[way] = f.Derefs
				}
			}
		}
	}
	return l
}

// toHeap reports whether a leak ends on the heap, and not in a result.
func (l listing) toHeap(way leak) bool {
	return strings.HasPrefix(way.target, "{") || l.variables[value{way.function, way.target}]
}
