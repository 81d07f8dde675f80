package gotool

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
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

// WithOverlay returns a tool that sees an overlay as if it were the user's too.
// Its files go when t is closed.
func (t *Tool) WithOverlay(overlay Overlay) *Tool {
	c := *t
	c.overlay = t.overlay.With(overlay)
	return &c
}

// WithBuffers is WithOverlay for an editor's unsaved text, which a fix may change.
func (t *Tool) WithBuffers(buffers Overlay) *Tool {
	c := t.WithOverlay(buffers)
	c.buffers = t.buffers.With(buffers)
	return c
}

// Buffers returns the part of UserOverlay that WithBuffers gave.
func (t *Tool) Buffers() Overlay { return t.buffers }

type overlayFile struct {
	Replace map[string]string
}

func readOverlay(dir, file string) (Overlay, error) {
	data, err := os.ReadFile(Within(dir, file))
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
			if content, err = os.ReadFile(Within(dir, replacement)); err != nil {
				return nil, fmt.Errorf("reading a file named in the -overlay file %s: %w", file, err)
			}
		}
		overlay[Within(dir, path)] = content
	}
	return overlay, nil
}

// A storedOverlay is an overlay on disk.
type storedOverlay struct {
	dir string
	// file is what to pass to -overlay.
	file string
	// standsFor gives the file that each one in dir replaces, by its name.
	standsFor map[string]string
	content   Overlay
	// sum is a hash of content.
	sum []byte
}

func (o Overlay) store(dir string) (*storedOverlay, error) {
	stored := &storedOverlay{content: o, dir: dir, file: filepath.Join(dir, "overlay.json"), standsFor: map[string]string{}}
	parsed := overlayFile{Replace: make(map[string]string, len(o))}
	d := newDigest()
	for _, path := range slices.Sorted(maps.Keys(o)) {
		content, replacement := o[path], ""
		d.add(fmt.Appendf(nil, "%q %v %x", path, content == nil, sha256.Sum256(content)))
		if content != nil {
			name := strconv.Itoa(len(parsed.Replace)) + "_" + filepath.Base(path)
			replacement, stored.standsFor[name] = filepath.Join(dir, name), path
			if err := os.WriteFile(replacement, content, 0o600); err != nil {
				return nil, err
			}
		}
		parsed.Replace[path] = replacement
	}
	stored.sum = d.Sum(nil)
	data, err := json.Marshal(parsed)
	if err != nil {
		return nil, err
	}
	return stored, os.WriteFile(stored.file, data, 0o600)
}

// restore puts the user's files in a compiler's errors, which name the stand-ins
// by a path that the go command may have shortened. Those below dir are relative.
func (s *storedOverlay) restore(message, dir string) string {
	standIn := regexp.MustCompile(`(?:` + regexp.QuoteMeta(s.dir) + `|[^\s\[]*` + regexp.QuoteMeta(filepath.Base(s.dir)) + `)[/\\](\d+_[^:\n]+)`)
	return standIn.ReplaceAllStringFunc(message, func(printed string) string {
		path := cmp.Or(s.standsFor[standIn.FindStringSubmatch(printed)[1]], printed)
		if rel, ok := Below(dir, path); ok {
			return "." + string(filepath.Separator) + rel
		}
		return path
	})
}
