package html

import (
	"github.com/unheap/unheap/internal/render/phrase"
	"github.com/unheap/unheap/internal/result"
)

// A function is one whose behaviour was compared, worded as the terminal words it.
type function struct {
	Name    string           `json:"name"`
	Outcome result.Agreement `json:"outcome"`
	// Notes say how much was tried, and what was not.
	Notes       []string     `json:"notes"`
	Differences []difference `json:"differences,omitempty"`
}

type difference struct {
	Title  string `json:"title"`
	Input  string `json:"input"`
	Before string `json:"before"`
	After  string `json:"after"`
	Blame  string `json:"blame"`
	Test   string `json:"test"`
}

func behaviourOf(b *result.Behaviour) (functions []function) {
	if b == nil {
		return nil
	}
	for _, f := range b.Functions {
		if !f.Changed && f.Outcome == result.Alike {
			continue
		}
		shown := function{Name: phrase.Function(f.Function), Outcome: f.Outcome, Notes: phrase.Notes(f, func(p result.Place) string { return p.In(p.File) })}
		for _, d := range f.Differences {
			if before, after := phrase.Outcomes(d); d.Entry == f.Function {
				shown.Differences = append(shown.Differences, difference{phrase.Capital(phrase.Difference(d)), d.Input, before, after, d.Blame.In(d.Blame.File), d.Test})
			}
		}
		functions = append(functions, shown)
	}
	return functions
}
