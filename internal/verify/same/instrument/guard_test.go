package instrument_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/verify/same/instrument"
)

var platforms = flag.Bool("platforms", false, "build the guard for macOS and Windows")

const program = `package main

import (
	"syscall"
	"unheap/agent"
)

func main() { agent.Start(&agent.Registry{Funcs: map[string]any{"": []any{%s}}}) }
`

// These cannot be run here, so the linker says what calls the guard.
func TestPlatformGuards(t *testing.T) {
	if !*platforms {
		t.Skip("each platform compiles the standard library again; ask for them with -platforms")
	}
	raw := []string{"syscall.Syscall", "syscall.Syscall6", "syscall.Syscall9", "syscall.RawSyscall", "syscall.RawSyscall6"}
	for _, p := range []struct {
		goos, goarch   string
		named, guarded []string
	}{
		{"darwin", "arm64", raw, append(raw, "syscall.rawsyscalln")},
		{"windows", "amd64", []string{"syscall.SyscallN"}, []string{"runtime.cgocall"}},
	} {
		t.Run(p.goos, func(t *testing.T) {
			t.Setenv("GOOS", p.goos)
			t.Setenv("GOARCH", p.goarch)
			calls := linkGuarded(t, fmt.Sprintf(program, strings.Join(p.named, ", ")))
			for _, name := range p.guarded {
				// Where the guard is inlined, its exit is left.
				if !strings.Contains(calls, "\n"+name+" calls runtime.UnheapStop\n") && !strings.Contains(calls, "\n"+name+" calls runtime.exit\n") {
					t.Errorf("%s does not call the guard", name)
				}
			}
		})
	}
}

// linkGuarded builds a program with the guard, and returns the linker's graph of calls.
func linkGuarded(t *testing.T, src string) string {
	dir := t.TempDir()
	write := func(name string, data []byte) string {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o666); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, name)
	}
	tool, err := gotool.Open(t.Context(), ".", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer tool.Close()
	library, err := instrument.Library(tool)
	if err != nil {
		t.Fatal(err)
	}
	replace := map[string]string{}
	for path, data := range library {
		replace[path] = write(fmt.Sprint(len(replace)), data)
	}
	overlay, _ := json.Marshal(map[string]map[string]string{"Replace": replace}) // it is all strings
	out, err := exec.Command("go", "build", "-o", filepath.Join(dir, "binary"), "-overlay", write("overlay.json", overlay), "-ldflags=-c -s -w", write("main.go", []byte(src))).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out[max(len(out)-2000, 0):])
	}
	return string(out)
}
