package cases

// The struct keeps a large variable on the heap, and so out of the frames of a recursion.

type notifier struct{ notify func(int) }

//go:noinline
func newNotifier(notify func(int)) *notifier {
	return &notifier{notify} // drop `&notifier{notify}` reason `frame of countLevels`
}

func countLevels(depth int) int {
	if depth <= 0 {
		return 0
	}
	var counts [2048]int
	n := newNotifier(func(i int) { counts[i%len(counts)]++ })
	n.notify(depth)
	return counts[0] + countLevels(depth-1)
}
