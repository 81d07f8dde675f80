package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/unheap/unheap/internal/render/pprof"
)

// signatures tell, for each extension, a report of any release of unheap from
// another's file. A format that is missing here replaces no file.
var signatures = map[string]func(io.Reader) bool{
	".json":  startsLike(`\{\s*"format": ?\d+,\s*"command": ?"[a-z]+",\s*"go": ?"[^"]*",\s*"goos":`),
	".html":  startsLike(`<!DOCTYPE html>\s+<html lang="en">\s+<head>\s+(<meta [^>]*>\s+)+<title>unheap</title>\s+<link rel="icon" href="data:,">`),
	".md":    startsLike(`### unheap(: \d+ workloads?\s+Measured with | (diff|check)\s+\*\*(ok|FAIL|INCOMPLETE): | vet: \d+ findings?\r?\n| same\s+\*\*)`),
	".sarif": startsLike(`\{\s*"\$schema": "[^"]*",\s*"version": "[^"]*",\s*"runs": \[\s*\{\s*"tool": \{\s*"driver": \{\s*"name": "unheap",`),
	".pb.gz": pprof.IsResult,
	// go test names the CPU, and sets its columns apart with tabs.
	".bench": startsLike(`goos: \S*\s+goarch: \S*\s+pkg: \S*\r?\n\r?\nBenchmark\S* \d+( \S+ ns/op)?( \S+ (B|allocs)/op)+\r?\n`),
	// git puts a line of hashes or modes after the first, and diff a time after each name.
	".patch": startsLike(`diff (-u|--git) .*\r?\n--- .*\.go"?\t?\r?\n\+\+\+ `),
}

func startsLike(pattern string) func(io.Reader) bool {
	return func(r io.Reader) bool {
		start, _ := bufio.NewReader(r).Peek(4 << 10) // a shorter file will do
		return regexp.MustCompile(`\A` + pattern).Match(start)
	}
}

// checkWritable refuses a path that cannot take a report, or holds something
// that a report would destroy. An empty file, a pipe and a device hold nothing.
func checkWritable(path, extension string) error {
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return errors.New("its folder does not exist; make it first, or change -o")
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if _, err := os.Lstat(path); err == nil {
			return errors.New("it is a link to a file that does not exist; delete it, or change -o")
		}
		return nil
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("it is a folder; change -o")
	case !info.Mode().IsRegular() || info.Size() == 0:
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("it may not be a report of unheap's (%w); delete it, or change -o", err)
	}
	defer f.Close()
	if isReport := signatures[extension]; isReport == nil || !isReport(f) {
		return errors.New("it exists, and is not a report of unheap's; move or delete it, or change -o")
	}
	return nil
}
