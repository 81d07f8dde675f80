// Package sarif writes findings in SARIF 2.1.0, for code scanning.
package sarif

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/unheap/unheap/internal/intern"
	"github.com/unheap/unheap/internal/render/finding"
	"github.com/unheap/unheap/internal/result"
)

// In a message, brackets make links and braces make placeholders.
var plain = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

// Write writes a report as one run.
func Write(w io.Writer, report *finding.Report) error {
	r := run{ColumnKind: "utf16CodeUnits", Results: []entry{}, Invocations: []invocation{invocationOf(report)}}
	r.Tool.Driver = driver{Name: "unheap", InformationURI: "https://github.com/unheap/unheap", Rules: []rule{}}
	rules := map[string]int{}
	for _, f := range report.Findings {
		index := intern.Index(rules, f.Rule, &r.Tool.Driver.Rules, rule{ID: f.Rule, ShortDescription: message{f.About}})
		e := entry{
			RuleID: f.Rule, RuleIndex: index, Level: f.Level, Message: message{plain.Replace(f.Title + ".\n" + f.Text)},
			Locations:    []location{locate(report.Code, anchored(report.Code, f.Place))},
			Fingerprints: map[string]string{"unheapKey/v1": fmt.Sprintf("%.16x", sha256.Sum256([]byte(f.Key)))},
		}
		for i, step := range f.Related {
			l := locate(report.Code, anchored(report.Code, step.Place))
			l.ID, l.Message = i+1, &message{plain.Replace(step.Text)}
			e.Related = append(e.Related, l)
		}
		r.Results = append(r.Results, e)
	}
	return result.WriteJSON(w, &log{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []run{r}})
}

func invocationOf(report *finding.Report) invocation {
	in := invocation{Successful: len(report.Problems) == 0}
	for _, p := range report.Problems {
		in.Notifications = append(in.Notifications, notification{finding.Error, message{plain.Replace(p.Package + ": " + p.Error)}})
	}
	for _, text := range report.Warnings {
		in.Notifications = append(in.Notifications, notification{finding.Warning, message{plain.Replace(text)}})
	}
	return in
}

// anchored puts a finding that has no place on go.mod, since code scanning
// refuses a result without one.
func anchored(code *result.Code, p result.Place) result.Place {
	if p.File != "" {
		return p
	}
	p = result.Place{File: "go.mod", Line: 1}
	if i := slices.IndexFunc(code.Modules, func(m *result.Module) bool { return m.Main }); i >= 0 {
		p.Module = code.Modules[i].Path
	}
	return p
}

func locate(code *result.Code, p result.Place) location {
	var l location
	path, inRepository := finding.Path(code, p)
	l.Physical.Artifact.URI = (&url.URL{Path: path}).String()
	if inRepository {
		l.Physical.Artifact.Base = "%SRCROOT%"
	}
	if p.Line > 0 {
		l.Physical.Region = &region{StartLine: p.Line, EndLine: p.EndLine}
		start, end := column(code, p, p.Line, p.Column), column(code, p, p.EndLine, p.EndColumn)
		if l.Physical.Region.StartColumn = start; start > 0 {
			l.Physical.Region.EndColumn = end
		}
	}
	return l
}

// column turns a column in bytes into one in UTF-16 units, or 0 if it cannot.
func column(code *result.Code, p result.Place, line, bytes int) int {
	p.Line = line
	text, ok := code.Line(p)
	if !ok || bytes < 1 || bytes > len(text)+1 {
		return 0
	}
	return len(utf16.Encode([]rune(text[:bytes-1]))) + 1
}
