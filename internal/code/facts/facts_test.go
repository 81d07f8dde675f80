package facts

import (
	"fmt"
	"go/ast"
	"go/types"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/gotool"
)

const prelude = `package p

import ("bytes"; "strconv")

var kept []byte
var _, _ = bytes.Clone, strconv.Itoa

func keep(b []byte)          { kept = b }
func tail(b []byte) []byte   { return b[1:] }
func zero(b []byte)          { b[0] = 0 }
func double(n int) int       { return 2 * n }
func first(bs [][]byte)      { kept = bs[0] }
func mark(int)               {}
`

// A row is the body of a function, and what is to be found for it.
type row struct{ body, want string }

// check compiles each body as a function with the same parameters, and asks about it.
func check(t *testing.T, ask func(Package, *source.Func) string, rows []row) {
	t.Parallel()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	src, dir := prelude, t.TempDir()
	for i, r := range rows {
		src += fmt.Sprintf("func f%d(b []byte, bs [][]byte, n int, call func()) []byte { %s; return nil }\n", i, r.body)
	}
	must(os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module p\ngo 1.24\n"), 0o666))
	must(os.WriteFile(filepath.Join(dir, "p.go"), []byte(src), 0o666))
	tool, err := gotool.Open(t.Context(), dir, nil)
	must(err)
	defer tool.Close()
	build, err := tool.NewBuild(nil, false)
	must(err)
	graph, log, err := build.Compile(t.Context(), []string{"."}, false)
	must(err)
	log.Close()
	program := source.New(tool, graph, nil)
	pkg := program.Import("p")
	must(pkg.Err)
	// The rows share their summaries, which must not change an answer.
	p := Of(program, pkg)
	for i, r := range rows {
		if got := ask(p, pkg.Func(fmt.Sprint("f", i))); got != r.want {
			t.Errorf("%s: got %q, want %q", r.body, got, r.want)
		}
	}
}

// words returns those of some words whose conditions hold.
func words(all string, holds ...bool) string {
	var found []string
	for i, word := range strings.Fields(all) {
		if holds[i] {
			found = append(found, word)
		}
	}
	return strings.Join(found, " ")
}

func TestEffects(t *testing.T) {
	check(t, func(p Package, fn *source.Func) string {
		does := p.Effects(fn.Decl.Body)
		return words("panics reads stores acts", does&Panics != 0, does&Reads != 0, does&Stores != 0, does&Acts != 0)
	}, []row{
		{"n = len(b) + n/2", ""},
		{"n = 2 / n", "panics"},
		{"_ = string(b)", "reads"},
		{"_ = b[0]", "panics reads"},
		{"kept = b", "reads stores"},
		{"_ = func() { kept = b }", ""},
		{"n = double(n)", ""},
		{"zero(b)", "panics reads stores"},
		{"_ = strconv.FormatInt(1, 10)", ""},
		{"_ = strconv.FormatInt(1, n)", "panics"},
		{"_ = bytes.ContainsRune(b, 0)", "reads"},
		{"_ = strconv.AppendBool(b, true)", "panics reads stores"},
		{"call()", "panics reads stores acts"},
	})
}

func describe(a Aliasing) string {
	return words("leaked returned written extended compared aliased", a.Leaked != nil, a.Returned != nil, a.Written != nil, a.Extended != nil, a.Compared != nil, len(a.Aliases) > 1)
}

const unknown = "leaked written extended compared"

func TestAliasing(t *testing.T) {
	check(t, func(p Package, fn *source.Func) string {
		return describe(p.AliasingOf(p.Definition(fn.Signature().Params().At(0))))
	}, []row{
		{"_, _ = len(b), string(b)", ""},
		{"c := b[1:]; c[0] = 1", "written aliased"},
		{"_ = b == nil", "compared"},
		{"_ = b[:n]", "extended"},
		{"b = append(b, 1)", "written extended"},
		{"return b", "returned"},
		{"kept = b", unknown},
		{"call = func() { _ = b }", unknown},
		{"defer zero(b)", unknown},
		{"keep(b)", unknown},
		{"zero(b)", "written"},
		{"tail(b)", ""},
		{"return tail(b)", "returned"},
		{"return bytes.TrimSpace(b)", "returned extended"},
		{"return bytes.ToLower(b)", ""},
	})
}

func TestDeepAliasing(t *testing.T) {
	check(t, func(p Package, fn *source.Func) string {
		bs := p.Definition(fn.Signature().Params().At(1))
		return describe(p.AliasingOf(bs)) + "/" + describe(p.DeepAliasingOf(bs))
	}, []row{
		{"_ = len(bs[0])", "/"},
		{"bs[0] = nil", "written/written"},
		{"bs[0][0] = 1", "/written"},
		{"first(bs)", "/" + unknown},
	})
}

func TestCalls(t *testing.T) {
	check(t, func(p Package, fn *source.Func) string {
		return words("recurses sees writes", p.MayRecurse(fn), p.SeesCallers(fn.Decl.Body), p.WriterIn(types.Typ[types.Byte], fn.Decl.Body) != nil)
	}, []row{
		{"f0(b, bs, n, nil)", "recurses"},
		{"_ = strconv.Itoa(double(n))", ""},
		{"zero(b)", "writes"},
		{"recover()", "sees writes"},
		{"call()", "recurses sees writes"},
		{"_ = bytes.IndexFunc(b, func(rune) bool { call(); return true })", "recurses sees writes"},
	})
}

// TestPaths asks about the call of mark: whether it is ruled out if b is empty, and
// whether its argument, which the first statement evaluates too, is still the same.
func TestPaths(t *testing.T) {
	check(t, func(p Package, fn *source.Func) string {
		first := fn.Decl.Body.List[0].(*ast.AssignStmt)
		for at, call := range syntax.Nodes[*ast.CallExpr](fn.Cursor) {
			if p.Callee(call) == "p.mark" {
				empty := Assumption{Package: p, Var: fn.Signature().Params().At(0)}
				return words("unreached same", empty.RulesOut(at), p.SameAt(first.Rhs[0], p.CursorOf(first), at))
			}
		}
		return "no mark"
	}, []row{
		{"_ = n; mark(n); n++", "same"},
		{"_ = n; n++; mark(n)", ""},
		{"_ = n; for range 2 { mark(n); n++ }", ""},
		{"_ = n; if n > 0 { n++ } else { mark(n) }", "same"},
		{"_ = n; if len(b) == 0 { n++; return nil }; mark(n)", "unreached same"},
		{"_ = n; if len(b) > 0 || n > 0 { mark(n) }", "same"},
		{"_ = n; switch len(b) { case 0: n++; default: mark(n) }", "unreached same"},
		{"_ = n; switch len(b) { case 0: n++; fallthrough; default: mark(n) }", ""},
		{"_ = n; switch { case n > 0, len(b) > 0: mark(n) }", "same"},
		{"_ = n; switch len(b) { case 1, 2: mark(n) }", "unreached same"},
		{"_ = n; if len(b) == 0 { goto end }; mark(n); end: _ = n", "unreached same"},
		{"_ = n; if len(b) == 0 { goto end }; return nil; end: mark(n)", "same"},
		{"_ = n; switch { case n > 0: if len(b) == 0 { break }; return nil }; mark(n)", "same"},
		{"_ = n; if len(b) > 0 { call = func() { mark(n) } }", "unreached same"},
	})
}
