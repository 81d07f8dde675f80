package escapeclaims

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"unsafe"
)

var (
	codeBlock  = regexp.MustCompile("(?s)```go\n(.*?)```")
	countClaim = regexp.MustCompile(`(?m)^func (\w+)\(\).*// (\d+) allocations?$`)
	noteClaim  = regexp.MustCompile("(?m)^\\| `([^`]+)` \\| `(\\w+)` \\|")
	note       = regexp.MustCompile(`(?m)^\S*main\.go:(\d+):\d+: (.*)$`)
)

// writeProgram makes a module of the page's examples, which prints the count
// of each. It returns the page and the program's file.
func writeProgram(t *testing.T) (page, file string) {
	data, err := os.ReadFile("../escape-analysis.md")
	if err != nil {
		t.Fatal(err)
	}
	page = strings.ReplaceAll(string(data), "\r\n", "\n")
	var program strings.Builder
	program.WriteString(`package main; import ("fmt"; "io"; "strings"; "testing")` + "\n")
	for _, block := range codeBlock.FindAllStringSubmatch(page, -1) {
		program.WriteString(block[1])
	}
	program.WriteString("func main() {\n")
	for _, claim := range countClaim.FindAllStringSubmatch(page, -1) {
		fmt.Fprintf(&program, "fmt.Println(%q, testing.AllocsPerRun(100, %[1]s))\n", claim[1])
	}
	program.WriteString("}\n")

	dir := t.TempDir()
	for name, text := range map[string]string{"go.mod": "module claims\n\ngo 1.26\n", "main.go": program.String()} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return page, filepath.Join(dir, "main.go")
}

func goCommand(t *testing.T, file string, args ...string) string {
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir = filepath.Dir(file)
	cmd.Env = append(cmd.Environ(), "GOFLAGS=-buildvcs=false", "GOWORK=off") // -race and -N change the counts
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("go %v: %v\n%s", args, err, out)
	}
	return string(out)
}

func TestCounts(t *testing.T) {
	t.Parallel()
	page, file := writeProgram(t)
	counts := strings.Split(strings.TrimSpace(goCommand(t, file, "run", ".")), "\n")
	claims := countClaim.FindAllStringSubmatch(page, -1)
	if len(claims) != len(counts) || len(claims) != strings.Count(page, " // ") {
		t.Fatalf("%d counts for %d claims, of %d comments", len(counts), len(claims), strings.Count(page, " // "))
	}
	for i, claim := range claims {
		if want := claim[1] + " " + claim[2]; counts[i] != want {
			t.Errorf("the page says %s, but it is %s", want, counts[i])
		}
	}
}

func TestCompilerNotes(t *testing.T) {
	t.Parallel()
	page, file := writeProgram(t)
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, file, nil, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	printed := map[[2]string]bool{}
	for _, n := range note.FindAllStringSubmatch(goCommand(t, file, "build", "-gcflags=-m"), -1) {
		line, _ := strconv.Atoi(n[1])
		for _, decl := range syntax.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fset.Position(fn.Pos()).Line <= line && line <= fset.Position(fn.End()).Line {
				printed[[2]string{n[2], fn.Name.Name}] = true
			}
		}
	}
	claims := noteClaim.FindAllStringSubmatch(page, -1)
	if len(claims) == 0 {
		t.Fatal("the page has no table of the compiler's notes")
	}
	for _, claim := range claims {
		if !printed[[2]string{claim[1], claim[2]}] {
			t.Errorf("the compiler does not print %q for %s", claim[1], claim[2])
		}
	}
	if out := goCommand(t, file, "build", "-gcflags=-m=2"); !strings.Contains(out, "exceeds budget 80") {
		t.Error("the inlining budget is not 80")
	}
}

func TestSizeClass(t *testing.T) {
	if got := cap(append([]byte(nil), make([]byte, 33)...)); got != 48 {
		t.Errorf("33 bytes take %d", got)
	}
}

//go:noinline
func descend(depth int) {
	var frame [1024]byte
	if depth > 0 {
		descend(depth - 1)
	}
	runtime.KeepAlive(&frame)
}

func TestStackMoves(t *testing.T) {
	var local int
	p := &local
	before := uintptr(unsafe.Pointer(p))
	descend(1000)
	if *p = 1; uintptr(unsafe.Pointer(p)) == before || local != 1 {
		t.Error("the stack grew by a megabyte, and a pointer into it did not move")
	}
}
