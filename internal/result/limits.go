package result

import "fmt"

// SizeLimit bounds a saved document's bytes.
const SizeLimit = 1 << 30

// A limit bounds the items of some lists, over a whole document. An item takes
// up to hundreds of bytes in memory, however few it has in the file.
type limit struct {
	items string
	most  int
}

var (
	entryLimit  = &limit{"workloads, modules and messages", 100_000}
	siteLimit   = &limit{"sites and excerpts", 1_000_000}
	detailLimit = &limit{"frames, steps and lines", 5_000_000}
	stackLimit  = &limit{"stacks of sites", 10_000_000}
	numberLimit = &limit{"numbers in its stack tree and timelines", 40_000_000}
)

// limitOf goes by a list's name. The strictest limit covers all other names,
// and so also those that the decoder takes in another case or with escapes.
func limitOf(list []byte) *limit {
	switch string(list) {
	case "sites", "other_ways", "excerpts", "tests":
		return siteLimit
	case "also", "notes", "via", "callers", "flow", "frames", "lines", "counts":
		return detailLimit
	case "stacks":
		return stackLimit
	case "frame", "parent", "stack", "samples", "heap_low", "heap_high", "heap_goal", "cycles", "gc_ns", "pause_ns":
		return numberLimit
	}
	return entryLimit
}

// checkLimits counts the items of lists without decoding them. It leaves bad
// syntax to the decoder.
func checkLimits(data []byte) error {
	const deepest = 10_000 // the decoder refuses more
	counts := map[*limit]int{}
	var open []*limit // nil stands for an object
	var name []byte   // the last string
	for i := 0; i < len(data) && len(open) <= deepest; i++ {
		switch data[i] {
		case '"':
			start := i + 1
			for i++; i < len(data) && data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
			name = data[start:min(i, len(data))]
			continue
		case '{':
			open = append(open, nil)
			continue
		case '}', ']':
			open = open[:max(len(open)-1, 0)]
			continue
		case '[':
			if open = append(open, limitOf(name)); i+1 < len(data) && data[i+1] == ']' {
				continue
			}
		case ',':
		default:
			continue
		}
		if len(open) == 0 || open[len(open)-1] == nil {
			continue
		}
		l := open[len(open)-1]
		if counts[l]++; counts[l] > l.most {
			return fmt.Errorf("%d %s", l.most, l.items)
		}
	}
	return nil
}
