package phrase

import (
	"strings"

	"github.com/unheap/unheap/internal/result"
)

// shortName drops the folders from a workload that is named after a function. A
// pattern has a method or a slash before any dot, or ends in no name.
func shortName(id result.ID) string {
	last := id.Name[strings.LastIndexByte(id.Name, '/')+1:]
	if id.Kind == result.Call || id.Kind == result.Request && !strings.HasPrefix(id.Name, "/") && !strings.ContainsAny(id.Name, " {") && strings.Contains(last, ".") {
		return result.ShortName(id.Name)
	}
	return id.Name
}

// testChanges says what is the code's doing, and what the tests'.
func testChanges(c *result.Change) (reasons []string) {
	byOutcome := map[result.Outcome][]string{}
	for _, t := range c.Tests {
		if t.Extended {
			t.Name = "the old calls of " + t.Name
		}
		byOutcome[t.Outcome] = append(byOutcome[t.Outcome], t.Name)
	}
	add := func(outcome result.Outcome, lead string) {
		if names := byOutcome[outcome]; len(names) > 0 {
			reasons = append(reasons, lead+result.Some(names))
		}
	}
	add(result.More, "the code allocates more in ")
	add(result.Fewer, "the code allocates less in ")
	add(result.New, "not judged, since its calls are new: ")
	add(result.Changed, "not judged, since the test changed: ")
	add(result.Gone, "no such calls any more in ")
	return reasons
}

// Spread gives the least and the most allocations of one call, or "" if they are the same.
func Spread(c *result.Calls) string {
	if c.MinAllocs == c.MaxAllocs {
		return ""
	}
	return Number(float64(c.MinAllocs)) + " to " + Number(float64(c.MaxAllocs))
}
