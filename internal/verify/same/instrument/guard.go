// Package instrument makes the overlays of unheap same: the agent and its guard in
// the standard library, and probes and recorded calls in the user's code.
package instrument

import (
	"bytes"
	"embed"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/unheap/unheap/internal/code/edit"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/verify/same/agent"
)

//go:embed inject
var injected embed.FS

// A hook is code that goes at the start of a function of the standard library. In
// a file of assembly, it goes at the start of each.
type hook struct{ file, function, code string }

// hooks returns those that put the guard before every way out of the process.
// Windows makes its system calls as calls of C. Only Linux lets any through: a
// write to standard error, which is unheap's, the question whether that is a
// terminal, and a request for random bytes.
func hooks(goos, goarch string) ([]hook, error) {
	all := []hook{
		{"runtime/malloc.go", "mallocgc", "if size > unheapLarge { unheapCharge(size) }"},
		{"runtime/cgocall.go", "cgocall", "UnheapStop()"},
	}
	getrandom := map[string]int{"amd64": 318, "arm": 384, "arm64": 278, "loong64": 278, "ppc64le": 359, "riscv64": 278}[goarch]
	switch {
	case goos == "windows":
		return all, nil
	case goos == "darwin":
		return append(all,
			hook{"runtime/sys_darwin.go", "syscall_rawsyscalln", "UnheapStop()"},
			hook{"runtime/sys_darwin.go", "crypto_x509_syscall", "UnheapStop()"},
			// syscall.Syscall and its kin do not go through libc.
			hook{"syscall/asm_darwin_" + goarch + ".s", "", "CALL runtime·UnheapStop<ABIInternal>(SB)"},
		), nil
	case goos == "linux" && getrandom != 0: // on 386 and s390x, sockets go through assembly
		return append(all,
			hook{"syscall/syscall_linux.go", "RawSyscall6", fmt.Sprintf("if !(a1 == 2 && (trap == SYS_WRITE || trap == SYS_IOCTL && a2 == TCGETS) || trap == %d) { unheapruntime.UnheapStop() }", getrandom)},
			hook{"syscall/syscall_linux.go", "AllThreadsSyscall", "unheapruntime.UnheapStop()"},
			hook{"syscall/syscall_linux.go", "AllThreadsSyscall6", "unheapruntime.UnheapStop()"},
			hook{"syscall/exec_unix.go", "forkExec", "unheapruntime.UnheapStop()"},
		), nil
	}
	return nil, fmt.Errorf("unheap same cannot stop system calls on %s/%s; run it on macOS, Windows, or Linux on amd64 or arm64", goos, goarch)
}

// Library returns the files that add the agent and the guard to the standard library.
func Library(tool *gotool.Tool) (gotool.Overlay, error) {
	all, err := hooks(tool.GOOS, tool.GOARCH)
	if err != nil {
		return nil, err
	}
	overlay := gotool.Overlay{}
	for _, h := range all {
		path := tool.StdDir(h.file)
		src, err := tool.UserOverlay().With(overlay).ReadFile(path)
		if err == nil {
			overlay[path], err = h.insert(src)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot guard the system calls of %s; upgrade unheap: %w", tool.Version, err)
		}
	}
	for pkg, name := range map[string]string{"runtime": "runtime.go", agent.Path: "agent.go"} {
		src, _ := injected.ReadFile("inject/" + name) // it is embedded
		// The constraint keeps these files out of unheap's own build.
		overlay[filepath.Join(tool.StdDir(pkg), "unheap_guard.go")] = bytes.Replace(src, []byte("//go:build ignore"), []byte("//go:build gc"), 1)
	}
	files, _ := fs.Glob(agent.Source, "*.go") // the pattern is good
	for _, name := range files {
		if name != "source.go" && !strings.HasSuffix(name, "_test.go") {
			overlay[filepath.Join(tool.StdDir(agent.Path), name)], _ = agent.Source.ReadFile(name)
		}
	}
	return overlay, nil
}

var assemblyFunction = regexp.MustCompile(`(?m)^TEXT\s.*\n`)

func (h hook) insert(src []byte) ([]byte, error) {
	if h.function == "" && assemblyFunction.Match(src) {
		return assemblyFunction.ReplaceAll(src, []byte("${0}\t"+h.code+"\n")), nil
	}
	tree, err := parser.ParseFile(token.NewFileSet(), h.file, src, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	for _, decl := range tree.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Name.Name == h.function && fn.Body != nil {
			edits := []edit.Edit{edit.Insert(int(fn.Body.Lbrace-tree.FileStart)+1, h.code+";")}
			if clause := `; import unheapruntime "runtime"`; tree.Name.Name != "runtime" && !bytes.Contains(src, []byte(clause)) {
				edits = append(edits, edit.Insert(int(tree.Name.End()-tree.FileStart), clause))
			}
			return edit.Apply(src, edits)
		}
	}
	return nil, fmt.Errorf("%s has no function %s", h.file, h.function)
}

// ownCalls matches, by a file's extension, the system calls that the guard does not
// see. x/sys/unix makes some itself, but only for what cannot fail, as getpid cannot.
var ownCalls = map[string]*regexp.Regexp{
	".s":  regexp.MustCompile(`(?m)^[^/\n]*\b(SYSCALL|SYSENTER|SVC|SWI|ECALL|INT\s+\$0x80)\b`),
	".go": regexp.MustCompile(`SyscallNoError\(`),
}

// Unguarded returns a package among some that makes system calls of its own, or "".
func Unguarded(packages []*gotool.Package) string {
	for _, p := range packages {
		if p.Standard || p.ImportPath() == "golang.org/x/sys/unix" {
			continue
		}
		entries, _ := os.ReadDir(p.Dir) // it was just compiled
		for _, e := range entries {
			pattern := ownCalls[filepath.Ext(e.Name())]
			if pattern == nil || e.IsDir() {
				continue
			}
			if src, err := os.ReadFile(filepath.Join(p.Dir, e.Name())); err != nil || pattern.Match(src) {
				return p.ImportPath()
			}
		}
	}
	return ""
}
