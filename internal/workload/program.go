package workload

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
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
	"github.com/unheap/unheap/internal/recorder"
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
}

// Command returns the command that runs the program as go run would. It takes
// no context: Ctrl-C is the program's to handle, through Supervise.
func (l Launch) Command(bin Binary) *exec.Cmd {
	args := slices.Concat(l.Exec, []string{bin.Path}, l.Args)
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = bin.Tool.Dir
	cmd.Env = append(cmd.Environ(), bin.Tool.ChildPath())
	if l.Procs > 0 {
		cmd.Env = append(cmd.Env, fmt.Sprint("GOMAXPROCS=", l.Procs))
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = l.Stdin, l.Stdout, l.Stderr
	cmd.WaitDelay = time.Second
	// Only the foreground process group can read from a terminal.
	if !l.atTerminal() {
		gotool.Isolate(cmd)
	}
	return cmd
}

func (l Launch) atTerminal() bool {
	f, ok := l.Stdin.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Supervise calls start, which must start cmd, and waits for the program to
// end. Meanwhile it passes signals on and enforces the timeout.
func (l Launch) Supervise(bin Binary, cmd *exec.Cmd, start func() error) (*Run, error) {
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, gotool.RelayedSignals...)
	defer signal.Stop(signals)
	if err := start(); err != nil {
		return nil, cannotStart(bin, err)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = cmd.Wait() // what matters is in ProcessState
	}()

	run := &Run{Status: result.OK, ID: result.ID{
		Package: bin.Package.ID, Kind: result.Program, Name: programName(bin.Package), Procs: cmp.Or(l.Procs, runtime.GOMAXPROCS(0)),
	}}
	// Errors from Signal mean that the program has ended, which done tells.
	for deadline := time.After(cmp.Or(l.Timeout, 1<<62)); ; {
		select {
		case sig := <-signals:
			// The terminal has sent these two to the program already.
			if !l.atTerminal() || sig != syscall.SIGINT && sig != syscall.SIGQUIT {
				_ = gotool.Signal(cmd, sig)
			}
		case <-deadline:
			if run.Status == result.TimedOut || gotool.Signal(cmd, syscall.SIGTERM) != nil {
				_ = gotool.Kill(cmd)
			}
			run.Status, run.Error = result.TimedOut, timeoutText(l.Timeout)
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
	cmd := launch.Command(bin)
	var reader *recorder.Reader
	read := make(chan error, 1)
	run, err := launch.Supervise(bin, cmd, func() error {
		report, err := recorder.Start(cmd, true)
		if err != nil {
			return err
		}
		reader = recorder.NewReader(report)
		go func() {
			defer report.Close()
			for {
				if _, err := reader.Next(); err != nil {
					read <- err
					return
				}
			}
		}()
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := <-read; errors.Is(err, recorder.ErrSilent) {
		return nil, silent(cmd.ProcessState, cmd.ProcessState.String())
	}
	if open := reader.Open(); len(open) > 0 {
		run.Procs, run.Window = open[0].Procs, open[0].Window()
	}
	if run.Window == nil && run.Status == result.OK {
		run.Status = result.Failed
		run.Error = fmt.Sprintf("the program ended (%v) without the chance to report, as after SIGKILL or syscall.Exec; end it with Ctrl-C or SIGTERM", cmd.ProcessState)
	}
	return run, nil
}
