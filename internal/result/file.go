package result

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
)

// ReadHeader reads a saved document, and returns its header and its JSON.
func ReadHeader(file string) (Header, []byte, error) {
	var h Header
	data, err := os.ReadFile(file)
	if err != nil {
		return h, nil, fmt.Errorf("%w; save a result with `unheap -o FILE.json`", err)
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	switch err := json.Unmarshal(data, &h); {
	case err != nil:
		return h, nil, damaged(file, err)
	case h.Format > Format:
		return h, nil, fmt.Errorf("%s has format %d, and this unheap reads up to format %d; upgrade unheap", file, h.Format, Format)
	case h.Format < 1:
		return h, nil, damaged(file, errors.New(`it has no "format" field`))
	}
	return h, data, nil
}

func damaged(file string, err error) error {
	return fmt.Errorf("%s is not a whole unheap result (%w); save one with `unheap -o FILE.json`", file, err)
}

// Load reads a saved result.
func Load(file string) (*Result, error) {
	h, data, err := ReadHeader(file)
	if err != nil {
		return nil, err
	}
	if !slices.Contains([]string{"measure", "run", "profile"}, h.Command) {
		return nil, fmt.Errorf("%s was written by `unheap %s`, and holds no measurement; save one with `unheap -o FILE.json`", file, h.Command)
	}
	r, err := Decode(data)
	if err != nil {
		return nil, damaged(file, err)
	}
	return r, nil
}

// Decode parses a result, and checks that it is safe to read.
func Decode(data []byte) (*Result, error) {
	r := new(Result)
	if err := json.Unmarshal(data, r); err != nil {
		return nil, err
	}
	return r, r.Validate()
}

// Validate checks what readers rely on, and puts the tables in order.
func (r *Result) Validate() error {
	if r.Workloads == nil {
		return errors.New(`it has no "workloads" field`)
	}
	if err := r.Code.Validate(); err != nil {
		return err
	}
	nodes := len(r.Tree.Frame)
	if len(r.Tree.Parent) != nodes {
		return errors.New("its stack tables differ in length")
	}
	for i, frame := range r.Tree.Frame {
		if parent := r.Tree.Parent[i]; frame < 0 || frame >= len(r.Frames) || parent < NoStack || parent >= i {
			return fmt.Errorf("stack %d refers to a frame or stack that is missing", i)
		}
	}
	for _, w := range r.Workloads {
		if w == nil || slices.Contains(w.Sites, nil) {
			return errors.New("a workload or site is null")
		}
		if err := w.Cost.validate(w.Name, nodes); err != nil {
			return err
		}
		for _, s := range w.Sites {
			if slices.ContainsFunc(s.Stacks, func(c StackCount) bool { return c.Stack < 0 || c.Stack >= nodes }) {
				return fmt.Errorf("a site of %s refers to a stack that is missing", w.Name)
			}
		}
	}
	return nil
}

// Validate checks what readers rely on, and puts the tables in order.
func (c *Code) Validate() error {
	if slices.Contains(c.Modules, nil) {
		return errors.New("a module is null")
	}
	if slices.ContainsFunc(c.Excerpts, func(e Excerpt) bool { return e.Line < 1 || e.Line > 1<<30 }) {
		return errors.New("an excerpt has no valid line number")
	}
	var ordered Code
	ordered.Add(c)
	*c = ordered
	return nil
}
