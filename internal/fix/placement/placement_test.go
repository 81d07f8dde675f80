package placement

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/gotool"
)

// In the library, each «old|new» is the text before the patch and after it.
const library = `package lib

var Kept []byte
var Last any

//go:noinline
func Sum(b []byte) int { «Kept = b|»; return len(b) }

func Keep(b []byte) { «|Kept = b» }

func Head(b []byte) []byte { «|Kept = b»; return b[:1] }

func Of[T any](v *T) { «|Last = v» }

func Zero[T any]() { var v T; «Last = &v|_ = v» }

func onPlan9(b []byte) { «|Kept = b» }

func unused(b []byte) { «|Kept = b» }

type Page [1 << 12]byte

func NewPage() *Page { «|defer func() {}()»; return &Page{} }

func Scan(i int) byte { «defer func() {}()|»; var p Page; p[i] = 1; return p[i/2] }

//go:noinline
func Leaf(i int) byte { var b [«8|1024»]byte; b[i] = 1; return b[i/2] }

//go:noinline
func Visit(i int, next func()) byte { var b [«8|1024»]byte; b[i] = 1; next(); return b[i/2] }

//go:noinline
func Small(i int, next func()) byte { var b [«8|256»]byte; b[i] = 1; next(); return b[i/2] }

func Text(s string) string { return «s|"<" + s» }
`

var others = map[string]string{
	"go.mod":           "module example.com/m.v2\ngo 1.26\n",
	"lib/lib_plan9.go": "package lib\nfunc init() { onPlan9(nil) }\n",
	"lib/lib_test.go":  "package lib\nfunc init() { Of(new(int)); Zero[int]() }\n",
	"app.go": `package app
import "example.com/m.v2/lib"
func walk(depth int) int {
	var buf [1 << 14]byte
	if depth == 0 {
		return 0
	}
	return lib.Sum(buf[:]) + walk(depth-1)
}
func send(n int) { lib.Keep(make([]byte, 64)[:n]) }
`,
}

func version(i int) []byte {
	pieces := strings.FieldsFunc(library, func(r rune) bool { return r == '«' || r == '»' })
	for k := 1; k < len(pieces); k += 2 {
		pieces[k] = strings.Split(pieces[k], "|")[i]
	}
	return []byte(strings.Join(pieces, ""))
}

func TestHarms(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(dir, "lib", "lib.go")
	if err := os.Mkdir(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	others["lib/lib.go"] = string(version(0))
	for name, text := range others {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	// The user's own flags must not take the place of those that ask for the listing.
	tool, err := gotool.Open(t.Context(), dir, []string{"-gcflags=-e"})
	if err != nil {
		t.Fatal(err)
	}
	defer tool.Close()
	got, err := Harms(t.Context(), tool, []string{"./lib"}, gotool.Overlay{path: version(1)})
	if err != nil {
		t.Fatal(err)
	}
	want := []string{
		"the frame of walk then grows", "make([]byte, 64) then goes to the heap in send", // in an importer
		"passes to Keep as b", "passes to Head as b", "passes to Of[", "passes to onPlan9 as b",
		"v then goes on the stack in Zero",
		"the inlining of NewPage", "the frame of Scan, of", "the frame of Visit then grows",
	}
	for _, part := range want {
		if !slices.ContainsFunc(got, func(harm Harm) bool { return strings.Contains(harm.Text, part) }) {
			t.Errorf("no harm has %q", part)
		}
	}
	for _, harm := range got {
		if !slices.ContainsFunc(want, func(part string) bool { return strings.Contains(harm.Text, part) }) {
			t.Errorf("false harm: %s", harm.Text)
		}
	}
}
