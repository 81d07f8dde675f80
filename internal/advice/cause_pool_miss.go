package advice

import "github.com/unheap/unheap/internal/result"

var poolMiss = &Cause{
	Name:  result.PoolMiss,
	Title: "a sync.Pool was empty",
	Text: "A pool is empty at first, and collections empty it again, so a few misses are normal and are not steady. " +
		"A miss on every op means that values are not put back.",
	Before: `var buffers = sync.Pool{New: func() any { return new([512]byte) }}

func first(s string) byte {
	buf := buffers.Get().(*[512]byte)
	copy(buf[:], s)
	return buf[0]
}`,
	After: `var buffers = sync.Pool{New: func() any { return new([512]byte) }}

func first(s string) byte {
	buf := buffers.Get().(*[512]byte)
	defer buffers.Put(buf)
	copy(buf[:], s)
	return buf[0]
}`,
	Call:     "first(text)",
	applies:  func(d *diagnosis) bool { return d.Cause == result.Library && d.InPool },
	external: true,
	reason:   poolReason,
	advise:   advisePool,
}

func poolReason(d *diagnosis) string {
	if d.PoolUpkeep {
		return "A sync.Pool rebuilds its own tables when it is first used after a garbage collection."
	}
	if d.Because == d.Place {
		return "A sync.Pool that " + calleeName(d) + " uses was empty, so its New function ran."
	}
	d.Label = "found the pool empty"
	return "The sync.Pool was empty, so its New function ran. That happens at first use, after collections, and whenever a value is not put back."
}

func advisePool(d *diagnosis) remedy {
	switch {
	case d.PoolUpkeep:
		return suggest("", "There is nothing to change here: it shrinks as the program allocates less and collects less often.")
	case d.Steady:
		return suggest(result.Pool, "The pool is empty on op after op. Put the value back on every path, including errors, and check any size limit that drops it.")
	default:
		return suggest("", "There is nothing to change: the pool is refilled only now and then.")
	}
}
