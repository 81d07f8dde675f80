//go:build ignore

// This file is added to package runtime.

package runtime

// UnheapKeepPools stops collections from emptying sync.Pools and the runtime's
// own caches, and has each Put go where every P can find it. A pool then misses
// only when all its values are in use, whatever the collector and scheduler do.
var UnheapKeepPools bool

// UnheapLiveBytes collects, without emptying any pool, and returns what survives.
func UnheapLiveBytes() uint64 {
	keep := UnheapKeepPools
	UnheapKeepPools = true
	GC()
	UnheapKeepPools = keep
	return gcController.heapMarked
}
