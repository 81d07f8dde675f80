package vet

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/unheap/unheap/internal/gotool"
)

// salts is how many sets of keys in the build cache are tried, for a package
// that gives neither a unit nor an error. The go command stores facts and then
// output, and takes missing output for none, as after a kill between the two.
const salts = 3

// A checker gets, for each named package, the units of its variants or an error.
type checker struct {
	build    *gotool.Build
	graph    *gotool.Graph
	patterns []string

	units map[unitID]unit
	errs  map[*gotool.Package]error
}

func check(ctx context.Context, tool *gotool.Tool, graph *gotool.Graph, patterns []string) (*checker, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("cannot find unheap's own executable, which go vet has to run: %w", err)
	}
	build, err := tool.NewBuild(tool.UserOverlay(), false)
	if err != nil {
		return nil, err
	}
	c := &checker{build: build, graph: graph, patterns: patterns, units: map[unitID]unit{}, errs: map[*gotool.Package]error{}}
	for _, named := range graph.Named {
		c.errs[named] = graph.Err(named)
	}
	for salt, retries := 1, 2; len(c.pending()) > 0; {
		if salt > salts {
			return nil, errors.New("go vet gave no results; run `go clean -cache`, and check GOFLAGS")
		}
		start := time.Now()
		out, failure := build.VetWith(ctx, self, c.targets(), fmt.Sprint(toolVariable, "=", salt), fmt.Sprint(startVariable, "=", start.UnixNano()))
		if err := cmp.Or(ctx.Err(), c.read(out)); err != nil {
			return nil, err
		}
		if failure == nil {
			salt++
		} else if retries > 0 && c.savedSince(start) {
			retries--
		} else if err := c.blame(ctx, failure); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// savedSince reports whether a file has changed, which makes the vet tool fail.
func (c *checker) savedSince(start time.Time) bool {
	return slices.ContainsFunc(c.graph.All, func(p *gotool.Package) bool {
		return slices.ContainsFunc(p.Files(), func(file string) bool { return savedSince(file, start) })
	})
}

// pending returns the named packages that have no outcome yet.
func (c *checker) pending() []*gotool.Package {
	lacksUnit := func(variant *gotool.Package) bool { _, ok := c.units[idOf(variant)]; return !ok }
	return slices.DeleteFunc(slices.Clone(c.graph.Named), func(named *gotool.Package) bool {
		return c.errs[named] != nil || !slices.ContainsFunc(variants(c.graph, named), lacksUnit)
	})
}

// targets names the pending packages, if it can by the user's patterns: those
// are shorter, and a package that is a list of files has no other name.
func (c *checker) targets() []string {
	if pending := c.pending(); len(pending) < len(c.graph.Named) {
		return gotool.IDs(pending)
	}
	return c.patterns
}

func (c *checker) read(out []byte) error {
	for dec := json.NewDecoder(bytes.NewReader(out)); dec.More(); {
		var u unit
		if err := dec.Decode(&u); err != nil {
			return fmt.Errorf("reading the output of go vet: %w", err)
		}
		c.units[u.ID] = u
	}
	return nil
}

// blame gives an error to one or more of the pending packages. go vet prints all
// errors as one text, so the compiler is asked. The other packages need another
// run: go vet checks nothing if one package cannot be loaded.
func (c *checker) blame(ctx context.Context, failure error) error {
	suspects := c.pending()
	if len(suspects) == 0 {
		return nil
	}
	compiled, log, err := c.build.Compile(ctx, c.targets(), true)
	if err != nil {
		return err
	}
	log.Close()
	for _, named := range suspects {
		c.errs[named] = compiled.TestErr(cmp.Or(compiled.Lookup(named.ID), named))
	}
	if len(c.pending()) == len(suspects) { // all compile, so the vet tool itself failed
		for _, named := range suspects {
			c.errs[named] = failure
		}
	}
	return nil
}
