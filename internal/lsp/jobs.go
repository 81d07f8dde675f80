package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime/debug"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// A jobName is something by which a job can be cancelled.
type jobName string

// jobs runs work beside the loop that reads messages.
type jobs struct {
	ctx     context.Context
	stopAll context.CancelFunc
	running sync.WaitGroup
	tokens  atomic.Int64
	// Jobs that run the user's code take turns, and those of vet take others.
	measuring, vetting lane

	mu      sync.Mutex
	cancels map[jobName]*context.CancelFunc
}

// A lane has room for one job.
type lane chan struct{}

func (j *jobs) start(ctx context.Context) {
	j.ctx, j.stopAll = context.WithCancel(ctx)
	j.measuring, j.vetting, j.cancels = make(lane, 1), make(lane, 1), map[jobName]*context.CancelFunc{}
}

// stop waits for the jobs to remove their files.
func (j *jobs) stop() {
	j.stopAll()
	j.running.Wait()
}

// named returns a context that cancel ends, as does a later job of the same name.
func (j *jobs) named(ctx context.Context, name jobName) (_ context.Context, release func()) {
	j.cancel(name)
	ctx, cancel := context.WithCancel(ctx)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.cancels[name] = &cancel
	return ctx, func() {
		cancel()
		j.mu.Lock()
		defer j.mu.Unlock()
		if j.cancels[name] == &cancel {
			delete(j.cancels, name)
		}
	}
}

func (j *jobs) cancel(name jobName) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if cancel := j.cancels[name]; cancel != nil {
		(*cancel)()
	}
}

// spawn starts a job, and passes its outcome to done.
func (j *jobs) spawn(name jobName, work func(context.Context) error, done func(error)) {
	ctx, release := j.named(j.ctx, name)
	j.running.Go(func() {
		defer release()
		done(work(ctx))
		// The server is idle most of the time, and a job's syntax trees are large.
		debug.FreeOSMemory()
	})
}

// do waits for its turn. Work that was cancelled ends with the context's error, whatever else went wrong.
func (l lane) do(ctx context.Context, work func() error) (err error) {
	select {
	case l <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("a fault in unheap ended the job: %v", fault)
		}
		if <-l; err != nil && ctx.Err() != nil {
			err = ctx.Err()
		}
	}()
	return work()
}

// A progress shows the editor how a job goes. It is a measure.Progress.
type progress struct {
	server *server
	token  json.RawMessage // nil if the editor shows none
}

// withProgress runs work in the lane of the user's code, under a bar from which it can be cancelled.
func (s *server) withProgress(ctx context.Context, token json.RawMessage, work func(context.Context, progress) error) error {
	s.mu.Lock()
	creates := s.client.Window.WorkDoneProgress
	s.mu.Unlock()
	if token == nil && creates {
		// An editor that does not answer gets no bar, but its figures.
		asking, stop := context.WithTimeout(ctx, 2*time.Second)
		token = json.RawMessage(strconv.Quote(fmt.Sprint("unheap-", s.jobs.tokens.Add(1))))
		if s.conn.Call(asking, "window/workDoneProgress/create", progressParams{Token: token}, nil) != nil {
			token = nil
		}
		stop()
	}
	p := progress{s, token}
	if token != nil {
		var release func()
		ctx, release = s.jobs.named(ctx, jobName("progress "+string(token)))
		defer release()
	}
	p.send(progressValue{Kind: "begin", Title: "unheap", Cancellable: true})
	defer p.send(progressValue{Kind: "end"})
	return s.jobs.measuring.do(ctx, func() error { return work(ctx, p) })
}

func (p progress) send(value progressValue) {
	if p.token != nil {
		notify(p.server, "$/progress", progressParams{p.token, &value})
	}
}

func (p progress) Doing(what string) {
	p.send(progressValue{Kind: "report", Message: what, Cancellable: true})
}

func (p progress) FirstBuild() { p.Doing("a first build compiles the standard library too") }

func (progress) HandOver() {}
