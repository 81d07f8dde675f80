package heapprofile_test

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/unheap/unheap/internal/cli"
	"github.com/unheap/unheap/internal/result"
)

const service = "testdata/service"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// explained is what one command made of some profiles.
type explained struct {
	*result.Workload
	warnings, output string
}

func explain(t *testing.T, dir string, args ...string) explained {
	t.Helper()
	file := filepath.Join(t.TempDir(), "r.json")
	var output bytes.Buffer
	if status := cli.Main(append([]string{"profile", "-C", dir, "-o", file}, args...), nil, &output, &output); status != 0 {
		t.Fatalf("exit status %d:\n%s", status, &output)
	}
	r, err := result.Load(file)
	check(t, err)
	saved, err := os.ReadFile(file)
	check(t, err)
	w := r.Workloads[0]
	if r.Exact || w.Exact || w.Counted != nil || w.Kind != result.Profile || !strings.Contains(output.String(), "estimated from samples") {
		t.Errorf("the result is not labelled as sampled:\n%s", &output)
	}
	return explained{w, strings.Join(r.Warnings, "\n"), output.String() + string(saved)}
}

// site returns the site of a function with the most bytes.
func (e explained) site(function string) (found result.Site) {
	for _, s := range e.Sites {
		if strings.HasSuffix(s.Function, "."+function) && s.Bytes > found.Bytes {
			found = *s
		}
	}
	return found
}

func (e explained) expect(t *testing.T, function, where, expr string, cause result.Cause) {
	t.Helper()
	if s := e.site(function); s.In(s.File) != where || s.Expr != expr || s.Cause != cause {
		t.Errorf("%s has %q at %q, %s; want %q at %q, %s\n%s", function, s.Expr, s.In(s.File), s.Cause, expr, where, cause, e.warnings)
	}
}

// serve starts the service under load, and returns its address.
func serve(t *testing.T) string {
	binary := filepath.Join(t.TempDir(), "server.exe")
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, "./cmd/server")
	build.Dir = service
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
	server := exec.CommandContext(t.Context(), binary)
	_, err := server.StdinPipe()
	check(t, err)
	stdout, err := server.StdoutPipe()
	check(t, err)
	check(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // the context has killed it
	address, err := bufio.NewReader(stdout).ReadString('\n')
	check(t, err)
	return strings.TrimSpace(address)
}

func get(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}

// copyService returns a copy of the module, with pairs of old and new text
// replaced in store.go.
func copyService(t *testing.T, edits ...string) string {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(service)))
	file := filepath.Join(dir, "store", "store.go")
	src, err := os.ReadFile(file)
	check(t, err)
	check(t, os.WriteFile(file, []byte(strings.NewReplacer(edits...).Replace(string(src))), 0o600))
	return dir
}

