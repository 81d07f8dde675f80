package recorder

import "strings"

// livesHooks serve the pass that follows lives, with the files whose names start with
// unheap_lives. They are in every patch, so that one build of the standard library serves all runs.
var livesHooks = []hook{
	{pkg: "runtime", function: "main", anchor: "gcenable()", after: true, code: "unheapLivesInit()"},
	{pkg: "runtime", function: "preMallocgcDebug", ahead: true, code: "if unheapLives.on { return unheapAllocate(size, typ) }"},
	{pkg: "runtime", function: "readmemstats_m", ahead: true, code: "unheapHearTimer()"},
	{pkg: "runtime", function: "gcTrigger.test", code: "if t.kind == gcTriggerHeap && unheapHoldsCollector() { return false }"},
	{pkg: "runtime", function: "growslice", code: "unheapSliceGrows(oldPtr, newLen, et)"},
	{pkg: "runtime", function: "runExitHooks", anchor: "exithook.Run(", code: "unheapLastCensus()"},
	{pkg: "runtime", function: "gopanic", anchor: "fatalpanic(", code: "unheapLastCensus()"},

	{pkg: "internal/runtime/maps", function: "(*Map).growToTable", code: "unheapGrows(uintptr(m.dirPtr), 1)"},
	{pkg: "internal/runtime/maps", function: "(*table).grow", code: "unheapGrows(uintptr(t.groups.data), 1)"},
	{pkg: "internal/runtime/maps", function: "(*table).split", code: "unheapGrows(uintptr(t.groups.data), 2)"},

	{pkg: "testing", function: "(*B).Run", anchor: "if sub.run1()", after: true, ahead: true, code: "unheapLivesEnd(sub)"},
	// One goroutine makes all the ops that it can, so the others must hold few back.
	{pkg: "testing", function: "(*B).RunParallel", anchor: "var wg", code: "if runtime.UnheapFollowsLives() { grain = 1 }"},
	{pkg: "testing", function: "AllocsPerRun", anchor: readStats, ahead: true, code: "unheapCall.beginLives()"},
	{pkg: "testing", function: "AllocsPerRun", anchor: "f()", nth: 1, code: "unheapCall.markOp(f)"},
	{pkg: "testing", function: "AllocsPerRun", anchor: readStats, nth: 1, ahead: true, code: "runs = unheapCall.endLives(f, runs)"},
}

// FollowLives returns the setting that has a patched binary follow lives. The names of
// the user's functions start with one of the prefixes.
func FollowLives(prefixes []string) string { return "UNHEAP_LIVES=" + strings.Join(prefixes, " ") }
