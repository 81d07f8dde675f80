package recorder

import (
	"fmt"
	"os"
	"os/exec"

	"github.com/unheap/unheap/internal/gotool"
)

// costHooks serve -cost. They go into the same patch as the recorder's own, so
// that one build of the standard library serves both runs.
var costHooks = []hook{
	{pkg: "runtime", function: "main", anchor: "gcenable()", after: true, code: "unheapCostInit()"},
	{pkg: "runtime", function: "newProfBuf", code: "if unheapCost.starting { return unheapProfBuf(hdrsize, bufwords, tags) }"},
	{pkg: "runtime", function: "runExitHooks", anchor: "exithook.Run(", after: true, code: "UnheapTraceEnd()"},
	{pkg: "runtime", function: "gopanic", anchor: "fatalpanic(", code: "UnheapTraceEnd()"},
	{pkg: "runtime", function: "sighandler", anchor: "dieFromSignal(sig)", code: "if unheapDelaysDeath(sig) { return }", unixOnly: true},

	{pkg: "testing", function: "(*B).Run", anchor: "if sub.run1()", code: "unheapCostBegin(sub)"},
	{pkg: "testing", function: "(*B).Run", anchor: "if sub.run1()", after: true, code: "unheapCostEnd(sub)"},
	{pkg: "testing", function: "(*B).StartTimer", anchor: "b.start =", code: `unheapCostMark(b, "start")`},
	{pkg: "testing", function: "(*B).StopTimer", anchor: "b.duration +=", after: true, code: `unheapCostMark(b, "stop")`},
	{pkg: "testing", function: "(*B).ResetTimer", anchor: "b.duration = 0", code: `unheapCostMark(b, "reset")`},
	{pkg: "testing", function: "(*B).launch", anchor: "if b.loop.n == 0", code: "unheapCostLaunch(b)"},
	{pkg: "testing", function: "(*B).stopOrScaleBLoop", code: "if more, decided := unheapCostLoop(b); decided { return more }"},
}

// A Tracing asks a patched binary to leave the recorder off, and to write an
// execution trace with CPU samples, which package cost reads.
type Tracing struct {
	// Benchmark is the one to trace. Without one, it is the whole program.
	Benchmark string
	// Paced cuts a benchmark short if its timer is mostly stopped.
	Paced bool
}

// Start starts the binary, with its trace going to a file. Without a file, a
// benchmark runs in the same way but is not traced.
func (t Tracing) Start(cmd *exec.Cmd, trace *os.File) error {
	setting := "UNHEAP_RECORDER=cost:+"
	if cmd.Env = cmd.Environ(); t.Benchmark != "" {
		setting, cmd.Env = "UNHEAP_RECORDER=cost:", append(cmd.Env, "UNHEAP_COST="+t.Benchmark)
	}
	if trace != nil {
		fd, err := gotool.Inherit(cmd, trace)
		if err != nil {
			return err
		}
		cmd.Env = append(cmd.Env, fmt.Sprint(setting, fd))
	}
	if t.Paced {
		cmd.Env = append(cmd.Env, "UNHEAP_COST_PACED=1")
	}
	return cmd.Start()
}
