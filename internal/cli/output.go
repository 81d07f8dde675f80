package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/atomicfile"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/render/benchfmt"
	findings "github.com/unheap/unheap/internal/render/finding"
	"github.com/unheap/unheap/internal/render/html"
	"github.com/unheap/unheap/internal/render/markdown"
	"github.com/unheap/unheap/internal/render/pprof"
	"github.com/unheap/unheap/internal/result"
)

// A format writes a kind of document to files with one extension.
type format[Document any] struct {
	extension string
	write     func(io.Writer, *Document) error
}

// resultFormats are the formats of a measurement.
var resultFormats = []format[result.Result]{
	{".json", result.WriteJSON[result.Result]},
	{".html", html.Result},
	{".md", markdown.Result},
	sarifOf(findings.OfResult),
	{".pb.gz", pprof.Result},
	{".bench", benchfmt.Result},
}

// An output is the -json and -o flags of a command.
type output[Document any] struct {
	formats []format[Document]
	json    bool
	files   []string
}

func (o *output[Document]) declare(flags *flag.FlagSet, formats []format[Document]) {
	o.formats = formats
	var extensions []string
	for _, f := range formats {
		extensions = append(extensions, f.extension)
	}
	list := strings.Join(extensions, ", ")
	flags.BoolVar(&o.json, "json", false, "print one JSON document in place of the report")
	flags.Func("o", "also write `file`, in the format of its extension: "+list+" (repeatable)", func(file string) error {
		if o.formatOf(file) == nil {
			return errors.New("the extension picks the format, and must be one of " + list)
		}
		o.files = append(o.files, file)
		return nil
	})
}

func (o *output[Document]) formatOf(file string) *format[Document] {
	i := slices.IndexFunc(o.formats, func(f format[Document]) bool { return strings.HasSuffix(strings.ToLower(file), f.extension) })
	if i < 0 {
		return nil
	}
	return &o.formats[i]
}

// prepare resolves the files against the -C folder, and finds a wrong path
// before the work is done and not after.
func (o *output[Document]) prepare(dir string) error {
	for i, file := range o.files {
		o.files[i] = gotool.Within(dir, file)
		if err := checkWritable(o.files[i], o.formatOf(file).extension); err != nil {
			return fmt.Errorf("cannot write %s: %w", file, err)
		}
	}
	return nil
}

// emit writes the files, and prints the document: as JSON, or with report. One
// failure does not stop the rest.
func (o *output[Document]) emit(env *env, doc *Document, report func(io.Writer) error) error {
	env.progress.stop()
	var errs []error
	for _, file := range o.files {
		f := o.formatOf(file)
		// The user, or the workload, may have saved a file there since prepare.
		if err := checkWritable(file, f.extension); err != nil {
			errs = append(errs, fmt.Errorf("cannot write %s: %w", file, err))
			continue
		}
		errs = append(errs, atomicfile.Write(file, func(w io.Writer) error { return f.write(w, doc) }))
	}
	if o.json {
		return errors.Join(append(errs, result.WriteJSON(env.stdout, doc))...)
	}
	return errors.Join(append(errs, report(env.stdout))...)
}
