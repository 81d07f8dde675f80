package gotool

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"strings"
)

// A Log is what the compiler printed, by package. It stays on disk, since the
// notes on a large program run to hundreds of megabytes.
type Log struct {
	content  io.ReaderAt
	size     int64
	close    func()
	sections map[string]section
}

type section struct{ start, end int64 }

// A logFile is a log that is being written.
type logFile struct {
	file *os.File
	// err is the first failure to write. The notes then have gaps.
	err error
}

// Write takes all that it is given, so that the command can finish.
func (l *logFile) Write(p []byte) (int, error) {
	if l.err == nil {
		_, l.err = l.file.Write(p)
	}
	return len(p), nil
}

func (l *logFile) remove() {
	// The file is scratch, in a folder that Tool.Close removes in any case.
	_ = l.file.Close()
	_ = os.Remove(l.file.Name())
}

// Close releases the log.
func (l *Log) Close() { l.close() }

// Section returns what the compiler printed for the package with the given ID.
func (l *Log) Section(id string) io.Reader {
	s, ok := l.sections[id]
	if !ok {
		// The go command replays cached output under the heading that it
		// first had, which may name another package's tests or none.
		path, _, _ := strings.Cut(id, " [")
		s = l.sections[path]
	}
	return io.NewSectionReader(l.content, s.start, s.end-s.start)
}

// index finds the "# package" headings.
func (l *Log) index() error {
	l.sections = map[string]section{}
	r := bufio.NewReaderSize(io.NewSectionReader(l.content, 0, 1<<62), 1<<16)
	var id string
	var start, offset int64
	for atLineStart := true; ; {
		line, err := r.ReadSlice('\n')
		heading, isHeading := bytes.CutPrefix(line, []byte("# "))
		if atLineStart && isHeading || errors.Is(err, io.EOF) {
			l.sections[id] = section{start, offset}
			id, start = string(bytes.TrimSpace(heading)), offset+int64(len(line))
		}
		offset += int64(len(line))
		atLineStart = err == nil
		switch {
		case errors.Is(err, io.EOF):
			l.size = offset
			return nil
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
}
