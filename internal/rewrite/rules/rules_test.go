package rules

import (
	"bytes"
	"errors"
	"fmt"
	"go/types"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/fix/placement"
	"github.com/unheap/unheap/internal/rewrite"
)

// TestRules checks the cases in testdata, as harness_test.go describes.
func TestRules(t *testing.T) {
	t.Parallel()
	program, dirs := loadCases(t)
	var mu sync.Mutex
	var changed []string
	fixed, refused := map[string]bool{}, map[string]bool{}
	// The group ends when all of its parallel tests have.
	t.Run("golden", func(t *testing.T) {
		for _, dir := range dirs {
			folder := filepath.Base(dir)
			t.Run(folder, func(t *testing.T) {
				t.Parallel()
				pkg := program.Import("cases.test/" + folder)
				if pkg.Err != nil {
					t.Fatal(pkg.Err)
				}
				var markers []marker
				for _, f := range pkg.Files() {
					markers = append(markers, markersOf(t, f, folder)...)
				}
				checkDropped(t, program, slices.DeleteFunc(slices.Clone(markers), func(m marker) bool { return !m.drop }))
				markers = slices.DeleteFunc(markers, func(m marker) bool { return m.drop })
				draft := rewrite.NewDraft(program)
				for _, m := range markers {
					draft = applyMarker(t, draft, m)
				}
				differs := checkGolden(t, draft, pkg, dir)
				mu.Lock()
				defer mu.Unlock()
				if differs {
					changed = append(changed, folder)
				}
				for _, m := range markers {
					for _, rule := range m.rules {
						fixed[rule], refused[rule] = fixed[rule] || m.fix, refused[rule] || m.reason != ""
					}
				}
			})
		}
	})
	for _, rule := range all {
		if *onlyCases == "" && (!fixed[rule.Name] || !refused[rule.Name]) {
			t.Errorf("rule %s needs a case that it fixes and one that it refuses", rule.Name)
		}
	}
	if testing.Short() {
		return
	}
	slices.Sort(changed)
	t.Run("same behaviour", func(t *testing.T) { compare(t, program, changed, "run", ".") })
	t.Run("concurrent callers", func(t *testing.T) {
		// Only these make calls share memory that they could race on.
		sharing := slices.DeleteFunc([]string{"hoist", "pool", "share"}, func(folder string) bool { return !slices.Contains(changed, folder) })
		if cgo, _ := exec.CommandContext(t.Context(), "go", "env", "CGO_ENABLED").Output(); len(sharing) == 0 || !strings.HasPrefix(string(cgo), "1") {
			t.Skip("needs cases that share memory, and a build with -race")
		}
		compare(t, program, sharing, "run", "-race", ".", "concurrent")
	})
}

