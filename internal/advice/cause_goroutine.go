package advice

import "github.com/unheap/unheap/internal/result"

var goroutine = &Cause{
	Name:  result.Goroutine,
	Title: "a go statement needs it or shares it",
	Text: "A goroutine may outlive the function that starts it, so its arguments and the variables that it shares are on the heap. " +
		"For short tasks, do the work in place, or hand it to goroutines that are already running.",
	Example: workers,
	reason:  goroutineReason,
	advise:  adviseGoroutine,
}

func goroutineReason(d *diagnosis) string {
	if len(d.Paths) == 0 {
		return "A go statement puts its function and arguments on the heap for the new goroutine, and the runtime makes a goroutine when it has none to reuse."
	}
	return escapeReason(d)
}

func adviseGoroutine(d *diagnosis) advice {
	start := d.At
	if len(d.Paths) > 0 {
		start = d.Paths[0].Blamed.Operand
	}
	if start.Exists() && len(start.Loops()) > 0 && (!hasOps(d) || comesInNumbers(d)) {
		return workers.on(within(start, "the goroutines"))
	}
	return noneKnown("a goroutine may outlive the function that starts it, so what it is given or shares is on the heap. Only doing its work in place saves that")
}
