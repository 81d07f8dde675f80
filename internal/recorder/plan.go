package recorder

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/unheap/unheap/internal/gotool"
)

// Skip, as a workload's ops in a plan, leaves the workload out.
const Skip = -1

// A Plan tells a test binary which benchmarks and top-level tests to run.
type Plan struct {
	// Short chooses short runs, in place of -test.benchtime.
	Short bool
	// Only leaves out the workloads that Ops does not name.
	Only bool
	// KeepPools stops collections from emptying pools during benchmarks.
	KeepPools bool
	// Ops holds, by name, the ops to run: 0 for the default, or Skip.
	Ops map[string]int
}

// Wants reports whether the plan runs a workload.
func (p Plan) Wants(name string) bool {
	ops, listed := p.Ops[name]
	return ops != Skip && (listed || !p.Only)
}

// Save writes the plan to a file, and returns the setting for the binary's
// environment.
func (p Plan) Save(file string) (string, error) {
	var text strings.Builder
	ops := map[string]int{}
	if p.Short {
		text.WriteString("short\n")
	}
	if p.KeepPools {
		text.WriteString("pools\n")
	}
	if p.Only {
		text.WriteString("only\n")
		// A sub-benchmark runs only if those around it do.
		for name, n := range p.Ops {
			for i, c := range name {
				if c == '/' && n != Skip {
					ops[name[:i]] = 0
				}
			}
		}
	}
	maps.Copy(ops, p.Ops)
	for _, name := range slices.Sorted(maps.Keys(ops)) {
		fmt.Fprintf(&text, "%d %q\n", ops[name], name)
	}
	return "UNHEAP_PLAN=" + file, os.WriteFile(file, []byte(text.String()), 0o600)
}

// Start starts a recorded binary, and returns the pipe that it reports to.
// With whole, the window is the whole run; otherwise package testing sets it.
func Start(cmd *exec.Cmd, whole bool) (*os.File, error) {
	report, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	fd, err := gotool.Inherit(cmd, theirs)
	if err == nil {
		setting := strconv.FormatUint(uint64(fd), 10)
		if whole {
			setting = "+" + setting
		}
		cmd.Env = append(cmd.Environ(), "UNHEAP_RECORDER="+setting)
		err = cmd.Start()
	}
	if err != nil {
		_ = report.Close() // nothing was read from it
		return nil, err
	}
	return report, nil
}
