package same

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/verify/same/agent"
)

// A process is a running test binary with the agent in it. All that passes
// between the two goes through pipes, since recorded arguments may be secret.
type process struct {
	agent.Hello
	cmd    *gotool.Cmd
	in     *gob.Encoder
	out    *gob.Decoder
	stderr gotool.Tail
	// watchdog kills a process that does not answer.
	watchdog *time.Timer
}

// patience is how long a process may be silent. The agent gives up on a call far sooner.
const patience = time.Minute

func start(ctx context.Context, binary workload.Binary, opts workload.Options, mode string, flags ...string) (*process, error) {
	p := &process{cmd: binary.TestCommand(ctx, opts, 1, flags...)}
	p.cmd.Env = append(p.cmd.Env, agent.ModeSetting+"="+mode, "GORACE=halt_on_error=1 atexit_sleep_ms=0", "GOTRACEBACK=single")
	p.cmd.Stderr = &p.stderr
	if mode == agent.Serve {
		stdin, err := p.cmd.StdinPipe()
		if err != nil {
			return nil, err
		}
		p.in = gob.NewEncoder(stdin)
	}
	stdout, err := p.cmd.StdoutPipe()
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	p.watchdog = time.AfterFunc(patience, func() { _ = p.cmd.Kill() }) // it may have ended
	reader := bufio.NewReaderSize(stdout, 64<<10)
	for line := ""; !strings.HasSuffix(line, agent.Greeting) && err == nil; {
		line, err = reader.ReadString('\n')
	}
	if p.out = gob.NewDecoder(reader); err != nil || p.out.Decode(&p.Hello) != nil {
		p.stop()
		return nil, fmt.Errorf("its test binary does not start: %s", firstLine(p.stderr.String()))
	}
	if mode == agent.Serve && !p.Guarded {
		p.stop()
		return nil, errors.New("system calls cannot be stopped with this Go, so no input was generated; upgrade unheap")
	}
	p.watchdog.Stop()
	return p, nil
}

func (p *process) stop() {
	p.watchdog.Stop()
	_ = p.cmd.Kill() // it may have ended
	_ = p.cmd.Wait() // it never ends well
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}

// A worker runs trials in one version, and starts a new process when one has died.
type worker struct {
	binary workload.Binary
	exec   []string
	*process
}

func (w *worker) send(ctx context.Context, req agent.Request) (err error) {
	if w.process == nil {
		if w.process, err = start(ctx, w.binary, workload.Options{Exec: w.exec}, agent.Serve); err != nil {
			return err
		}
	}
	_ = w.in.Encode(req) // receive finds out why it failed
	return nil
}

// receive returns n answers, or fewer if the last of them ended the process.
func (w *worker) receive(n int) (answers []agent.Answer) {
	for range n {
		var a agent.Answer
		w.watchdog.Reset(patience)
		if err := w.out.Decode(&a); err != nil {
			return append(answers, w.autopsy(err))
		}
		if answers = append(answers, a); a.End == agent.OutOfTime {
			w.close()
			return answers
		}
	}
	w.watchdog.Stop()
	return answers
}

const raceReport = "WARNING: DATA RACE"

var (
	lastWords = regexp.MustCompile(`(?m)^(?:fatal error: |panic: |unexpected fault address|` + raceReport + `).*`)
	stackLine = regexp.MustCompile(`(?m)^\s+(\S.*\.go:\d+)(?: \+0x.*)?$`)
)

// autopsy says how the process ended.
func (w *worker) autopsy(cause error) agent.Answer {
	p := w.process
	if w.process = nil; !errors.Is(cause, io.EOF) {
		_ = p.cmd.Kill() // it may have ended
	}
	_ = p.cmd.Wait() // the state says more
	a, stderr := agent.Answer{End: agent.Crashed, Panic: p.cmd.ProcessState.String()}, p.stderr.String()
	if !p.watchdog.Stop() {
		a.End = agent.OutOfTime
	} else if p.cmd.ProcessState.ExitCode() == agent.StoppedStatus {
		a.End = agent.Stopped
	} else if at := lastWords.FindStringIndex(stderr); at != nil {
		if a.Panic = stderr[at[0]:at[1]]; strings.Contains(a.Panic, agent.LimitText) {
			a.End = agent.OutOfFuel
		}
		for _, match := range stackLine.FindAllStringSubmatch(stderr[at[1]:], 32) {
			a.Stack = append(a.Stack, match[1])
		}
	}
	return a
}

func (w *worker) ask(ctx context.Context, req agent.Request) (agent.Answer, error) {
	if err := w.send(ctx, req); err != nil {
		return agent.Answer{}, err
	}
	return w.receive(1)[0], ctx.Err()
}

func (w *worker) close() {
	if w != nil && w.process != nil {
		w.stop()
		w.process = nil
	}
}

// A pair is a worker for each version.
type pair [2]*worker

func (h *host) newWorker(binary workload.Binary) *worker {
	return &worker{binary: binary, exec: h.c.Exec}
}

func (h *host) newPair() pair {
	return pair{h.newWorker(h.binaries[before]), h.newWorker(h.binaries[after])}
}

// run gives both the same trials. The lists of answers are equally long. If one
// process dies, both start again, so that their packages' variables stay alike.
func (p pair) run(ctx context.Context, req agent.Request, runs [2]int) (answers [2][]agent.Answer, err error) {
	for s, w := range p {
		req.Runs = runs[s]
		if err := w.send(ctx, req); err != nil {
			p.close()
			return answers, err
		}
	}
	answers[before] = p[before].receive(len(req.Trials))
	answers[after] = p[after].receive(len(answers[before]))
	answers[before] = answers[before][:len(answers[after])]
	if p[before].process == nil || p[after].process == nil {
		p.close()
	}
	return answers, ctx.Err()
}

func (p pair) close() {
	p[before].close()
	p[after].close()
}
