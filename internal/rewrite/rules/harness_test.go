package rules

// Each folder of a rule's testdata is a package of cases for the rule that it is named
// after: "hoist", or "hoist_anything". A comment at the end of a line picks a
// site by the text of an expression that starts on that line:
//
//	out = append(out, x) // fix `append(out, x)`
//	keep(buf)            // refuse `buf` reason `is kept`
//	b := make([]byte, n) // fix `make([]byte, n)` rule `cold-copy,stack-buffer` because `save(b)`
//
// The text may end in "…" to match only its start. The keys are:
//
//	fix, refuse  the site; the rule must rewrite it, or must not
//	drop         the site; the rule must rewrite it, and package placement must find that harmful
//	reason       part of the reason for refusing or dropping; without it the rule must not match at all
//	rule         the rules to apply in turn, if not the folder's
//	cause        the site's Cause
//	because      its Because: the first such expression from this line on, or else in the
//	             file; given again, one of OtherWays. Branch is the if or case around it.
//	             Write `outer@inner` to pick a part of an expression.
//	size         its MinSize and MaxSize
//	inlined      `never` sets its NeverInlined
//	life         the kind of its Life; by default the first that its rule agrees with
//	reserve      the Size of its best Reservation, and the largest
//	caller       the name of a function of the file, as its one ancestor
//
// A line "// go 1.20" in any file sets the module's go line. All fixes of a
// folder are applied in order, and x.go must become x.go.golden. Then, except
// with -short, each exported function or method, and each changed method or generic
// function, is run before and after on generated input: see testdata/_compare.
// Flags: -update writes the golden files, -cases picks folders.

import (
	"flag"
	"go/ast"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
)

var (
	update    = flag.Bool("update", false, "write the golden files")
	onlyCases = flag.String("cases", "", "run only the folders of testdata that match this `regexp`")

	markerRE = regexp.MustCompile("^// (fix|refuse|drop) `")
	pairRE   = regexp.MustCompile("(\\w+) `([^`]*)`")
	goLineRE = regexp.MustCompile(`(?m)^// go (1\.\d+)\r?$`)
)

// A marker is a site, and what must happen to it.
type marker struct {
	site   result.Site
	fix    bool
	drop   bool
	reason string
	rules  []string
}

func writeFile(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
}

// loadCases copies each folder to a module of one workspace, and compiles them.
func loadCases(t *testing.T) (program *source.Program, folders []string) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	folders, err = filepath.Glob("*/testdata/*")
	if err != nil {
		t.Fatal(err)
	}
	work := "go 1.26\nuse ./compare\n"
	// These stand for what a test binary links, and so what a rule may import.
	patterns := []string{"testing", "testing/internal/testdeps"}
	folders = slices.DeleteFunc(folders, func(folder string) bool { return !regexp.MustCompile(*onlyCases).MatchString(filepath.Base(folder)) })
	for _, folder := range folders {
		name := filepath.Base(folder)
		goLine := "1.26"
		files, _ := filepath.Glob(filepath.Join(folder, "*.go"))
		for _, file := range files {
			src, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			if m := goLineRE.FindSubmatch(src); m != nil {
				goLine = string(m[1])
			}
		}
		if err := os.CopyFS(filepath.Join(root, name), os.DirFS(folder)); err != nil {
			t.Fatal(err)
		}
		writeFile(t, filepath.Join(root, name, "go.mod"), []byte("module cases.test/"+name+"\ngo "+goLine+"\n"))
		work += "use ./" + name + "\n"
		patterns = append(patterns, "cases.test/"+name)
	}
	writeFile(t, filepath.Join(root, "compare", "go.mod"), []byte("module cases.test/compare\ngo 1.26\n"))
	writeFile(t, filepath.Join(root, "go.work"), []byte(work))

	tool, err := gotool.Open(t.Context(), root, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tool.Close)
	build, err := tool.NewBuild(nil, false)
	if err != nil {
		t.Fatal(err)
	}
	graph, log, err := build.Compile(t.Context(), patterns, false)
	if err != nil {
		t.Fatal(err)
	}
	log.Close()
	return source.New(tool, graph, nil), folders
}

