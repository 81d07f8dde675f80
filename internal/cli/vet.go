package cli

import (
	"context"
	"flag"
	"io"
	"slices"
	"strings"

	"github.com/unheap/unheap/analysis/suite"

	"github.com/unheap/unheap/internal/gotool"
	findings "github.com/unheap/unheap/internal/render/finding"
	"github.com/unheap/unheap/internal/render/markdown"
	"github.com/unheap/unheap/internal/render/text"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/vet"
)

var vetFormats = []format[result.Vet]{
	{".json", result.WriteJSON[result.Vet]},
	{".md", markdown.Vet},
	sarifOf(findings.OfVet),
}

var vetCommand = &command{
	name:     "vet",
	usage:    "[packages]",
	question: "Did an allocation trick make this code unsafe?",
	manual: `It reads the packages and their tests, runs nothing, and exits 1 on a finding. Each finding shows the steps that lead to it, and the safe form. A line or function marked //unheap:ignore is not reported.` +
		vetChecks(),
	setup: func(flags *flag.FlagSet) action {
		var build buildFlags
		var out output[result.Vet]
		build.declare(flags)
		out.declare(flags, vetFormats)

		return build.withTool(out.prepare, func(ctx context.Context, env *env, tool *gotool.Tool, args arguments) (int, error) {
			env.progress.Doing("analyzing the packages")
			doc, err := vet.Run(ctx, tool, slices.Concat(args.words, args.rest))
			if err != nil {
				return incomplete, err
			}
			out.announce(env, doc, findings.OfVet(doc))
			err = out.emit(env, doc, func(w io.Writer) error { return text.Vet(w, doc, terminal(env.stdout)) })
			env.messages(&doc.Messages)
			return exitStatus(doc.Complete(), len(doc.Findings) > 0), err
		})
	},
}

// vetChecks lists the analyzers by their own titles.
func vetChecks() string {
	var list strings.Builder
	for _, a := range suite.Analyzers() {
		title, _, _ := strings.Cut(a.Doc, "\n")
		list.WriteString("\n\n" + a.Name + ": " + title + ".")
	}
	return list.String()
}
