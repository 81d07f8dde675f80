package result

import (
	"cmp"
	"errors"
	"slices"
)

// SameCommand is the Command of a Behaviour.
const SameCommand = "same"

// A Behaviour says whether two versions of the code behave alike.
type Behaviour struct {
	Header
	Base string `json:"base"`
	Seed uint64 `json:"seed"`
	// Functions holds each changed function, and each entry point through which
	// one was compared, in order of name.
	Functions []*Compared `json:"functions"`
	// Inputs counts those of all entry points.
	Inputs int `json:"inputs"`
	// RacesChecked is set if the race detector ran for every package.
	RacesChecked bool     `json:"races_checked"`
	Notes        []string `json:"notes,omitempty"`
	Messages
	Code
}

// An Agreement is the outcome of comparing one function.
type Agreement string

// The outcomes. Alike is no proof: it only says that no input showed a difference.
const (
	Alike     Agreement = "same"
	Differs   Agreement = "differs"
	Undecided Agreement = "undecided"
)

// A Compared is a function whose two versions were to be compared.
type Compared struct {
	Function string `json:"function"`
	Place
	// Changed is false for an entry point whose own statements are as they were.
	Changed bool      `json:"changed"`
	Outcome Agreement `json:"outcome"`
	Reason  string    `json:"reason,omitempty"`
	// Through names the other functions whose calls reached its changed statements.
	Through []string `json:"through,omitempty"`
	// Inputs counts the calls that both versions ran. RecordedInputs of them were the tests'.
	Inputs         int `json:"inputs"`
	RecordedInputs int `json:"recorded_inputs"`
	// The statements are its own, or if it has not changed, all that it may reach.
	ChangedStatements int           `json:"changed_statements"`
	ReachedStatements int           `json:"reached_statements"`
	Unreached         []Place       `json:"unreached,omitempty"`
	Differences       []*Difference `json:"differences"`
	// Remarks tell of what changed, but does not count as a difference.
	Remarks []string `json:"remarks,omitempty"`
}

// A Difference is one way in which a call does not behave as before.
type Difference struct {
	Kind string `json:"kind"`
	// Entry is the function whose call shows it.
	Entry string `json:"entry"`
	// Input is Go statements. Before and After are what then holds of Subject, a
	// Go expression, or without one how the statements end.
	Input   string `json:"input"`
	Subject string `json:"subject,omitempty"`
	Before  string `json:"before"`
	After   string `json:"after"`
	// Blame is the changed statement that is most likely at fault.
	Blame Place `json:"blame"`
	// Test is a test file for Entry's package, which passes before and fails after.
	// It is empty for a test's own call whose arguments cannot be written as Go.
	Test string `json:"test"`
}

// Count returns the number of changed functions with an outcome.
func (s *Behaviour) Count(outcome Agreement) (n int) {
	for _, f := range s.Functions {
		if f.Changed && f.Outcome == outcome {
			n++
		}
	}
	return n
}

// Differences returns each difference once. That of a helper is also its entry point's.
func (s *Behaviour) Differences() (list []*Difference) {
	if s == nil {
		return nil
	}
	for _, f := range s.Functions {
		list = append(list, slices.DeleteFunc(slices.Clone(f.Differences), func(d *Difference) bool { return d.Entry != f.Function })...)
	}
	return list
}

// merged returns the comparisons of two shards as one. Either may be nil.
func (s *Behaviour) merged(other *Behaviour) *Behaviour {
	if s == nil || other == nil {
		return cmp.Or(s, other)
	}
	s.RacesChecked = (s.RacesChecked || s.Inputs == 0) && (other.RacesChecked || other.Inputs == 0)
	s.Functions, s.Inputs, s.Notes = append(s.Functions, other.Functions...), s.Inputs+other.Inputs, union(s.Notes, other.Notes)
	s.Add(&other.Code)
	return s
}

// validate checks what readers rely on.
func (s *Behaviour) validate() error {
	if s == nil {
		return nil
	}
	if slices.ContainsFunc(s.Functions, func(f *Compared) bool { return f == nil || slices.Contains(f.Differences, nil) }) {
		return errors.New("a function or difference is null")
	}
	return s.Validate()
}