func markersOf(t *testing.T, f *source.File, folder string) []marker {
	var markers []marker
	for _, group := range f.AST.Comments {
		for _, comment := range group.List {
			if markerRE.MatchString(comment.Text) {
				markers = append(markers, parseMarker(t, f, comment, folder))
			}
		}
	}
	return markers
}

func parseMarker(t *testing.T, f *source.File, comment *ast.Comment, folder string) marker {
	rule, _, _ := strings.Cut(folder, "_")
	m := marker{rules: []string{rule}}
	if rule := Lookup(rule); rule != nil && rule.Suggests() {
		m.site.Life = &result.Life{Kind: rule.Lives[0], MaxAlive: 100}
	}
	line := f.Line(comment.Pos())
	var ways []result.Way
	for _, pair := range pairRE.FindAllStringSubmatch(comment.Text, -1) {
		switch key, value := pair[1], pair[2]; key {
		case "fix", "refuse", "drop":
			at, ok := findText(f, f.Cursor, value, line)
			if !ok || f.Line(at.Node().Pos()) != line {
				t.Fatalf("%s:%d: no expression %s starts on this line", f.Name, line, value)
			}
			m.fix, m.drop = key != "refuse", key == "drop"
			m.site.Place, m.site.Expr = f.Place(at.Node()), f.Text(at.Node())
		case "reason":
			m.reason = value
		case "rule":
			m.rules = strings.Split(value, ",")
		case "cause":
			m.site.Cause = result.Cause(value)
		case "size":
			m.site.MaxSize, _ = strconv.ParseInt(value, 10, 64)
			m.site.MinSize = m.site.MaxSize
		case "life":
			m.site.Life.Kind = result.LifeKind(value)
			*m.site.Life.Shares.Of(m.site.Life.Kind) = 1
		case "reserve":
			size, _ := strconv.ParseInt(value, 10, 64)
			m.site.Life.Sizes = &result.Sizes{Max: size, Reserve: &result.Reservation{Size: size}}
		case "caller":
			m.site.Ancestors = []result.Caller{{Frame: result.Frame{Function: folder + "." + value, Module: f.Module, File: f.Name}}}
		case "inlined":
			m.site.NeverInlined = value == "never"
		case "because":
			at, ok := findText(f, f.Cursor, value, line)
			if !ok {
				at, ok = findText(f, f.Cursor, value, 1)
			}
			if !ok {
				t.Fatalf("%s:%d: there is no expression %s", f.Name, line, value)
			}
			ways = append(ways, wayAt(f, at))
		default:
			t.Fatalf("%s:%d: unknown key %s", f.Name, line, key)
		}
	}
	m.site.Because = m.site.Place
	if len(ways) > 0 {
		ways[0].Cause = m.site.Cause
		m.site.Way, m.site.OtherWays = ways[0], ways[1:]
	}
	return m
}

func findText(f *source.File, root syntax.Cursor, text string, fromLine int) (syntax.Cursor, bool) {
	text, inner, nested := strings.Cut(text, "@")
	prefix, open := strings.CutSuffix(text, "…")
	for c := range root.Preorder() {
		if !syntax.Is[ast.Expr](c.Node()) || f.Line(c.Node().Pos()) < fromLine {
			continue
		}
		if got := f.Text(c.Node()); got == text || open && strings.HasPrefix(got, prefix) {
			if nested {
				return findText(f, c, inner, fromLine)
			}
			return c, true
		}
	}
	return root, false
}

func wayAt(f *source.File, at syntax.Cursor) result.Way {
	way := result.Way{Because: f.Place(at.Node())}
	for c := range at.Enclosing((*ast.BlockStmt)(nil), (*ast.CaseClause)(nil)) {
		if syntax.Is[*ast.CaseClause](c.Node()) || syntax.Is[*ast.IfStmt](c.Parent().Node()) {
			way.Branch = &result.Branch{Place: f.Place(c.Node()), Taken: new(false)}
			break
		}
	}
	return way
}
