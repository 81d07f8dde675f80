package staleview_test

import (
	"testing"

	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/unheap/unheap/analysis/staleview"
)

func TestAnalyzer(t *testing.T) {
	analysistest.Run(t, analysistest.TestData(), staleview.Analyzer, "./...")
}
