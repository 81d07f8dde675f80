package same_test

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/verify/same"
)

// compare runs same on a module whose files mark the lines of one version with - or +.
func compare(t *testing.T, files map[string]string, opts same.Options) map[string]*result.Compared {
	t.Helper()
	if testing.Short() {
		t.Skip("it compiles the standard library again")
	}
	var versions [2]same.Version
	for i, other := range []string{"+", "-"} {
		dir := t.TempDir()
		files["go.mod"] = "module example.com/rewrites\n\ngo 1.26\n"
		for name, text := range files {
			var src strings.Builder
			for line := range strings.Lines(text) {
				if !strings.HasPrefix(line, other) {
					src.WriteString(strings.TrimLeft(line, "+-"))
				}
			}
			if err := os.WriteFile(filepath.Join(dir, name), []byte(src.String()), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		tool, err := gotool.Open(t.Context(), dir, nil)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(tool.Close)
		versions[i] = same.Version{Tool: tool, Patterns: []string{"."}}
	}
	opts.Options, opts.Time = workload.Options{Run: "."}, same.Untimed
	doc, err := same.Run(context.Background(), versions[0], versions[1], opts)
	if err != nil || !doc.Complete() {
		t.Fatal(err, doc)
	}
	if opts.Races && !doc.RacesChecked {
		t.Skip(doc.Notes)
	}
	functions := map[string]*result.Compared{}
	for _, f := range doc.Functions {
		functions[strings.TrimPrefix(f.Function, "example.com/rewrites.")] = f
	}
	return functions
}

func TestRewrites(t *testing.T) {
	// Any change to the generator draws other inputs, and a race need not show.
	const mostMissed = 3
	functions := checkRewrites(t, same.Options{Inputs: 384, Seed: 1, Races: true}, mostMissed, "wrong", "right", "rewrites_test")
	if remarks := functions["Counted"].Remarks; len(remarks) != 1 || !strings.Contains(remarks[0], "data race") {
		t.Errorf("both versions of Counted race, and its remarks are %q", remarks)
	}
}

var timed = flag.Bool("timed", false, "run the test that depends on the machine's speed")

func TestSlowdowns(t *testing.T) {
	if !*timed {
		t.Skip("it needs -timed")
	}
	checkRewrites(t, same.Options{Inputs: 512, Seed: 1}, 0, "slow")
}

// checkRewrites holds the outcomes for some files in testdata to their "want" comments.
func checkRewrites(t *testing.T, opts same.Options, mostMissed int, names ...string) map[string]*result.Compared {
	files, wants := map[string]string{}, map[string][]string{}
	for _, name := range names {
		text, err := os.ReadFile("testdata/" + name + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		files[name+".go"] = string(text)
		for _, m := range regexp.MustCompile(`(?m)^// want (\S+) (.*)`).FindAllStringSubmatch(string(text), -1) {
			wants[m[1]] = strings.Fields(m[2])
		}
	}
	functions := compare(t, files, opts)
	var missed []string
	for name, f := range functions {
		got := string(f.Outcome)
		for _, d := range f.Differences {
			got = d.Kind
			t.Logf("%s: %s at line %d\n%s\n%s: %s, then %s", name, d.Kind, d.Blame.Line, d.Input, d.Subject, d.Before, d.After)
		}
		switch want := wants[name]; {
		case slices.Contains(want, got), want == nil && f.Outcome != result.Differs:
		case f.Outcome == result.Alike && want[0] != string(result.Undecided):
			missed = append(missed, name)
		default:
			t.Errorf("%s: got %s, want one of %v; %d inputs; %s", name, got, want, f.Inputs, f.Reason)
		}
		delete(wants, name)
	}
	if t.Log("missed:", missed); len(missed) > mostMissed {
		t.Errorf("missed %v", missed)
	}
	if len(wants) > 0 {
		t.Errorf("not reported: %v", wants)
	}
	return functions
}
