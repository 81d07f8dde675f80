package gotool

import (
	"context"
	"os/exec"
	"time"
)

// Command is exec.CommandContext for a child that must not outlive unheap.
// When ctx ends, the child is killed with all that it started.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	Isolate(cmd)
	cmd.Cancel = func() error { return Kill(cmd) }
	// A grandchild that left the group may hold the output pipes open.
	cmd.WaitDelay = time.Second
	return cmd
}