// compare runs testdata/_compare on some folders, as one program.
func compare(t *testing.T, program *source.Program, folders []string, goArgs ...string) {
	t.Parallel()
	var imports, pairs strings.Builder
	for i, folder := range folders {
		fmt.Fprintf(&imports, "import before%d %q\nimport after%[1]d %[3]q\n", i, "cases.test/"+folder, "cases.test/"+folder+"/after")
		fmt.Fprintf(&pairs, "pairUp(%q, before%d.Compared(), after%[2]d.Compared())\n", folder, i)
	}
	dir, err := os.MkdirTemp(filepath.Join(program.Tool.Dir, "compare"), "main")
	if err == nil {
		err = os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "_compare")))
	}
	if err != nil {
		t.Fatal(err)
	}
	writeFile(t, filepath.Join(dir, "pairs.go"), fmt.Appendf(nil, "package main\n%s\nfunc init() {\n%s}\n", &imports, &pairs))
	cmd := exec.CommandContext(t.Context(), "go", goArgs...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if t.Logf("%s", out); err != nil {
		t.Error(err)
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
		case m.fix && rule.Suggests() && !statesAssumption(t, next):
			t.Errorf("%s: no comment of %s gives the assumption %q", where, name, next.Last().Assumption)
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

func statesAssumption(t *testing.T, draft *rewrite.Draft) bool {
	files, err := draft.Files()
	if err != nil {
		t.Fatal(err)
	}
	text := bytes.ReplaceAll(bytes.Join(slices.Collect(maps.Values(files)), nil), []byte("//"), nil)
	return strings.Contains(strings.Join(strings.Fields(string(text)), " "), "assumes that "+draft.Last().Assumption+".")
}

// checkDropped makes some harmful changes together, and looks for the harm of each.
func checkDropped(t *testing.T, program *source.Program, markers []marker) {
	if len(markers) == 0 {
		return
	}
	draft := rewrite.NewDraft(program)
	for _, m := range markers {
		draft = applyMarker(t, draft, m)
	}
	patch, err := draft.Files()
	if err != nil {
		t.Fatal(err)
	}
	harms, err := placement.Harms(t.Context(), program.Tool, []string{"work"}, patch)
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range markers {
		if all := fmt.Sprint(harms); !strings.Contains(all, m.reason) {
			t.Errorf("%s: want %q among the harms:\n%s", m.site.In(m.site.File), m.reason, all)
		}
	}
}

// checkGolden compares the draft with the golden files, and writes it as the
// package "after". It reports whether anything changed.
func checkGolden(t *testing.T, draft *rewrite.Draft, pkg *source.Package, dir string) bool {
	files, err := draft.Files()
	if err != nil {
		t.Fatal(err)
	}
	var funcs strings.Builder
	for _, f := range pkg.Files() {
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
			if value := comparedValue(t, fn, got); value != "" {
				fmt.Fprintf(&funcs, "%q: %s,\n", value, value)
			}
		}
	}
	if len(files) > 0 && funcs.Len() == 0 {
		t.Error("no function can be compared before and after; export one that reaches the changes")
	}
	// The list lies inside the package, where unexported types can be named.
	list := fmt.Appendf(nil, "package %s\nfunc Compared() map[string]interface{} { return map[string]interface{}{\n%s} }\n", pkg.Types.Name(), &funcs)
	writeFile(t, filepath.Join(pkg.Listed.Dir, "compared.go"), list)
	writeFile(t, filepath.Join(pkg.Listed.Dir, "after", "compared.go"), list)
	return len(files) > 0
}

// comparedValue spells a function as a value if it is to be compared: if it is
// exported, or is a method or a generic function that has changed.
func comparedValue(t *testing.T, fn *source.Func, after []byte) string {
	decl, sig := fn.Decl, fn.Signature()
	changed := !bytes.Contains(after, []byte(fn.File.Text(decl)))
	if !decl.Name.IsExported() && (!changed || decl.Recv == nil && sig.TypeParams().Len() == 0) {
		return ""
	}
	// A suggestion may give the receiver private fields, which cannot be made up.
	if decl.Recv != nil && bytes.Contains(after, []byte("This assumes")) {
		return ""
	}
	if !bytes.Contains(after, []byte(fn.File.Between(decl.Pos(), decl.Type.End()))) {
		t.Logf("%s is gone or has another signature, so only its callers are compared", fn.Name())
		return ""
	}
	if decl.Recv == nil {
		return decl.Name.Name + typeArguments(t, fn, sig.TypeParams())
	}
	recv, _, _ := strings.Cut(fn.File.Text(decl.Recv.List[0].Type), "[")
	return "(" + recv + typeArguments(t, fn, sig.RecvTypeParams()) + ")." + decl.Name.Name
}

// typeArguments spells a plain type for each type parameter.
func typeArguments(t *testing.T, fn *source.Func, params *types.TypeParamList) string {
	plain := []types.Type{types.Typ[types.String], types.Typ[types.Int], syntax.ByteSlice}
	var args []string
	for param := range params.TypeParams() {
		i := slices.IndexFunc(plain, func(arg types.Type) bool { return types.Satisfies(arg, param.Underlying().(*types.Interface)) })
		if i < 0 {
			t.Fatalf("%s cannot be compared, since its %s is none of %v", fn.Name(), param, plain)
		}
		args = append(args, plain[i].String())
	}
	if args == nil {
		return ""
	}
	return "[" + strings.Join(args, ", ") + "]"
}
