// Package suite lists the analyzers that unheap vet runs, for use in other
// drivers.
package suite

import (
	"golang.org/x/tools/go/analysis"

	"github.com/unheap/unheap/analysis/poolescape"
	"github.com/unheap/unheap/analysis/poolreset"
	"github.com/unheap/unheap/analysis/staleview"
	"github.com/unheap/unheap/analysis/stringheader"
	"github.com/unheap/unheap/analysis/stringwrite"
)

// Analyzers returns all of unheap's analyzers.
func Analyzers() []*analysis.Analyzer {
	return []*analysis.Analyzer{
		poolescape.Analyzer,
		poolreset.Analyzer,
		staleview.Analyzer,
		stringheader.Analyzer,
		stringwrite.Analyzer,
	}
}
