package gotool

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A VetReport is one complaint of go vet.
type VetReport struct {
	Package  string
	Analyzer string
	Position string `json:"posn"`
	Message  string `json:"message"`
}

func (r VetReport) String() string { return r.Position + ": " + r.Message }

// Vet runs go vet on packages that compile, and returns its reports in order.
func (b *Build) Vet(ctx context.Context, patterns []string) ([]VetReport, error) {
	out, stderr, err := b.tool.command(ctx, slices.Concat([]string{"vet", "-json"}, b.flags, patterns)...).Output()
	if err != nil {
		return nil, failure(ctx, "go vet", err, stderr)
	}
	var reports []VetReport
	for dec := json.NewDecoder(bytes.NewReader(out)); dec.More(); {
		var byPackage map[string]map[string][]VetReport
		if err := dec.Decode(&byPackage); err != nil {
			return nil, fmt.Errorf("reading the output of go vet: %w", err)
		}
		for id, byAnalyzer := range byPackage {
			for analyzer, list := range byAnalyzer {
				for _, r := range list {
					r.Package, r.Analyzer = importPath(id), analyzer
					reports = append(reports, r)
				}
			}
		}
	}
	slices.SortFunc(reports, func(a, b VetReport) int { return strings.Compare(a.String(), b.String()) })
	return slices.Compact(reports), nil
}

// VetWith runs go vet with another vet tool and more settings of the
// environment. It returns what the tool printed, now or when the build cache
// stored it, even if some packages failed.
func (b *Build) VetWith(ctx context.Context, vetTool string, patterns []string, settings ...string) ([]byte, error) {
	// A profile would only add a variant of each package to compile and analyze.
	cmd := b.tool.command(ctx, slices.Concat([]string{"vet", "-json", "-vettool=" + vetTool}, b.flags, []string{"-pgo=off", "--"}, patterns)...)
	cmd.Env = append(cmd.Env, settings...)
	out, stderr, err := cmd.Output()
	if err != nil {
		return out, failure(ctx, "go vet", err, b.overlay.restore(stderr, b.tool.Dir))
	}
	return out, nil
}
