package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/unheap/unheap/internal/result"
)

var update = flag.Bool("update", false, "rewrite the golden files in testdata/script")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"unheap": main, "wrap": wrap})
}

// TestScripts runs each file of testdata/script: a small module, the commands
// that a user types, and what they print.
func TestScripts(t *testing.T) {
	settings := goSettings(t)
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, settings...)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": status, "summary": summary, "replace": replace, "empty": empty,
		},
		Condition: condition,
	})
}

// condition adds [wine], which holds under .ci/wine.
func condition(name string) (bool, error) {
	if name != "wine" {
		return false, fmt.Errorf("unknown condition %q", name)
	}
	return runtime.GOOS == "windows" && os.Getenv("WINEDEBUG") != "", nil
}

// goSettings lets scripts share this go command and its caches. REPO is the
// root of this repository.
func goSettings(t *testing.T) []string {
	names := []string{"GOCACHE", "GOMODCACHE", "GOPATH", "GOPROXY", "GOSUMDB", "GONOSUMDB", "GOTOOLCHAIN", "CGO_ENABLED", "GOOS", "GOARCH", "GOVERSION"}
	out, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	if err != nil {
		t.Fatalf("go env: %v", err)
	}
	repo, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	settings := []string{"GOFLAGS=", "REPO=" + repo}
	if cache, err := os.UserCacheDir(); err == nil {
		settings = append(settings, "XDG_CACHE_HOME="+cache, "LocalAppData="+cache)
	}
	for i, value := range strings.Split(string(out), "\n")[:len(names)] {
		settings = append(settings, names[i]+"="+value)
	}
	return settings
}

// status runs a command that must end with the given exit status:
//
//	status 2 unheap ./missing
func status(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N command [arguments]")
	}
	got := "0"
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		got = strings.TrimPrefix(err.Error(), "exit status ")
	}
	if got != args[0] {
		ts.Fatalf("exit status is %s, want %s", got, args[0])
	}
}

// replace edits a file, in which the pattern must match:
//
//	replace unheap.toml '^ops = 2$' 'ops = 3'
func replace(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 {
		ts.Fatalf("usage: replace file pattern replacement")
	}
	pattern, text := regexp.MustCompile("(?m)"+args[1]), ts.ReadFile(args[0])
	if !pattern.MatchString(text) {
		ts.Fatalf("no match for %q in %s", args[1], args[0])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(pattern.ReplaceAllString(text, args[2])), 0o666))
}

// empty fails if a folder holds anything.
func empty(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: empty folder")
	}
	entries, err := os.ReadDir(ts.MkAbs(args[0]))
	if ts.Check(err); len(entries) > 0 {
		ts.Fatalf("%s holds %v", args[0], entries)
	}
}

// ownConsole keeps a Ctrl-C on Windows from reaching the tests themselves.
var ownConsole *syscall.SysProcAttr

// wrap is a program that runs a command with WRAPPED=yes, and on Windows in a console of its own.
func wrap() {
	cmd := exec.Command(os.Args[1], os.Args[2:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env, cmd.SysProcAttr = append(os.Environ(), "WRAPPED=yes"), ownConsole
	if err := cmd.Run(); cmd.ProcessState == nil {
		log.Fatal(err)
	}
	os.Exit(cmd.ProcessState.ExitCode())
}

// summary prints a saved result with one line for each workload and site, for
// stdout to match:
//
//	BenchmarkX: benchmark ok procs=2 n=1000 allocs=2 steady=2 bytes=53 unaccounted=0 exact=true
//	BenchmarkX: p.go:14:8 new(T) | p.T | returned [] because p.go:15:9 | 1/op steady=true
func summary(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: summary result.json")
	}
	r, err := result.Load(ts.MkAbs(args[0]))
	ts.Check(err)
	var out strings.Builder
	for _, w := range r.Workloads {
		fmt.Fprintf(&out, "%s: %s %s procs=%d n=%d allocs=%v steady=%v bytes=%.0f unaccounted=%d exact=%v\n",
			w.Name, w.Kind, w.Status, w.Procs, w.N, w.AllocsPerOp, w.SteadyAllocsPerOp, w.BytesPerOp, w.Unaccounted(), w.Exact)
		for _, s := range w.Sites {
			fmt.Fprintf(&out, "%s: %s %s | %s | %s %v because %s | %v/op steady=%v\n",
				w.Name, s.In(s.File), s.Expr, s.Type, s.Cause, s.Also, s.Because.In(s.Because.File), s.AllocsPerOp, s.Steady)
		}
	}
	_, err = fmt.Fprint(ts.Stdout(), out.String())
	ts.Check(err)
}
