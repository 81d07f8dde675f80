// Package edit holds changes to the text of files as plain data.
package edit

import (
	"go/token"
	"maps"
	"slices"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/tools/go/analysis"
)

// An Edit replaces the bytes from Start up to End with New. The type and its
// algorithms are those of gopls, which x/tools does not export.
type Edit = udiff.Edit

// Insert returns the edit that adds text at a byte offset.
func Insert(offset int, text string) Edit { return Edit{Start: offset, End: offset, New: text} }

// Apply returns a copy of src with the edits made, which may come in any order.
// Insertions at one offset keep theirs. It fails if edits overlap or lie outside src.
func Apply(src []byte, edits []Edit) ([]byte, error) { return udiff.ApplyBytes(src, edits) }

// Sort puts edits in the order in which Apply makes them.
func Sort(edits []Edit) { udiff.SortEdits(edits) }

// Diff returns edits of whole lines that turn one text into another.
func Diff(before, after []byte) []Edit { return udiff.Lines(string(before), string(after)) }

// A Set holds edits by the absolute path of their file.
type Set map[string][]Edit

// SuggestedFix returns the edits in the form of go/analysis. fileOf gives the
// positions of the text that they refer to.
func (s Set) SuggestedFix(message string, fileOf func(path string) *token.File) analysis.SuggestedFix {
	fix := analysis.SuggestedFix{Message: message}
	for _, path := range slices.Sorted(maps.Keys(s)) {
		file := fileOf(path)
		for _, e := range s[path] {
			fix.TextEdits = append(fix.TextEdits, analysis.TextEdit{Pos: file.Pos(e.Start), End: file.Pos(e.End), NewText: []byte(e.New)})
		}
	}
	return fix
}
