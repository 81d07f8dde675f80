package workload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/recorder"
	"github.com/unheap/unheap/internal/result"
)

// A Launch says how to run a program.
type Launch struct {
	Exec, Args     []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Procs, if not 0, sets GOMAXPROCS.
	Procs int
	// Timeout, if not 0, is when the program is asked to end.
	Timeout time.Duration
	// Lives, if not empty, has the program follow lives. See recorder.FollowLives.
	Lives []string
	// Calls has the program's hooks make ops.
	Calls bool
	// Warmup, if not 0, is how long the start-up takes that is left out.
	Warmup time.Duration
	// Interim, if not nil, gets the run so far whenever the user asks, as Binary.LiveUsage says.
	Interim func(*Run)
	// Trace, if not nil, gets an execution trace of the run.
	Trace *os.File
}

// command returns the command that runs the program as go run would. It takes
// no context: Ctrl-C is the program's to handle, through supervise.
func (l Launch) command(bin Binary) *gotool.Cmd {
	args := slices.Concat(l.Exec, []string{bin.Path}, l.Args)
	cmd := gotool.Command(context.Background(), args[0], args[1:]...)
	cmd.Dir = bin.Tool.Dir
	cmd.Env = append(cmd.Environ(), bin.Tool.ChildPath())
	if len(l.Lives) > 0 {
		cmd.Env = append(cmd.Env, recorder.FollowLives(l.Lives))
	}
	if l.Calls {
		cmd.Env = append(cmd.Env, recorder.RecordCalls)
	}
	if l.Procs > 0 {
		cmd.Env = append(cmd.Env, fmt.Sprint("GOMAXPROCS=", l.Procs))
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = l.Stdin, l.Stdout, l.Stderr
	if cmd.Foreground = l.atTerminal(); l.Trace != nil {
		recorder.Trace(cmd, l.Trace, true)
	}
	return cmd
}

func (l Launch) atTerminal() bool {
	f, ok := l.Stdin.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// supervise starts the program and waits for it to end. Meanwhile it passes
// signals on and enforces the timeout.
func (l Launch) supervise(bin Binary, cmd *gotool.Cmd) (*Run, error) {
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, gotool.RelayedSignals...)
	defer signal.Stop(signals)
	var orders string
	if l.Warmup > 0 || l.Interim != nil {
		orders = bin.scratchFile("control")
	}
	control, err := recorder.NewControl(cmd, orders)
	if err != nil {
		return nil, err
	}
	defer control.Close()
	if err := cmd.Start(); err != nil {
		return nil, cannotStart(bin, err)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = cmd.Wait() // what matters is in ProcessState
	}()
	if l.Interim != nil {
		go bin.notifyLive(signals, done)
	}

	run := &Run{Status: result.OK, ID: result.ID{
		Package: bin.Package.ID, Kind: result.Program, Name: programName(bin.Package), Procs: cmp.Or(l.Procs, runtime.GOMAXPROCS(0)),
	}}
	// Errors from Signal mean that the program has ended, which done tells.
	for deadline, warm := time.After(cmp.Or(l.Timeout, 1<<62)), time.After(cmp.Or(l.Warmup, 1<<62)); ; {
		select {
		case sig := <-signals:
			switch {
			case l.Interim != nil && sig == reportSignal:
				control.Report()
			case l.Interim != nil && sig == restartSignal:
				control.Restart()
			case !cmd.Foreground || sig != syscall.SIGINT && sig != syscall.SIGQUIT: // the terminal has sent these two to the program already
				_ = cmd.Signal(sig)
			}
		case <-warm:
			control.Restart()
			run.Warm = true
		case <-deadline:
			if run.Status == result.TimedOut {
				_ = cmd.Kill()
			} else {
				control.Terminate()
			}
			run.Status, run.Error = result.TimedOut, timeoutError(l.Timeout).Error()
			deadline = time.After(5 * time.Second)
		case <-done:
			code := gotool.ExitCode(cmd.ProcessState)
			run.ExitCode = &code
			return run, nil
		}
	}
}

// programName is the name that go build would give the program.
func programName(pkg *gotool.Package) string {
	if files := pkg.Files(); pkg.ID == gotool.NamedByFiles && len(files) > 0 {
		return strings.TrimSuffix(filepath.Base(files[0]), ".go")
	}
	return path.Base(pkg.ID)
}

// RecordProgram runs a recorded program to its end.
func RecordProgram(bin Binary, launch Launch) (*Run, error) {
	cmd := launch.command(bin)
	var run *Run
	var reader *recorder.Reader
	var readErr error
	var calls []*Run
	err := recorder.Connect(cmd, bin.scratchFile("report"), true, func() (err error) {
		run, err = launch.supervise(bin, cmd)
		return err
	}, func(r *recorder.Reader) {
		for reader = r; readErr == nil; {
			var rec *recorder.Recording
			switch rec, readErr = r.Next(); {
			case readErr != nil:
			case rec.Kind.IsCalls():
				calls = appendCalls(calls, bin, rec)
			case rec.Status == result.OK && launch.Interim != nil:
				id := result.ID{Package: bin.Package.ID, Kind: result.Program, Name: programName(bin.Package), Procs: rec.Procs}
				launch.Interim(&Run{ID: id, Status: result.OK, Window: rec.Window(), Calls: calls})
				calls = nil
			}
		}
	})
	if err != nil {
		return nil, err
	}
	if errors.Is(readErr, recorder.ErrSilent) {
		return nil, silent(cmd.ProcessState, cmd.ProcessState.String())
	}
	if open := reader.Open(); len(open) > 0 {
		run.Procs, run.Window, run.Calls = open[0].Procs, open[0].Window(), calls
	}
	if run.Window == nil && run.Status == result.OK {
		run.Status = result.Failed
		run.Error = fmt.Sprintf("the program ended (%v) without the chance to report, as after SIGKILL or syscall.Exec; end it with Ctrl-C or SIGTERM", cmd.ProcessState)
	}
	return run, nil
}
