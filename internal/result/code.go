package result

import (
	"cmp"
	"slices"
)

// Code holds what a reader needs to show places without the source at hand.
type Code struct {
	// Modules is ordered by path.
	Modules []*Module `json:"modules,omitempty"`
	// Excerpts is ordered by module, file and line. No two overlap.
	Excerpts []Excerpt `json:"excerpts,omitempty"`
}

// An Excerpt is a run of source lines that starts at Line.
type Excerpt struct {
	Module string   `json:"module"`
	File   string   `json:"file"`
	Line   int      `json:"line"`
	Lines  []string `json:"lines"`
}

func (c *Code) findModule(path string) (int, bool) {
	return slices.BinarySearchFunc(c.Modules, path, func(m *Module, path string) int { return cmp.Compare(m.Path, path) })
}

// Module returns the module with the given path, or nil.
func (c *Code) Module(path string) *Module {
	if i, ok := c.findModule(path); ok {
		return c.Modules[i]
	}
	return nil
}

// AddModule adds m, unless a module with its path is there.
func (c *Code) AddModule(m Module) {
	if i, ok := c.findModule(m.Path); !ok {
		c.Modules = slices.Insert(c.Modules, i, &m)
	}
}

func compareExcerpts(a, b Excerpt) int {
	return cmp.Or(cmp.Compare(a.Module, b.Module), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
}

// Line returns the text of the line that p starts on, if it was kept.
func (c *Code) Line(p Place) (string, bool) {
	i, found := slices.BinarySearchFunc(c.Excerpts, Excerpt{Module: p.Module, File: p.File, Line: p.Line}, compareExcerpts)
	if !found {
		i--
	}
	if i < 0 {
		return "", false
	}
	if e := c.Excerpts[i]; e.Module == p.Module && e.File == p.File && p.Line-e.Line < len(e.Lines) {
		return e.Lines[p.Line-e.Line], true
	}
	return "", false
}

// AddExcerpts adds excerpts, joining those that touch or overlap.
func (c *Code) AddExcerpts(more ...Excerpt) {
	all := slices.Concat(c.Excerpts, more)
	slices.SortStableFunc(all, compareExcerpts)
	c.Excerpts = nil
	for _, e := range all {
		if n := len(c.Excerpts); n > 0 {
			last := &c.Excerpts[n-1]
			if shared := last.Line + len(last.Lines) - e.Line; last.Module == e.Module && last.File == e.File && shared >= 0 {
				last.Lines = append(last.Lines, e.Lines[min(shared, len(e.Lines)):]...)
				continue
			}
		}
		e.Lines = slices.Clip(e.Lines) // so that joining never writes to shared lines
		c.Excerpts = append(c.Excerpts, e)
	}
}

// Add adds other's modules and excerpts.
func (c *Code) Add(other *Code) {
	for _, m := range other.Modules {
		c.AddModule(*m)
	}
	c.AddExcerpts(other.Excerpts...)
}
