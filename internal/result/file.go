package result

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/unheap/unheap/internal/textfile"
)

// A Saved is a document that has been read and is within the limits, but is not
// yet decoded.
type Saved struct {
	Header
	file string
	data []byte
}

// Open reads a saved document.
func Open(file string) (*Saved, error) {
	data, err := textfile.Read(file, SizeLimit)
	switch {
	case errors.Is(err, textfile.ErrTooLarge):
		err = errors.New(Size(SizeLimit))
	case err != nil:
		return nil, fmt.Errorf("%w; save a result with `unheap -o FILE.json`", err)
	default:
		err = checkLimits(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is over the limit of %w; if it is a result, save it in parts with -shard", file, err)
	}
	s := &Saved{file: file, data: data}
	switch err := json.Unmarshal(data, &s.Header); {
	case err != nil:
		return nil, damaged(file, err)
	case s.Format > Format:
		return nil, fmt.Errorf("%s has format %d, and this unheap reads up to format %d; upgrade unheap", file, s.Format, Format)
	case s.Format < 1:
		return nil, damaged(file, errors.New(`it has no "format" field`))
	}
	return s, nil
}

// decode parses a document, and has validate check that it is safe to read. It
// lets go of the text, which may be large, and so works only once.
func decode[Document any](s *Saved, validate func(*Document) error) (*Document, error) {
	doc := new(Document)
	err := json.Unmarshal(s.data, doc)
	if s.data = nil; err == nil {
		err = validate(doc)
	}
	if err != nil {
		return nil, damaged(s.file, err)
	}
	return doc, nil
}

func damaged(file string, err error) error {
	return fmt.Errorf("%s is not a whole unheap result (%w); save one with `unheap -o FILE.json`", file, err)
}

// Load reads a saved result.
func Load(file string) (*Result, error) {
	s, err := Open(file)
	if err != nil {
		return nil, err
	}
	return s.Result()
}

// Result decodes a measurement.
func (s *Saved) Result() (*Result, error) {
	if !slices.Contains([]string{"measure", "run", "profile"}, s.Command) {
		return nil, fmt.Errorf("%s was written by `unheap %s`, and holds no measurement; save one with `unheap -o FILE.json`", s.file, s.Command)
	}
	return decode(s, (*Result).Validate)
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
		if w == nil || slices.Contains(w.Sites, nil) || w.Calls != nil && slices.Contains(w.Calls.Tests, nil) {
			return errors.New("a workload, site or test is null")
		}
		if err := w.Cost.validate(w.Name, nodes); err != nil {
			return err
		}
		for _, s := range w.Sites {
			if err := s.Life.validate(); err != nil {
				return err
			}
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
	slices.SortStableFunc(c.Modules, func(a, b *Module) int { return cmp.Compare(a.Path, b.Path) })
	var ordered Code
	ordered.Add(c)
	*c = ordered
	return nil
}
