package advice

import (
	"slices"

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
	// Example is the remedy whose first test allocates for this cause, or nil.
	Example *Remedy

	// applies, if not nil, claims sites from the broader cause that explain gave them.
	applies func(*diagnosis) bool
	// external is set if the allocation is no operation of the user's code.
	// Otherwise advise is called only if the diagnosis has its Op.
	external bool
	// reason says in a sentence or two why the site allocates.
	reason func(*diagnosis) string
	advise func(*diagnosis) advice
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
	if c.Example == nil {
		return c.Text
	}
	return c.Text + "\n\n" + c.Example.Page()
}
