package memory

import (
	"cmp"
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/unheap/unheap/internal/vet/report"
)

// A Kind is a class of fault, and the Category of its diagnostics.
type Kind string

// The kinds of fault.
const (
	UsedAfterPut Kind = "used-after-put"
	PutTwice     Kind = "put-twice"
	Returned     Kind = "returned"
	Stored       Kind = "stored"
	Sent         Kind = "sent"
	Captured     Kind = "captured"
	NotReset     Kind = "not-reset"
	NotZeroed    Kind = "not-zeroed"
	StaleView    Kind = "stale-view"
	StringWrite  Kind = "string-written"
	StringChange Kind = "string-changed"
)

// messages gives each fault and its safe form. They hold no line numbers, so
// that a finding can be recognised after the code moves.
var messages = map[Kind]struct{ fault, advice string }{
	UsedAfterPut: {"pooled memory is used after it was put back", "call Put after the last use, or copy what you need first"},
	PutTwice:     {"pooled memory is put back twice, so two callers can get it at once", "put it back exactly once on each path"},
	Returned:     {"pooled memory is returned although it is put back", "return a copy (bytes.Clone, string(b)), or append to a buffer that the caller passes in"},
	Stored:       {"pooled memory is stored where it outlives its Put", "store a copy (bytes.Clone, string(b)), or clear the reference before Put"},
	Sent:         {"pooled memory is sent on a channel and then put back", "send a copy, or let the receiver call Put"},
	Captured:     {"pooled memory is put back while another goroutine may still use it", "wait for the goroutine, give it a copy, or let it call Put"},
	NotReset:     {"a pooled value is reset neither after Get nor before Put, so it still holds the last user's data", "call Reset, or reslice to [:0], right after Get"},
	NotZeroed:    {"a pooled value is decoded into without being zeroed, so what the input leaves out keeps the last user's data", "zero it right after Get: *p = T{}, or clear(m)"},
	StaleView:    {"a view of a reader's or buffer's memory is used after that memory was reused", "keep a copy (bytes.Clone, slices.Clone, xml.CopyToken), or finish with it before the next read or write"},
	StringWrite:  {"bytes borrowed from a string are written to, which changes the string or crashes", "write to a copy, []byte(s)"},
	StringChange: {"bytes are overwritten while a string borrowed from them is still in use", "make the string a copy, string(b), or finish with it first"},
}

// Faults holds what was found in one package.
type Faults []report.Finding

// Reporter returns an analyzer that reports the faults of the given kinds, in source order.
func Reporter(name, doc string, kinds ...Kind) *analysis.Analyzer {
	run := func(pass *analysis.Pass) (any, error) {
		found := slices.Clone(*pass.ResultOf[Analyzer].(*Faults))
		found = slices.DeleteFunc(found, func(f report.Finding) bool { return !slices.Contains(kinds, Kind(f.Category)) })
		slices.SortStableFunc(found, func(a, b report.Finding) int { return cmp.Compare(a.Pos, b.Pos) })
		return report.All(pass, found), nil
	}
	return &analysis.Analyzer{Name: name, Doc: doc, Requires: []*analysis.Analyzer{Analyzer}, Run: run, ResultType: report.ResultType}
}

// add records a fault once, however many paths lead to it.
func (f *Faults) add(kind Kind, pos token.Pos, path *note) {
	same := func(d report.Finding) bool { return d.Pos == pos && d.Category == string(kind) }
	if !pos.IsValid() || slices.ContainsFunc(*f, same) {
		return
	}
	var steps []analysis.RelatedInformation
	for _, n := range path.steps() {
		if n.pos.IsValid() {
			steps = append(steps, analysis.RelatedInformation{Pos: n.pos, Message: n.text})
		}
	}
	d := analysis.Diagnostic{Pos: pos, Category: string(kind), Message: messages[kind].fault, Related: slices.Compact(steps)}
	*f = append(*f, report.Finding{Diagnostic: d, Advice: messages[kind].advice})
}

// A note is the latest step in the history of a reference.
type note struct {
	prev *note
	pos  token.Pos
	text string
	kind noteKind
}

// A noteKind marks the steps that the analysis asks about later.
type noteKind uint8

const (
	storedHere noteKind = iota + 1
	storedByCallee
	appendedTo
)

func (n *note) then(pos token.Pos, text string) *note { return &note{prev: n, pos: pos, text: text} }

// steps returns the history that ends with n, oldest first.
func (n *note) steps() []*note {
	if n == nil {
		return nil
	}
	return append(n.prev.steps(), n)
}

func (n *note) includes(step *note) bool { return slices.Contains(n.steps(), step) }
