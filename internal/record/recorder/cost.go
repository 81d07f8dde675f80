package recorder

import (
	"os"

	"github.com/unheap/unheap/internal/gotool"
)

// costHooks serve -cost. They go into the same patch as the recorder's own, so
// that one build of the standard library serves both runs.
var costHooks = []hook{
	{pkg: "runtime", function: "newProfBuf", code: "if unheapCost.starting { return unheapProfBuf(hdrsize, bufwords, tags) }"},
	{pkg: "runtime", function: "runExitHooks", anchor: "exithook.Run(", code: "UnheapTraceEnd()"},
	{pkg: "runtime", function: "gopanic", anchor: "fatalpanic(", code: "UnheapTraceEnd()"},
	{pkg: "runtime", function: "sighandler", anchor: "if flags&_SigKill != 0", code: "if unheapEndsProcess(sig, flags) && unheapDelaysDeath(sig) { return }", only: unixFamily},
	{pkg: "runtime", function: "profileLoop", code: "if unheapCost.whole { unheapSystemThread() }", only: windowsFamily},

	{pkg: "testing", function: "(*B).Run", anchor: "if sub.run1()", code: "unheapCostBegin(sub)"},
	{pkg: "testing", function: "(*B).Run", anchor: "if sub.run1()", after: true, code: "unheapCostEnd(sub)"},
	{pkg: "testing", function: "(*B).StartTimer", anchor: "b.start =", code: `unheapCostMark(b, "start")`},
	{pkg: "testing", function: "(*B).StopTimer", anchor: "b.duration +=", after: true, code: `unheapCostMark(b, "stop")`},
	{pkg: "testing", function: "(*B).ResetTimer", anchor: "b.duration = 0", code: `unheapCostMark(b, "reset")`},
	{pkg: "testing", function: "(*B).launch", anchor: "if b.loop.n == 0", code: "unheapCostLaunch(b)"},
	{pkg: "testing", function: "(*B).stopOrScaleBLoop", code: "if more, decided := unheapCostLoop(b); decided { return more }"},
}

// Trace asks a patched binary for an execution trace with CPU samples, which
// package cost reads. It covers the whole program, or else what TimeBenchmark names.
func Trace(cmd *gotool.Cmd, file *os.File, whole bool) { setFile(cmd, "UNHEAP_TRACE", file, whole) }

// TimeBenchmark has a patched binary run one benchmark for its cost. A paced one
// is cut short if its timer is mostly stopped.
func TimeBenchmark(cmd *gotool.Cmd, name string, paced bool) {
	if cmd.Env = append(cmd.Environ(), "UNHEAP_COST="+name); paced {
		cmd.Env = append(cmd.Env, "UNHEAP_COST_PACED=1")
	}
}
