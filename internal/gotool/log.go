package gotool

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"
)

// A Log is what the compiler printed, by package. It stays on disk, since the
// notes on a large program run to hundreds of megabytes.
type Log struct {
	sections map[string]section
	close    func()
}

type section struct {
	in         io.ReaderAt
	start, end int64
}

// Close releases the log.
func (l *Log) Close() { l.close() }

// Section returns what the compiler printed for the package with the given ID.
func (l *Log) Section(id string) io.Reader {
	s, ok := l.sections[id]
	if !ok {
		// The go command replays cached output under the heading that it
		// first had, which may name another package's tests or none.
		s = l.sections[importPath(id)]
	}
	return io.NewSectionReader(s.in, s.start, s.end-s.start)
}

// with returns a log that has the sections of both, and closes both.
func (l *Log) with(other *Log) *Log {
	both := &Log{sections: maps.Clone(l.sections), close: func() { l.Close(); other.Close() }}
	maps.Copy(both.sections, other.sections)
	return both
}

// text returns the log as readLog reads it, and about how long that is.
func (l *Log) text() (_ io.Reader, size int64) {
	var parts []io.Reader
	for id, s := range l.sections {
		parts, size = append(parts, strings.NewReader("# "+id+"\n"), l.Section(id)), size+s.end-s.start
	}
	return io.MultiReader(parts...), size
}

// readLog finds the "# package" headings.
func readLog(text io.ReaderAt, close func()) (*Log, error) {
	l := &Log{map[string]section{}, close}
	r := bufio.NewReaderSize(io.NewSectionReader(text, 0, 1<<62), 1<<16)
	var id string
	var start, offset int64
	for atLineStart := true; ; {
		line, err := r.ReadSlice('\n')
		heading, isHeading := bytes.CutPrefix(line, []byte("# "))
		if atLineStart && isHeading || errors.Is(err, io.EOF) {
			l.sections[id] = section{text, start, offset}
			id, start = string(bytes.TrimSpace(heading)), offset+int64(len(line))
		}
		offset += int64(len(line))
		atLineStart = err == nil
		switch {
		case errors.Is(err, io.EOF):
			return l, nil
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return nil, err
		}
	}
}

// A logFile is a log that is being written.
type logFile struct {
	file *os.File
	// err is the first failure to write. The notes then have gaps.
	err error
}

func newLogFile(dir string) (*logFile, error) {
	file, err := os.CreateTemp(dir, "log-")
	return &logFile{file: file}, err
}

// Write takes all that it is given, so that the command can finish.
func (l *logFile) Write(p []byte) (int, error) {
	if l.err == nil {
		_, l.err = l.file.Write(p)
	}
	return len(p), nil
}

// log returns what has been written. To close it removes the file.
func (l *logFile) log() (*Log, error) {
	if l.err != nil {
		return nil, fmt.Errorf("keeping the compiler's notes; check the free space in %s, or set %s: %w", os.TempDir(), tempVariable, l.err)
	}
	return readLog(l.file, l.remove)
}

func (l *logFile) remove() {
	// The file is scratch, in a folder that Tool.Close removes in any case.
	_ = l.file.Close()
	_ = os.Remove(l.file.Name())
}
