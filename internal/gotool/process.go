package gotool

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os/exec"
	"time"
)

// A Cmd is a child process that does not outlive unheap, even if unheap is
// killed. Nor do the processes that it starts.
type Cmd struct {
	*exec.Cmd
	// Foreground leaves it in unheap's process group: no other can read from a terminal.
	Foreground bool
	// KillOrphans makes Wait end the processes that it leaves behind.
	KillOrphans bool

	processGroup *processGroup
	// started is closed once processGroup is complete, which Cancel may not wait for.
	started chan struct{}
}

// Command is exec.CommandContext. When ctx ends, the child is killed with all
// that it started.
func Command(ctx context.Context, name string, args ...string) *Cmd {
	c := &Cmd{Cmd: exec.CommandContext(ctx, name, args...), started: make(chan struct{})}
	c.Cancel = c.Kill
	// A grandchild that left the group may hold the output pipes open.
	c.WaitDelay = time.Second
	return c
}

// Start starts the command, which the caller must wait for.
func (c *Cmd) Start() (err error) {
	defer close(c.started)
	c.processGroup, err = startGroup(c.Cmd, c.Foreground)
	return err
}

// Wait waits for a started command.
func (c *Cmd) Wait() error {
	defer c.processGroup.release(c.KillOrphans)
	return c.Cmd.Wait()
}

// Run starts the command and waits for it.
func (c *Cmd) Run() error {
	if err := c.Start(); err != nil {
		return err
	}
	return c.Wait()
}

// Output runs the command and returns what it wrote. stderr is empty if the
// caller has set Stderr.
func (c *Cmd) Output() (stdout []byte, stderr string, err error) {
	var out, errOut bytes.Buffer
	c.Stdout, c.Stderr = &out, cmp.Or[io.Writer](c.Stderr, &errOut)
	err = c.Run()
	return out.Bytes(), errOut.String(), err
}
