package recorder

import (
	"io"
	"os"

	"github.com/unheap/unheap/internal/gotool"
)

// Connect has a recorded binary report through a pipe at path, and calls run to
// start it and wait for it. Meanwhile read gets the report. With whole, the
// window is the whole run; otherwise package testing sets it.
func Connect(cmd *gotool.Cmd, path string, whole bool, run func() error, read func(*Reader)) error {
	report, theirs, err := pipe(path)
	if err != nil {
		return err
	}
	defer report.Close()
	done := make(chan struct{})
	go func() {
		defer close(done)
		read(NewReader(report))
		_, _ = io.Copy(io.Discard, report) // a writer must never be left waiting
	}()
	setFile(cmd, "UNHEAP_RECORDER", theirs, whole)
	err = run()
	// Until now, this end has kept the pipe from ending before the binary opened it.
	_ = theirs.Close()
	<-done
	return err
}

// setFile names a file to write to in the binary's environment.
func setFile(cmd *gotool.Cmd, variable string, f *os.File, whole bool) {
	setting := share(f)
	if whole {
		setting = "+" + setting
	}
	cmd.Env = append(cmd.Environ(), variable+"="+setting)
}
