package rules

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/rewrite"
)

// TestRules checks the cases in testdata, as harness_test.go describes.
func TestRules(t *testing.T) {
	program, folders := loadCases(t)
	changed := map[string][]string{}
	fixed, refused := map[string]bool{}, map[string]bool{}
	for _, dir := range folders {
		folder := filepath.Base(dir)
		t.Run(folder, func(t *testing.T) {
			pkg := program.Import("cases.test/" + folder)
			if pkg.Err != nil {
				t.Fatal(pkg.Err)
			}
			draft := rewrite.NewDraft(program)
			for _, f := range pkg.Files {
				for _, m := range markersOf(t, f, folder) {
					draft = applyMarker(t, draft, m)
					for _, rule := range m.rules {
						fixed[rule] = fixed[rule] || m.fix
						refused[rule] = refused[rule] || m.reason != ""
					}
				}
			}
			changed[folder] = checkGolden(t, draft, pkg, dir)
		})
	}
	t.Run("same behaviour", func(t *testing.T) { compare(t, program, changed, "run", ".") })
	t.Run("concurrent callers", func(t *testing.T) {
		// Only hoist makes calls share memory that they could race on.
		hoisted := map[string][]string{"hoist": changed["hoist"]}
		if cgo, _ := exec.CommandContext(t.Context(), "go", "env", "CGO_ENABLED").Output(); testing.Short() || hoisted["hoist"] == nil || !strings.HasPrefix(string(cgo), "1") {
			t.Skip("needs the cases of hoist, and a build with -race")
		}
		compare(t, program, hoisted, "run", "-race", ".", "concurrent")
	})
	for _, rule := range all {
		if *onlyCases == "" && (!fixed[rule.Name] || !refused[rule.Name]) {
			t.Errorf("rule %s needs a case that it fixes and one that it refuses", rule.Name)
		}
	}
}

// compare runs testdata/_compare on some functions of each folder.
func compare(t *testing.T, program *source.Program, funcs map[string][]string, goArgs ...string) {
	var imports, pairs strings.Builder
	for i, folder := range slices.Sorted(maps.Keys(funcs)) {
		if len(funcs[folder]) > 0 {
			fmt.Fprintf(&imports, "import before%d %q\nimport after%[1]d %[3]q\n", i, "cases.test/"+folder, "cases.test/"+folder+"/after")
		}
		for _, name := range funcs[folder] {
			fmt.Fprintf(&pairs, "{%q, before%d.%s, after%[2]d.%[3]s},\n", folder+"."+name, i, name)
		}
	}
	dir := filepath.Join(program.Tool.Dir, "compare")
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "_compare"))); err != nil && !errors.Is(err, os.ErrExist) {
		t.Fatal(err)
	}
	writeFile(t, filepath.Join(dir, "pairs.go"), fmt.Appendf(nil, "package main\n%s\nvar pairs = []pair{\n%s}\n", &imports, &pairs))
	cmd := exec.CommandContext(t.Context(), "go", goArgs...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func applyMarker(t *testing.T, draft *rewrite.Draft, m marker) *rewrite.Draft {
	where := m.site.In(m.site.File)
	for _, name := range m.rules {
		rule := Lookup(name)
		if rule == nil {
			t.Fatalf("%s: there is no rule %s", where, name)
		}
		next, summary, err := draft.Apply(rule, &m.site)
		switch {
		case m.fix && err != nil:
			t.Errorf("%s: %s did not fix %s: %v", where, name, m.site.Expr, err)
		case m.fix && summary == "":
			t.Errorf("%s: %s does not describe its change", where, name)
		case m.fix:
			draft = next
		case err == nil:
			t.Errorf("%s: %s must refuse %s, but would %s", where, name, m.site.Expr, summary)
		case m.reason == "" && !errors.Is(err, rewrite.ErrNoMatch), !strings.Contains(err.Error(), m.reason):
			t.Errorf("%s: %s refused because %q, want %q", where, name, err, m.reason)
		}
	}
	return draft
}

// checkGolden compares the draft with the golden files, and writes it as the
// package "after". It returns the functions to compare, if anything changed.
func checkGolden(t *testing.T, draft *rewrite.Draft, pkg *source.Package, dir string) []string {
	files, err := draft.Files()
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, f := range pkg.Files {
		got, changed := files[f.Path]
		golden := filepath.Join(dir, f.Name+".golden")
		if *update && changed {
			writeFile(t, golden, got)
		}
		want, err := os.ReadFile(golden)
		if err != nil {
			want = f.Src
		}
		if !changed {
			got = f.Src
		}
		if d := diff.Diff(golden, want, "got", got); d != nil {
			t.Errorf("%s", d)
		}
		writeFile(t, filepath.Join(pkg.Listed.Dir, "after", f.Name), got)
		for _, fn := range f.Funcs() {
			if len(files) > 0 && fn.Decl.Recv == nil && fn.Decl.Name.IsExported() && fn.Decl.Type.TypeParams == nil {
				names = append(names, fn.Name())
			}
		}
	}
	return names
}
