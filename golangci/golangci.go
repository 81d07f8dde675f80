// Package golangci makes the checks of unheap vet a module plug-in of golangci-lint,
// under the name unheap. docs/vet.md has the set-up.
package golangci

import (
	"github.com/golangci/plugin-module-register/register"
	"golang.org/x/tools/go/analysis"

	"github.com/unheap/unheap/analysis/suite"
)

func init() {
	register.Plugin("unheap", func(settings any) (register.LinterPlugin, error) {
		// There are no settings, so any that is given is a mistake.
		_, err := register.DecodeSettings[struct{}](settings)
		return plugin{}, err
	})
}

type plugin struct{}

func (plugin) BuildAnalyzers() ([]*analysis.Analyzer, error) { return suite.Analyzers(), nil }

func (plugin) GetLoadMode() string { return register.LoadModeTypesInfo }
