package advice

import "github.com/unheap/unheap/internal/result"

var goroutine = &Cause{
	Name:  result.Goroutine,
	Title: "a go statement needs it or shares it",
	Text: "A goroutine may outlive the function that starts it, so its arguments and the variables that it shares are on the heap. " +
		"For short tasks, do the work in place, or hand it to goroutines that are already running.",
	Before: `func double(n int) (twice int) {
	var done sync.WaitGroup
	done.Add(1)
	go func() { twice = 2 * n; done.Done() }()
	done.Wait()
	return twice
}`,
	After: `func double(n int) int {
	return 2 * n
}`,
	Call:   "double(1)",
	reason: goroutineReason,
	advise: adviseGoroutine,
}

func goroutineReason(d *diagnosis) string {
	if len(d.Paths) == 0 {
		return "A go statement puts its function and arguments on the heap for the new goroutine, and the runtime makes a goroutine when it has none to reuse."
	}
	return escapeReason(d)
}

func adviseGoroutine(*diagnosis) remedy {
	return suggest(result.Redesign, "Pass values to the goroutine in place of sharing variables, and for short tasks send them to goroutines that are already running.")
}
