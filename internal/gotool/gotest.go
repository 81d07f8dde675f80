package gotool

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"os"
	"slices"
)

// A TestEvent is one line of go test -json; see go doc test2json.
type TestEvent struct {
	Action  string
	Package string
	Test    string
	Output  string
	// ImportPath is set in place of Package for the output of a build.
	ImportPath string
	// FailedBuild is the ImportPath whose build made Package fail.
	FailedBuild string
}

// Test runs go test, and passes each event to handle. Failing tests and
// builds are events, not errors.
func (b *Build) Test(ctx context.Context, patterns, testFlags []string, handle func(TestEvent)) error {
	cmd := b.tool.testCommand(ctx, slices.Concat([]string{"test", "-json", "-vet=off"}, b.flags, testFlags, patterns)...)
	// Unlike a kill, this lets the go command remove its work folder.
	cmd.Cancel, cmd.KillOrphans = func() error { return cmd.Signal(os.Interrupt) }, true
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return failure(ctx, "go test", err, "")
	}
	sawFailure := false
	for lines := bufio.NewReader(stdout); ; {
		line, err := lines.ReadBytes('\n')
		var event TestEvent
		if json.Unmarshal(line, &event) == nil {
			sawFailure = sawFailure || event.Action == "fail"
			handle(event)
		}
		if err != nil {
			break
		}
	}
	if err := cmd.Wait(); err != nil && (!sawFailure || ctx.Err() != nil) {
		return failure(ctx, "go test", err, stderr.String())
	}
	return nil
}
