package gotool

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strconv"
)

// An Overlay holds the contents that a build sees in place of files on disk,
// by absolute path. A nil content hides the file.
type Overlay map[string][]byte

// With returns the overlay with other laid on top. It changes neither.
func (o Overlay) With(other Overlay) Overlay {
	merged := make(Overlay, len(o)+len(other))
	maps.Copy(merged, o)
	maps.Copy(merged, other)
	return merged
}

// ReadFile returns the file as a build with this overlay sees it.
func (o Overlay) ReadFile(path string) ([]byte, error) {
	content, ok := o[path]
	if !ok {
		return os.ReadFile(path)
	}
	if content == nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	}
	return content, nil
}

// UserOverlay returns what the user's own -overlay flag replaces. The go
// command takes one overlay only, so every other must be built on this one.
func (t *Tool) UserOverlay() Overlay { return t.overlay }

type overlayFile struct {
	Replace map[string]string
}

func readOverlay(dir, file string) (Overlay, error) {
	abs := func(path string) string {
		if filepath.IsAbs(path) {
			return filepath.Clean(path)
		}
		return filepath.Join(dir, path)
	}
	data, err := os.ReadFile(abs(file))
	if err != nil {
		return nil, fmt.Errorf("reading the -overlay file: %w", err)
	}
	var parsed overlayFile
	if err := json.Unmarshal(data, &parsed); err != nil {
		return nil, fmt.Errorf("the -overlay file %s is not valid; see `go help build`: %w", file, err)
	}
	overlay := Overlay{}
	for path, replacement := range parsed.Replace {
		var content []byte
		if replacement != "" {
			if content, err = os.ReadFile(abs(replacement)); err != nil {
				return nil, fmt.Errorf("reading a file named in the -overlay file %s: %w", file, err)
			}
		}
		overlay[abs(path)] = content
	}
	return overlay, nil
}

// write stores the overlay in dir and returns the file to pass to -overlay.
func (o Overlay) write(dir string) (string, error) {
	parsed := overlayFile{Replace: make(map[string]string, len(o))}
	for path, content := range o {
		replacement := ""
		if content != nil {
			replacement = filepath.Join(dir, strconv.Itoa(len(parsed.Replace))+"_"+filepath.Base(path))
			if err := os.WriteFile(replacement, content, 0o600); err != nil {
				return "", err
			}
		}
		parsed.Replace[path] = replacement
	}
	data, err := json.Marshal(parsed)
	if err != nil {
		return "", err
	}
	file := filepath.Join(dir, "overlay.json")
	return file, os.WriteFile(file, data, 0o600)
}
