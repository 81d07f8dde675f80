package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/unheap/unheap/internal/measure"
	findings "github.com/unheap/unheap/internal/render/finding"
	"github.com/unheap/unheap/internal/render/github"
	"github.com/unheap/unheap/internal/render/sarif"
)

func declareShard(flags *flag.FlagSet, shard *measure.Shard) {
	flags.Func("shard", "take only part `I/N` of the packages, for one job of a CI matrix; unheap show merges the parts", shard.Set)
}

// sarifOf returns the SARIF format of a kind of document.
func sarifOf[Document any](report func(*Document) *findings.Report) format[Document] {
	return format[Document]{".sarif", func(w io.Writer, doc *Document) error { return sarif.Write(w, report(doc)) }}
}

// announce tells GitHub Actions about a document, if that is where unheap runs:
// its Markdown becomes the step's summary, and the report, if not nil, annotations.
func (o *output[Document]) announce(env *env, doc *Document, report *findings.Report) {
	if os.Getenv("GITHUB_ACTIONS") != "true" {
		return
	}
	env.progress.stop()
	var errs []error
	if report != nil {
		// The runner reads both streams, and -json promises nothing else on stdout.
		w := env.stdout
		if o.json {
			w = env.stderr
		}
		errs = append(errs, github.Annotate(w, report))
	}
	if file, markdown := os.Getenv("GITHUB_STEP_SUMMARY"), o.formatOf(".md"); file != "" && markdown != nil {
		errs = append(errs, appendTo(file, func(w io.Writer) error { return markdown.write(w, doc) }))
	}
	if err := errors.Join(errs...); err != nil {
		env.errorf("warning: cannot report to GitHub Actions: %v", err)
	}
}

// appendTo adds a section to a file that other commands of the step write too.
func appendTo(file string, write func(io.Writer) error) error {
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	if _, err = fmt.Fprintln(f); err == nil {
		err = write(f)
	}
	return errors.Join(err, f.Close())
}
