// Package heapprofile reads Go's own heap profiles, from files and from
// net/http/pprof, and fits their frames to the source on this machine, which
// may lie elsewhere and may have changed. See docs/profile.md.
package heapprofile

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"
	"golang.org/x/sync/errgroup"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
)

// A Profile is a heap profile, with the name of its source.
type Profile struct {
	*profile.Profile
	// Source is safe to show: it holds no credentials.
	Source string
	// Lacks is the figure, if any, that the profile does not tell.
	Lacks result.Figure
}

// Options say how to read profiles.
type Options struct {
	// Dir is the folder that relative paths start from.
	Dir string
	// Seconds, if not 0, asks a server for the change over that long.
	Seconds int
	// Timeout limits a server's answer, on top of Seconds. Zero is no limit.
	Timeout time.Duration
	// InUse asks for live memory, in place of all that was allocated.
	InUse bool
}

// Measure returns the start of the names of the sample types to read.
func (o Options) Measure() string {
	if o.InUse {
		return "inuse"
	}
	return "alloc"
}

// IsSource reports whether an argument names a profile rather than a package.
func IsSource(dir, arg string) bool {
	if info, err := os.Stat(gotool.Within(dir, arg)); err == nil {
		return !info.IsDir() && !strings.HasSuffix(arg, ".go")
	}
	return IsAddress(dir, arg) || slices.Contains([]string{".pprof", ".prof", ".out", ".gz", ".pb"}, filepath.Ext(arg))
}

// Read reads files and addresses. Servers are asked all at once, so that their
// deltas cover the same time. It sets opts.InUse if the profiles hold nothing else.
func Read(ctx context.Context, sources []string, opts *Options) ([]*Profile, error) {
	profiles := make([]*Profile, len(sources))
	group, ctx := errgroup.WithContext(ctx)
	for i, source := range sources {
		group.Go(func() (err error) {
			if IsAddress(opts.Dir, source) {
				profiles[i], err = fetch(ctx, source, *opts)
			} else {
				profiles[i], err = readFile(source, opts.Dir)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return profiles, complete(profiles, opts)
}

const howToGetOne = "get a heap profile from /debug/pprof/heap, `go test -memprofile` or pprof.WriteHeapProfile"

func readFile(name, dir string) (*Profile, error) {
	f, err := os.Open(gotool.Within(dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no file %s; %s", name, howToGetOne)
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; name the profile first and then any packages, as in `unheap profile heap.pprof ./cmd/server`", name)
	}
	p, err := parse(f)
	if err != nil {
		return nil, fmt.Errorf("%s %w", name, err)
	}
	return &Profile{Profile: p, Source: name}, nil
}

// parse's errors read on from the name of the source.
func parse(r io.Reader) (*profile.Profile, error) {
	data, err := decompress(r)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("is truncated; take or copy the profile again")
	case errors.Is(err, gzip.ErrChecksum), errors.Is(err, gzip.ErrHeader):
		return nil, fmt.Errorf("is damaged (%w); take or copy the profile again", err)
	case err != nil:
		return nil, fmt.Errorf("cannot be read (%w); take or copy the profile again", err)
	case len(data) > SizeLimit:
		return nil, overLimit(result.Size(SizeLimit) + " once decompressed")
	case len(data) == 0:
		return nil, errors.New("is empty; " + howToGetOne)
	}
	if err := checkEncoded(data); err != nil {
		return nil, err
	}
	p, err := profile.ParseUncompressed(data)
	if err == nil {
		err = p.CheckValid()
	}
	if err != nil || len(p.SampleType) == 0 {
		return nil, notAProfile(data)
	}
	return p, cmp.Or(checkKind(p), checkParsed(p))
}

// decompress returns at most one byte more than the limit.
func decompress(r io.Reader) ([]byte, error) {
	// The outer limit stops an endless stream that decompresses to nothing.
	buffered := bufio.NewReader(io.LimitReader(r, 2*SizeLimit))
	magic, err := buffered.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if r = buffered; string(magic) == "\x1f\x8b" {
		if r, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	return io.ReadAll(io.LimitReader(r, SizeLimit+1))
}

func notAProfile(data []byte) error {
	start := string(bytes.TrimSpace(data[:min(len(data), 64)]))
	switch {
	case strings.HasPrefix(start, "heap profile:"):
		return errors.New("is a heap profile in text form; take it again without debug=1")
	case strings.HasPrefix(start, "go 1.") && strings.Contains(start, " trace"):
		return errors.New("is an execution trace, not a heap profile; " + howToGetOne)
	case strings.HasPrefix(start, "<"):
		return errors.New("is a web page, not a profile; " + howToGetOne)
	case strings.HasPrefix(start, "{"):
		return errors.New("is JSON, not a profile; if unheap saved it, read it with `unheap show`")
	}
	return errors.New("is not a pprof profile, or is a truncated one; " + howToGetOne)
}
