package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/fix"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/render/html"
	"github.com/unheap/unheap/internal/render/phrase"
	"github.com/unheap/unheap/internal/render/text"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/rewrite"
	"github.com/unheap/unheap/internal/rewrite/rules"
)

var fixCommand = &command{
	name:     "fix",
	usage:    "[-w] [-suggest] [packages]",
	question: "Remove them for me, and show that it worked.",
	manual: `It measures the benchmarks, rewrites the lines that allocate where a rule can prove that safe, and measures again. A change is kept only if it saves allocations, raises no other workload's, adds no finding of go vet or unheap vet, passes the tests and a short unheap same, and is no slower.

With -suggest it also makes changes that rest on one assumption, such as that one goroutine uses a parser at a time. The report and a comment in the patch state it. Check that it holds before you take the change.

The patch goes to standard output, for git apply, and the report to standard error. No file is changed without -w. Generated, vendored and test files are left alone, as is a line or function marked //unheap:ignore.

unheap help rules lists the rules.`,
	setup: setUpFix,
}

// fixFormats are the formats of a fix.
var fixFormats = []format[result.Fix]{
	{".json", result.WriteJSON[result.Fix]},
	{".html", html.Fix},
	{".patch", writePatch},
}

func writePatch(w io.Writer, doc *result.Fix) error {
	_, err := io.WriteString(w, doc.Patch)
	return err
}

func setUpFix(flags *flag.FlagSet) action {
	var build buildFlags
	var tests testFlags
	var out output[result.Fix]
	var opts fix.Options
	var ruleList string
	build.declare(flags)
	tests.declare(flags)
	out.declare(flags, fixFormats)
	flags.BoolVar(&opts.Write, "w", false, "apply the patch to the files")
	suggest := flags.Bool("suggest", false, "also make changes that rest on a stated assumption")
	series := flags.String("series", "", "also write each change as a patch of its own, into a new `folder`")
	verbose := flags.Bool("v", false, "show every workload and site, and code for the advice")
	flags.Func("rules", "use only the rules in the comma-separated `list`; -name leaves one out", func(list string) error {
		ruleList = list
		_, err := pickRules(list, true)
		return err
	})

	return build.withTool(out.prepare, func(ctx context.Context, env *env, tool *gotool.Tool, args arguments) (int, error) {
		if tests.stock {
			return incomplete, errors.New("the stock profile is too coarse to verify a change; leave out -recorder")
		}
		var err error
		if opts.Rules, err = pickRules(ruleList, *suggest); err != nil {
			return incomplete, err
		}
		if err := checkSeries(*series); err != nil {
			return incomplete, err
		}
		opts.Options = tests.options(env, tool, args)
		doc, err := fix.Run(ctx, tool, opts)
		if err != nil {
			return incomplete, err
		}
		if len(doc.Before.Workloads)+len(doc.Problems) == 0 {
			return incomplete, noWorkloads(opts.Options, doc.Idle)
		}
		status, err := showFix(env, &out, doc, *verbose)
		if err == nil && *series != "" && len(doc.Rewrites) > 0 {
			if err = writeSeries(*series, doc); err != nil {
				status = incomplete
			}
		}
		return status, err
	})
}

func checkSeries(folder string) error {
	switch _, err := os.Lstat(folder); {
	case strings.HasPrefix(folder, "-"):
		return fmt.Errorf("-series needs a folder, and got %s; for a folder of that name, write ./%[1]s", folder)
	case err == nil:
		return fmt.Errorf("%s is there already; give -series a folder that is not", folder)
	case folder != "" && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("give -series another folder: %w", err)
	}
	return nil
}

// writeSeries writes one patch for each change. git apply skips the text above the first file.
func writeSeries(folder string, doc *result.Fix) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	for i, r := range doc.Rewrites {
		about := strings.Join(append([]string{phrase.Capital(r.Summary) + "."}, phrase.Caveats(r)...), "\n")
		name := fmt.Sprintf("%02d-%s.patch", i+1, r.Rule)
		if err := os.WriteFile(filepath.Join(folder, name), []byte(about+"\n\n"+r.Patch), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// showFix prints the patch and the report, and returns the exit status.
func showFix(env *env, out *output[result.Fix], doc *result.Fix, verbose bool) (int, error) {
	err := out.emit(env, doc, func(w io.Writer) error {
		return errors.Join(writePatch(w, doc), text.Fix(env.stderr, doc, terminal(env.stderr), verbose))
	})
	env.messages(&doc.Messages)
	return exitStatus(doc.Complete(), false), err
}

// pickRules returns the rules that a list names, in their usual order. An empty list names all.
func pickRules(list string, suggest bool) ([]*rewrite.Rule, error) {
	var names, wanted, unwanted []string
	for _, rule := range rules.All() {
		names = append(names, rule.Name)
	}
	for item := range strings.SplitSeq(list, ",") {
		switch name, without := strings.CutPrefix(strings.TrimSpace(item), "-"); {
		case list == "":
		case !slices.Contains(names, name):
			return nil, fmt.Errorf("there is no rule %q; the rules are %s", name, strings.Join(names, ", "))
		case without:
			unwanted = append(unwanted, name)
		case rules.Lookup(name).Suggests() && !suggest:
			return nil, fmt.Errorf("the rule %s rests on an assumption; add -suggest", name)
		default:
			wanted = append(wanted, name)
		}
	}
	picked := slices.DeleteFunc(rules.All(), func(r *rewrite.Rule) bool {
		return r.Suggests() && !suggest || slices.Contains(unwanted, r.Name) || wanted != nil && !slices.Contains(wanted, r.Name)
	})
	if len(picked) == 0 {
		return nil, errors.New("that leaves no rule")
	}
	return picked, nil
}
