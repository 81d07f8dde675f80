// Package workload runs benchmarks, tests and programs from built binaries,
// limits their time, and keeps going after one of them fails.
package workload

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/sample"
	"github.com/unheap/unheap/internal/result"
)

// DefaultTimeout limits a benchmark or test when the user sets no limit.
const DefaultTimeout = 2 * time.Minute

// Options pick the workloads of a test binary and say how to run them.
type Options struct {
	// Bench and Run are patterns as for go test. An empty one runs nothing.
	Bench, Run string
	// Benchtime is as for go test. If it is empty, the recorder chooses.
	Benchtime string
	// Timeout limits each workload. Zero is no limit.
	Timeout time.Duration
	Short   bool
	// Exec is the command that runs a binary, if it cannot run by itself.
	Exec []string
	// Args are further arguments for the binary.
	Args []string
	// Lives, if not empty, makes this the pass that follows lives. See recorder.FollowLives.
	Lives []string
	// Env holds further settings for the recorder.
	Env []string
	// Verbose, if not nil, gets the binary's output under -test.v.
	Verbose io.Writer
	// Started, if not nil, hears the name of each workload as it starts.
	Started func(name string)
}

// A Binary is a linked test binary or program.
type Binary struct {
	Tool    *gotool.Tool
	Package *gotool.Package
	Path    string
}

// A Run is one workload after it has run.
type Run struct {
	result.ID
	Status   result.Status
	Error    string
	ExitCode *int
	// Elapsed is how long a benchmark or test took, with its set-up.
	Elapsed time.Duration
	// Window is nil if nothing was measured.
	Window *sample.Window
	// Disturbed is set if the window holds allocations of a goroutine that an
	// earlier workload left behind.
	Disturbed bool
	// Warm is set if a program has outlasted Launch.Warmup.
	Warm bool
	// Calls holds the workloads that -op has made of a test or a program.
	Calls []*Run
}

// TestCommand returns the command that runs the test binary as go test would,
// with the given flags. If procs is not 0, it sets GOMAXPROCS.
func (b Binary) TestCommand(ctx context.Context, opts Options, procs int, flags ...string) *gotool.Cmd {
	args := slices.Concat(opts.Exec, []string{b.Path, "-test.paniconexit0"}, flags)
	if procs > 0 {
		args = append(args, "-test.cpu="+strconv.Itoa(procs))
	}
	if opts.Short {
		args = append(args, "-test.short")
	}
	cmd := gotool.Command(ctx, args[0], append(args[1:], opts.Args...)...)
	cmd.Dir, cmd.KillOrphans = b.Package.Dir, true
	cmd.Env = append(cmd.Environ(), b.Tool.ChildPath())
	if procs > 0 {
		cmd.Env = append(cmd.Env, "GOMAXPROCS="+strconv.Itoa(procs))
	}
	return cmd
}

// keepOutput keeps the end of what a command prints, and copies all of it to
// verbose, if that is not nil.
func keepOutput(cmd *gotool.Cmd, verbose io.Writer) *gotool.Tail {
	output := new(gotool.Tail)
	if cmd.Stdout = output; verbose != nil {
		cmd.Stdout = io.MultiWriter(output, verbose)
	}
	cmd.Stderr = cmd.Stdout
	return output
}

// scratchFile names a file beside the binary.
func (b Binary) scratchFile(name string) string { return filepath.Join(filepath.Dir(b.Path), name) }

// A timeoutError is the limit that a workload ran into.
type timeoutError time.Duration

func (limit timeoutError) Error() string {
	return fmt.Sprintf("it did not finish within %v; raise -timeout if it needs longer", time.Duration(limit))
}
