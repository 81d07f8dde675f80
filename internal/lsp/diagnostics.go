package lsp

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/unheap/unheap/internal/render/finding"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/vet"
)

// A remark is a finding of vet, a leak, or a budget that is exceeded.
type remark struct {
	*finding.Finding
	*source
}

func remarksOf(report *finding.Report, src *source) (remarks []remark) {
	for _, f := range report.Findings {
		if f.Level != finding.Note {
			remarks = append(remarks, remark{f, src})
		}
	}
	return remarks
}

func leaksOf(r *result.Result, w *result.Workload, src *source) []remark {
	alone := *r
	alone.Workloads = []*result.Workload{w}
	return remarksOf(finding.OfLeaks(&alone), src)
}

// vetLater checks a package, which runs none of its code. gopls reports one that does not build.
func (s *server) vetLater(dir string) {
	if _, ok := s.vetted[dir]; !ok {
		s.vetted[dir] = nil
	}
	s.jobs.spawn(jobName("vet "+dir), func(ctx context.Context) error {
		return s.jobs.vetting.do(ctx, func() error {
			w, err := s.workspace(ctx, dir)
			if err != nil {
				return err
			}
			defer w.Close()
			if w.InModCache(dir) || w.inLibrary() {
				return nil // the user only looks at it
			}
			doc, err := vet.Run(ctx, w.Tool, nil)
			if err == nil && len(doc.Problems) == 0 {
				s.update(func() { s.vetted[dir] = remarksOf(finding.OfVet(doc), newSource(doc.Code, w.buffers)) })
			}
			return err
		})
	}, func(error) {})
}

// publish sends the diagnostics of each file whose are not what the client has.
func (s *server) publish() {
	v, all := s.newView(), map[uri][]diagnostic{}
	var remarks []remark
	for _, dir := range slices.Sorted(maps.Keys(s.vetted)) {
		remarks = append(remarks, s.vetted[dir]...)
	}
	for _, r := range s.sortedRuns() {
		remarks = append(remarks, r.remarks...)
	}
	for _, r := range remarks {
		at, ok := v.locate(r.source, r.Place)
		// Workloads that share a site have the same to say of it.
		if !ok || slices.ContainsFunc(all[at.URI], func(d diagnostic) bool { return d.Range == at.Range && d.Code == r.Rule }) {
			continue
		}
		d := diagnostic{Range: at.Range, Severity: severityWarning, Code: r.Rule, Source: "unheap", Message: r.Title + "\n" + r.Text}
		if r.Level == finding.Error {
			d.Severity = severityError
		}
		for _, step := range r.Related {
			if there, ok := v.locate(r.source, step.Place); ok {
				d.Related = append(d.Related, related{there, step.Text})
			}
		}
		all[at.URI] = append(all[at.URI], d)
	}
	for file := range s.published {
		if all[file] == nil {
			notify(s, "textDocument/publishDiagnostics", diagnosticsParams{file, []diagnostic{}})
		}
	}
	for file, list := range all {
		if !reflect.DeepEqual(list, s.published[file]) {
			notify(s, "textDocument/publishDiagnostics", diagnosticsParams{file, list})
		}
	}
	s.published = all
}
