package workload

import (
	"errors"
	"io"
	"os"

	"golang.org/x/term"
)

// A Replay runs a program twice with the same input.
type Replay struct {
	// First is the launch for the first run.
	First Launch

	// input is the second run's, from offset start. It is nil at a terminal.
	input *os.File
	start int64
	owned []*os.File
}

// NewReplay prepares two runs. It keeps a copy of piped input in the folder
// dir. The caller must close the replay.
func NewReplay(launch Launch, dir string) (*Replay, error) {
	r := &Replay{First: launch}
	if launch.Stdin == nil || launch.atTerminal() {
		return r, nil
	}
	if f, ok := launch.Stdin.(*os.File); ok {
		if start, err := f.Seek(0, io.SeekCurrent); err == nil {
			r.input, r.start = f, start
			return r, nil
		}
	}
	kept, err := os.CreateTemp(dir, "stdin-")
	if err != nil {
		return nil, err
	}
	if r.input, err = os.Open(kept.Name()); err != nil {
		return nil, errors.Join(err, kept.Close())
	}
	// With a pipe of our own, waiting for the program does not wait for its input to end.
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, kept.Close(), r.input.Close())
	}
	go func() {
		// The program need not read it all.
		_, _ = io.Copy(ours, io.TeeReader(launch.Stdin, kept))
		_ = errors.Join(ours.Close(), kept.Close())
	}()
	r.First.Stdin, r.owned = theirs, []*os.File{theirs, r.input}
	return r, nil
}

// Second returns the launch for the second run. Its standard output is dropped,
// unless someone at a terminal may have to answer it.
func (r *Replay) Second() (launch Launch, err error) {
	launch = r.First
	if f, ok := launch.Stdout.(*os.File); !ok || !term.IsTerminal(int(f.Fd())) || !launch.atTerminal() {
		launch.Stdout = nil
	}
	if r.input != nil {
		launch.Stdin = r.input
		_, err = r.input.Seek(r.start, io.SeekStart)
	}
	return launch, err
}

// Close closes the replay's own files.
func (r *Replay) Close() {
	for _, f := range r.owned {
		_ = f.Close() // nothing was written to it
	}
}