func TestService(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds a service several times")
	}
	t.Parallel()
	address := serve(t)
	for range 200 {
		_, err := get(t.Context(), "http://"+address+"/work")
		check(t, err)
	}
	data, err := get(t.Context(), "http://"+address+"/debug/pprof/heap?gc=1")
	check(t, err)
	saved := filepath.Join(t.TempDir(), "heap")
	check(t, os.WriteFile(saved, data, 0o600))

	t.Run("delta under load", func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go func() {
			for ctx.Err() == nil {
				_, _ = get(ctx, "http://"+address+"/work") // the last one is cancelled
			}
		}()
		e := explain(t, service, "-seconds=1", "http://alice:hunter2@"+address+"?token=sesame")
		e.expect(t, "NewPage", "store/store.go:13:10", "&Page{}", result.Returned)
		e.expect(t, "main", "cmd/server/main.go:24:10", "make([]byte, 200_000)", result.TooLarge)
		hottest := slices.MaxFunc(e.Sites, func(a, b *result.Site) int { return int(a.Bytes - b.Bytes) })
		if hottest.Expr != "&Page{}" || e.site("Warm").Count != 0 || e.Sampling.DurationNs == 0 || e.warnings != "" || e.Package != "example.com/service/cmd/server" {
			t.Errorf("the delta is wrong:\n%s", e.output)
		}
		expectNoSecret(t, e.output)
	})
	t.Run("live memory", func(t *testing.T) {
		e := explain(t, service, "-inuse", saved)
		e.expect(t, "Warm", "store/store.go:23:12", "make([]byte, 1<<20)", result.TooLarge)
		if e.site("NewPage").Bytes > e.site("Warm").Bytes {
			t.Errorf("dead pages count as live:\n%s", e.output)
		}
	})
	t.Run("one sample type", func(t *testing.T) { testOneType(t, data, explain(t, service, saved).site("NewPage")) })
	t.Run("built elsewhere", func(t *testing.T) { testElsewhere(t, data) })
	t.Run("vendored", func(t *testing.T) { testVendored(t, saved) })
	t.Run("moved", func(t *testing.T) {
		e := explain(t, copyService(t, "var kept", "var first = &Page{}\n\nvar kept"), saved)
		e.expect(t, "NewPage", "store/store.go:15:10", "&Page{}", result.Returned)
		if !strings.Contains(e.warnings, "lines were followed to where they are now in store.NewPage") {
			t.Errorf("the warnings are %q", e.warnings)
		}
	})
	t.Run("edited", func(t *testing.T) {
		// Another page now stands on the old one's line, and Warm has lost its block.
		e := explain(t, copyService(t, "\tpage := &Page{}", "\tspare = &Page{}\n\tpage := &Page{}",
			"var kept [][]byte", "var kept, spare = [][]byte{}, new(Page)", "make([]byte, 1<<20)", "spare.Data[:]"), saved)
		e.expect(t, "NewPage", "store/store.go", "", result.Unknown)
		e.expect(t, "Warm", "store/store.go", "", result.Unknown)
		e.expect(t, "main", "cmd/server/main.go:24:10", "make([]byte, 200_000)", result.TooLarge)
		if !strings.Contains(e.warnings, "no line is blamed in store.NewPage, store.Warm") {
			t.Errorf("the warnings are %q", e.warnings)
		}
	})
}

func testOneType(t *testing.T, data []byte, whole result.Site) {
	only := func(column int, sizes bool) explained {
		p, err := profile.ParseData(data)
		check(t, err)
		p.SampleType, p.DefaultSampleType = p.SampleType[column:column+1], ""
		for _, s := range p.Sample {
			if s.Value = s.Value[column : column+1]; !sizes {
				s.NumLabel, s.NumUnit = nil, nil
			}
		}
		return explain(t, service, write(t, p))
	}
	for column := range 2 {
		if s := only(column, true).site("NewPage"); s.Place != whole.Place || s.Count*100/whole.Count < 99 || s.Count*100/whole.Count > 101 || s.Bytes*100/whole.Bytes < 99 {
			t.Errorf("column %d gives %d of %d B, want %d of %d B", column, s.Count, s.Bytes, whole.Count, whole.Bytes)
		}
	}
	live := only(3, false)
	if live.Name != "in-use" || live.Sampling.Lacks != result.Counts || live.site("Warm").Line != 23 || !strings.Contains(live.output, "? objects") {
		t.Errorf("live bytes without sizes give:\n%s", live.output)
	}
}

func write(t *testing.T, p *profile.Profile) string {
	f, err := os.CreateTemp(t.TempDir(), "")
	check(t, err)
	check(t, p.Write(f))
	check(t, f.Close())
	return f.Name()
}

