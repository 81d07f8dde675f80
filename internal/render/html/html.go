// Package html writes a document as one web page that works offline.
//
// The files of the page folder are the page, joined as they are. The document
// travels inside as compressed JSON, and the scripts put its text only in text
// nodes, so nothing of the user's is ever parsed as markup.
package html

import (
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"strings"

	"github.com/unheap/unheap/internal/advice"
	"github.com/unheap/unheap/internal/result"
)

//go:embed page
var files embed.FS

// A document is what the page's scripts read.
type document struct {
	result.Header
	result.Messages
	// After is the only measurement, unless two are compared.
	Before     *measurement `json:"before,omitempty"`
	After      *measurement `json:"after"`
	Comparison *comparison  `json:"comparison,omitempty"`
	Fix        *patch       `json:"fix,omitempty"`
	Lessons    []lesson     `json:"lessons"`
	WorkFrames []string     `json:"work_frames"`
}

type lesson struct {
	Cause  result.Cause `json:"cause"`
	Title  string       `json:"title"`
	Text   string       `json:"text"`
	Before []line       `json:"before,omitempty"`
	After  []line       `json:"after,omitempty"`
}

// Result writes a measurement or a profile.
func Result(w io.Writer, r *result.Result) error {
	return write(w, &document{Header: r.Header, Messages: r.Messages, After: newMeasurement(r)})
}

// Diff writes a diff or a check.
func Diff(w io.Writer, d *result.Diff) error { return write(w, compared(d)) }

// Fix writes what unheap fix did.
func Fix(w io.Writer, f *result.Fix) error {
	doc := compared(&result.Diff{
		Header: f.Header, Messages: f.Messages, Base: "without the patch", Head: "with the patch",
		Changes: f.Workloads, Tests: f.Tests, Before: f.Before, After: f.After,
	})
	doc.Fix = newPatch(f, doc.After)
	return write(w, doc)
}

func write(w io.Writer, doc *document) error {
	for _, l := range advice.Causes {
		before, after := l.Example.Pair()
		doc.Lessons = append(doc.Lessons, lesson{l.Name, l.Title, l.Text, highlightText(before), highlightText(after)})
	}
	doc.WorkFrames = result.WorkFrames
	data, err := pack(doc)
	style, styleErr := join("page/*.css")
	script, scriptErr := join("page/*.js")
	page, pageErr := template.ParseFS(files, "page/*.html")
	if err := errors.Join(err, styleErr, scriptErr, pageErr); err != nil {
		return fmt.Errorf("making the page: %w", err)
	}
	policy := fmt.Sprintf("default-src 'none'; script-src %s; style-src %s; img-src data:; base-uri 'none'; "+
		"form-action 'none'; require-trusted-types-for 'script'", hash(script), hash(style))
	return page.ExecuteTemplate(w, "page.html", struct {
		Policy, Data string
		Style        template.CSS
		Script       template.JS
	}{policy, data, template.CSS(style), template.JS(script)})
}

// pack uses base64's URL alphabet, which needs no escaping in HTML.
func pack(doc *document) (string, error) {
	var text strings.Builder
	encoder := base64.NewEncoder(base64.RawURLEncoding, &text)
	zipper := gzip.NewWriter(encoder)
	err := errors.Join(json.NewEncoder(zipper).Encode(doc), zipper.Close(), encoder.Close())
	return text.String(), err
}

// join returns the files that match a pattern as one text. A browser hashes it
// without the carriage returns that a checkout on Windows may have added.
func join(pattern string) (string, error) {
	names, err := fs.Glob(files, pattern)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, name := range names {
		content, err := files.ReadFile(name)
		if err != nil {
			return "", err
		}
		text.WriteString("\n" + strings.ReplaceAll(string(content), "\r", ""))
	}
	return text.String(), nil
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
