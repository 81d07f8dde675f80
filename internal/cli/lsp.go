package cli

import (
	"context"
	"errors"
	"flag"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/lsp"
	"github.com/unheap/unheap/internal/measure"
)

var lspCommand = &command{
	name:     "lsp",
	usage:    "[-on-save] [-- test flags]",
	question: "Show me in my editor.",
	manual: `It is a language server, which an editor starts beside gopls and talks to on standard input and output. A code lens measures a benchmark or a test, with the unsaved buffers. Each site then has a hint with its allocations, bytes and life, a hover with the reason and the advice, and a code action if unheap fix has a change for it. Diagnostics come from unheap vet, leaks and the budget.

It runs your code only when you ask for that, or with -on-save. docs/editors.md has the set-up for VS Code, Neovim and Helix.`,
	setup: func(flags *flag.FlagSet) action {
		var build buildFlags
		var tests testFlags
		build.declarePassed(flags)
		tests.declare(flags)
		onSave := flags.Bool("on-save", false, "measure a package whenever one of its files is saved")
		lives := flags.Bool("lifetimes", true, "build and run again to see what becomes of each allocation (default true)")

		return func(ctx context.Context, env *env, args arguments) (int, error) {
			if len(args.words) > 0 {
				return incomplete, errors.New("lsp takes no packages, since the editor names them; see `unheap help lsp`")
			}
			err := lsp.Serve(ctx, env.stdin, env.stdout, lsp.Options{BuildFlags: build.passed, OnSave: *onSave, Measuring: func(tool *gotool.Tool) measure.Options {
				opts := tests.options(env, tool, args)
				opts.Lives, opts.Branches = *lives, true
				return opts
			}})
			if errors.Is(err, lsp.ErrNoShutdown) {
				return finding, nil // the protocol asks for status 1
			}
			return done, err
		}
	},
}
