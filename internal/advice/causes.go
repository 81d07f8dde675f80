package advice

import (
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/result"
)

// Causes holds every cause, in the order that help and the docs teach them.
var Causes = []*Cause{
	returned,
	stored,
	interfaceCall,
	boxed,
	captured,
	variableSize,
	tooLarge,
	appendGrowth,
	mapGrowth,
	stringConcat,
	stringConversion,
	channel,
	goroutine,
	poolMiss,
	library,
	runtimeWork,
	unknown,
}

// A Cause is all that unheap says about one reason to allocate.
type Cause struct {
	Name result.Cause
	// Title completes "The allocation happens because", and Text is the lesson.
	Title, Text string
	// Before allocates for this cause, and After does the job without. A test
	// measures both with the statement Call. All three are empty where there is
	// nothing to change.
	Before, After, Call string

	// applies, if not nil, claims sites from the broader cause that explain gave them.
	applies func(*diagnosis) bool
	// external is set if the allocation is no operation of the user's code.
	// Otherwise advise is called only if the diagnosis has its Op.
	external bool
	// reason says in a sentence or two why the site allocates.
	reason func(*diagnosis) string
	advise func(*diagnosis) remedy
}

func causeOf(d *diagnosis) *Cause {
	i := slices.IndexFunc(Causes, func(c *Cause) bool { return c.applies != nil && c.applies(d) })
	if i < 0 {
		i = slices.IndexFunc(Causes, func(c *Cause) bool { return c.Name == d.Cause })
	}
	return Causes[i]
}

// Page returns the lesson as Markdown paragraphs, with code indented by a tab.
func (c *Cause) Page() string {
	if c.Before == "" {
		return c.Text
	}
	return c.Text + "\n\nThis allocates:\n\n" + indented(c.Before) + "\n\nThis allocates less:\n\n" + indented(c.After)
}

func indented(code string) string {
	return strings.ReplaceAll("\t"+strings.ReplaceAll(code, "\n", "\n\t"), "\t\n", "\n")
}
