package placement

import (
	"bufio"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// A listing is what the compiler says about one package under -m=2 and -S. It
// holds names and no positions, which a patch moves. Test files are left out.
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
}

// A value is an expression or a variable of a function.
type value struct{ function, text string }

// A leak is a way out of a function for a parameter: to the heap, a result or another value.
type leak struct {
	value
	target string
}

var (
	// A symbol is a package's path, a dot and the function. Type arguments may hold more paths.
	frameRE = regexp.MustCompile(`^\t0x0000 00000 \((.*)\)\tTEXT\t(?:[^\[(]*/)?[^./]*\.(.*)\(SB\), .*\$(-?\d+)-\d+$`)
	// The steps of a flow are indented.
	noteRE      = regexp.MustCompile(`^(\S.*?):\d+(?::\d+)?: (\S.*)$`)
	inlinableRE = regexp.MustCompile(`^can inline (.*?) with cost \d+ |^cannot inline (.*?): `)
	escapesRE   = regexp.MustCompile(`^(.*) escapes to heap in (.*):$`)
	leaksRE     = regexp.MustCompile(`^parameter (\S+) leaks to (.*) for (.*) with derefs=(\d+):$`)
)

func readListing(output io.Reader) listing {
	l := listing{map[string]int{}, map[string]bool{}, map[value]int{}, map[value]bool{}, map[string]int{}, map[leak]int{}}
	// The compiler explains each escape, and then gives its verdicts by position.
	explained := map[[2]string][]string{}
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, math.MaxInt)
	for lines.Scan() {
		line := lines.Text()
		if m := frameRE.FindStringSubmatch(line); m != nil && !strings.Contains(m[1], "_test.go:") {
			size, _ := strconv.Atoi(m[3])
			l.frames[m[2]] = max(l.frames[m[2]], size)
		}
		m := noteRE.FindStringSubmatch(line)
		if m == nil || strings.HasSuffix(m[1], "_test.go") {
			continue
		}
		note := m[2]
		pos := strings.TrimSuffix(line, note)
		if m := inlinableRE.FindStringSubmatch(note); m != nil {
			l.inlinable[m[1]+m[2]] = m[1] != ""
		} else if text, ok := strings.CutSuffix(note, " does not escape"); ok {
			l.stays[text]++
		} else if m := escapesRE.FindStringSubmatch(note); m != nil {
			l.heap[value{m[2], m[1]}]++
			explained[[2]string{pos, m[1]}] = append(explained[[2]string{pos, m[1]}], m[2])
		} else if name, ok := strings.CutPrefix(note, "moved to heap: "); ok {
			for _, function := range explained[[2]string{pos, name}] {
				l.variables[value{function, name}] = true
			}
		} else if m := leaksRE.FindStringSubmatch(note); m != nil {
			way := leak{value{m[3], m[1]}, m[2]}
			derefs, _ := strconv.Atoi(m[4])
			if fewest, ok := l.leaks[way]; !ok || derefs < fewest {
				l.leaks[way] = derefs
			}
		}
	}
	return l
}

// toHeap reports whether a leak ends on the heap, and not in a result.
func (l listing) toHeap(way leak) bool {
	return strings.HasPrefix(way.target, "{") || l.variables[value{way.function, way.target}]
}
