package cli

import (
	"context"
	"flag"
	"io"
	"slices"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/render/text"
	"github.com/unheap/unheap/internal/result"
)

var surveyFormats = []format[result.Survey]{{".json", result.WriteJSON[result.Survey]}}

var explainCommand = &command{
	name:     "explain",
	usage:    "[packages | file.go[:line]]",
	question: "Without running: what escapes here, what is not inlined, and why?",
	manual: `For each function it shows whether it can be inlined, which parameters leak, and each expression that can allocate. These are possibilities, not counts.

A line picks the sites on it, or all of a function's if it is the function's first.`,
	setup: func(flags *flag.FlagSet) action {
		var build buildFlags
		var out output[result.Survey]
		build.declare(flags)
		out.declare(flags, surveyFormats)
		verbose := flags.Bool("v", false, "show every parameter, each step of a value's way to the heap, and code for the advice")

		return build.withTool(out.prepare, func(ctx context.Context, env *env, tool *gotool.Tool, args arguments) (int, error) {
			s, err := measure.Survey(ctx, tool, measure.Spec{Patterns: slices.Concat(args.words, args.rest), Progress: env.progress})
			if err != nil {
				return incomplete, err
			}
			err = out.emit(env, s, func(w io.Writer) error { return text.Survey(w, s, terminal(w), *verbose) })
			if env.messages(&s.Messages); s.Complete() && len(s.Functions) == 0 {
				env.errorf("note: there is no function with a body to explain")
			}
			return exitStatus(s.Complete(), false), err
		})
	},
}
