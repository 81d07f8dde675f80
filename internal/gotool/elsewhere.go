package gotool

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"strings"
)

// Workspace returns the go.work file in force, or "".
func (t *Tool) Workspace(ctx context.Context) (string, error) {
	cmd := t.command(ctx, "env", "GOWORK")
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", failure(ctx, "go env", err, stderr.String())
	}
	if file := strings.TrimSpace(string(out)); file != "off" {
		return file, nil
	}
	return "", nil
}

// ForCopy returns a tool with t's toolchain and flags, for a copy of the code
// with the given go.work, or none. inCopy turns a path into the copy's. The
// new tool's files go when t is closed.
func (t *Tool) ForCopy(inCopy func(path string) string, workspace string) (*Tool, error) {
	c := *t
	c.Dir, c.env, c.overlay = inCopy(t.Dir), []string{"GOWORK=" + cmp.Or(workspace, "off")}, Overlay{}
	if t.GoMod != "" {
		c.GoMod = inCopy(t.GoMod)
	}
	for path, content := range t.overlay {
		c.overlay[inCopy(path)] = content
	}
	var err error
	c.Scratch, err = os.MkdirTemp(t.Scratch, "c")
	return &c, err
}
