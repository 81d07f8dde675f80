package fix

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/gotool"
)

// A snapshot holds the user's source files as they were at the start, by path.
type snapshot map[string][]byte

func takeSnapshot(ctx context.Context, tool *gotool.Tool, patterns []string) snapshot {
	files := snapshot{}
	graph, err := tool.List(ctx, patterns, true)
	if err != nil {
		return files // the measurement has better words for it
	}
	for _, pkg := range graph.All {
		if !pkg.InMainModule() && pkg.ImportPath() != gotool.NamedByFiles {
			continue
		}
		for _, path := range goFilesIn(pkg.Dir) {
			if src, err := os.ReadFile(path); err == nil {
				files[path] = src
			}
		}
	}
	return files
}

// goFilesIn lists the files that some build of a folder's package could use.
func goFilesIn(dir string) []string {
	entries, _ := os.ReadDir(dir) // If it is gone, so are the files that were read.
	var paths []string
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(path); err == nil && !info.IsDir() && filepath.Ext(path) == ".go" && !strings.ContainsAny(entry.Name()[:1], "._") {
			paths = append(paths, path)
		}
	}
	return paths
}

// in returns a file's text in a version of the code.
func (s snapshot) in(overlay gotool.Overlay, path string) []byte {
	if text, ok := overlay[path]; ok {
		return text
	}
	return s[path]
}

// unchanged checks the files that a patch changes, and the others of their
// packages, on which its safety rests too.
func (s snapshot) unchanged(patched gotool.Overlay) error {
	folders := map[string]bool{}
	for path := range patched {
		if folders[filepath.Dir(path)] = true; s[path] == nil {
			return changedError(path)
		}
	}
	for folder := range folders {
		for _, path := range goFilesIn(folder) {
			if _, known := s[path]; !known {
				return changedError(path)
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(s)) {
		if !folders[filepath.Dir(path)] {
			continue
		}
		if now, err := os.ReadFile(path); err != nil || !bytes.Equal(now, s[path]) {
			return changedError(path)
		}
	}
	return nil
}

func changedError(path string) error {
	return fmt.Errorf("%s changed while unheap was working, so nothing was written; run unheap fix again", path)
}

// write replaces all of the files or none. Each new text goes to a file beside
// the old one first, so that a full disk or a crash leaves no file half written.
func (s snapshot) write(patched gotool.Overlay) error {
	paths := slices.Sorted(maps.Keys(patched))
	var staged []stagedFile
	defer func() {
		for _, f := range staged {
			_ = os.Remove(f.temporary) // gone already, if all went well
		}
	}()
	for _, path := range paths {
		f, err := stage(path, patched[path])
		if err != nil {
			return fmt.Errorf("nothing was written; check the permissions and the free space: %w", err)
		}
		staged = append(staged, f)
	}
	for i, f := range staged {
		if err := f.commit(); err != nil {
			return errors.Join(fmt.Errorf("the patch was not applied: %w", err), s.restore(paths[:i]))
		}
	}
	return nil
}

func (s snapshot) restore(paths []string) error {
	var all error
	for _, path := range paths {
		f, err := stage(path, s[path])
		if err == nil {
			err = f.commit()
		}
		if err != nil {
			all = errors.Join(all, fmt.Errorf("%s is changed, and could not be put back: %w", path, err))
		}
	}
	return all
}

type stagedFile struct{ temporary, target string }

func (f stagedFile) commit() error { return os.Rename(f.temporary, f.target) }

func stage(path string, text []byte) (stagedFile, error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return stagedFile{}, err
	}
	info, err := os.Stat(target)
	if err != nil {
		return stagedFile{}, err
	}
	// The go command ignores a name that starts with a dot.
	temporary, err := os.CreateTemp(filepath.Dir(target), ".unheap-*")
	if err != nil {
		return stagedFile{}, err
	}
	_, err = temporary.Write(text)
	if err = errors.Join(err, temporary.Chmod(info.Mode()), temporary.Close()); err != nil {
		return stagedFile{}, errors.Join(err, os.Remove(temporary.Name()))
	}
	return stagedFile{temporary.Name(), target}, nil
}