// TestProfileWrittenUnderRun has the recorder's lines, which encode columns.
func TestProfileWrittenUnderRun(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds a service several times")
	}
	t.Parallel()
	dir := copyService(t)
	check(t, os.WriteFile(filepath.Join(dir, "cmd", "tool", "main.go"), []byte(`package main

import (
	"os"
	"runtime"
	"runtime/pprof"

	"example.com/service/store"
)

func main() {
	store.Warm()
	runtime.GC()
	f, _ := os.Create("heap")
	pprof.WriteHeapProfile(f)
}
`), 0o600))
	var output bytes.Buffer
	if status := cli.Main([]string{"run", "-C", dir, "./cmd/tool"}, nil, &output, &output); status != 0 {
		t.Fatalf("exit status %d:\n%s", status, &output)
	}
	e := explain(t, dir, "heap")
	if e.expect(t, "Warm", "store/store.go:23:12", "make([]byte, 1<<20)", result.TooLarge); e.warnings != "" {
		t.Error(e.warnings)
	}
}

// The cases hold every kind of allocation, also those that the compiler makes up.
func TestUnchangedSourceFits(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the cases twice")
	}
	t.Parallel()
	const cases = "../../explain/testdata/cases"
	heap := filepath.Join(t.TempDir(), "heap")
	cmd := exec.CommandContext(t.Context(), "go", "test", "-bench=.", "-benchtime=5x", "-memprofilerate=1", "-memprofile="+heap, "-o="+heap+".test")
	cmd.Dir = cases
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
	if e := explain(t, cases, heap); e.warnings != "" {
		t.Error(e.warnings)
	}
}

// testElsewhere renames the files as other builds would, which saves compiling
// the standard library again for each, and has all the profiles added up.
func testElsewhere(t *testing.T, data []byte) {
	here, err := filepath.Abs(service)
	check(t, err)
	var files []string
	var bytes int64
	for _, root := range []string{"example.com/service", "/src", "C:/ci/app/vendor/example.com/service", "/go/pkg/mod/example.com/service@v1.2.3"} {
		p, err := profile.ParseData(data)
		check(t, err)
		for _, fn := range p.Function {
			if rest, own := strings.CutPrefix(fn.Filename, filepath.ToSlash(here)); own {
				fn.Filename = root + rest
			} else if i := strings.LastIndex(fn.Filename, "/src/"); i >= 0 && root[0] == '/' {
				fn.Filename = "/opt/go" + fn.Filename[i:]
			} else if i >= 0 {
				fn.Filename = fn.Filename[i+len("/src/"):]
			}
		}
		for _, s := range p.Sample {
			if strings.HasSuffix(s.Location[0].Line[0].Function.Name, ".NewPage") {
				bytes += s.Value[1]
			}
		}
		files = append(files, write(t, p))
	}
	e := explain(t, service, append(files, "./...")...)
	e.expect(t, "NewPage", "store/store.go:13:10", "&Page{}", result.Returned)
	e.expect(t, "main", "cmd/server/main.go:24:10", "make([]byte, 200_000)", result.TooLarge)
	if got := e.site("NewPage").Bytes; got != bytes || e.warnings != "" {
		t.Errorf("the site has %d bytes of %d, with warnings %q", got, bytes, e.warnings)
	}
}

// testVendored makes package store a dependency, which is then a library.
func testVendored(t *testing.T, saved string) {
	dir := copyService(t)
	check(t, os.WriteFile(filepath.Join(dir, "store", "go.mod"), []byte("module example.com/service/store\ngo 1.26\n"), 0o600))
	check(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module example.com/service\ngo 1.26\n"+
		"require example.com/service/store v1.0.0\nreplace example.com/service/store => ./store\n"), 0o600))
	vendor := exec.Command("go", "mod", "vendor")
	vendor.Dir = dir
	check(t, vendor.Run())
	e := explain(t, dir, saved)
	e.expect(t, "main", "cmd/server/main.go:22:4", "store.NewPage(byte(i))", result.Library)
	if s := e.site("main"); s.Type != "store.Page" || e.warnings != "" {
		t.Errorf("the library allocates %s, with warnings %q", s.Type, e.warnings)
	}
}

func expectNoSecret(t *testing.T, output string) {
	t.Helper()
	for _, secret := range []string{"alice", "hunter2", "sesame"} {
		if strings.Contains(output, secret) {
			t.Errorf("the output gives away %s:\n%s", secret, output)
		}
	}
}
