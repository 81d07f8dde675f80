package heapprofile_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	httppprof "net/http/pprof"
	"os"
	"path/filepath"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/unheap/unheap/internal/cli"
	"github.com/unheap/unheap/internal/record/heapprofile"
)

func expectRefusal(t *testing.T, want string, args ...string) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if status := cli.Main(append([]string{"profile"}, args...), nil, &stdout, &stderr); status != 2 || stdout.Len() > 0 || !strings.Contains(stderr.String(), want) {
		t.Errorf("%q: exit status %d and %q, want 2 and %q", args, status, &stderr, want)
	}
	expectNoSecret(t, stderr.String())
}

// repeated returns a small profile whose samples share one location of many lines.
func repeated(t *testing.T, samples, lines int, function string) []byte {
	fn := &profile.Function{ID: 1, Name: function}
	location := []*profile.Location{{ID: 1, Line: slices.Repeat([]profile.Line{{Function: fn}}, lines)}}
	p := &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "alloc_space"}}, Function: []*profile.Function{fn}, Location: location,
		Sample: slices.Repeat([]*profile.Sample{{Location: location, Value: []int64{1}}}, samples),
	}
	var data bytes.Buffer
	check(t, p.Write(&data))
	return data.Bytes()
}

func TestBadFiles(t *testing.T) {
	own := func(name string, debug int) []byte {
		var data bytes.Buffer
		check(t, pprof.Lookup(name).WriteTo(&data, debug))
		return data.Bytes()
	}
	var cpu, huge bytes.Buffer
	check(t, pprof.StartCPUProfile(&cpu))
	pprof.StopCPUProfile()
	zip := gzip.NewWriter(&huge)
	_, err := zip.Write(make([]byte, 1<<20))
	check(t, err)
	check(t, zip.Close())

	heap := own("heap", 0)
	for want, content := range map[string][]byte{
		"is truncated":                      heap[:len(heap)/2],
		"is empty":                          nil,
		"is not a pprof profile":            []byte("package main\n"),
		"is a CPU profile":                  cpu.Bytes(),
		"is a goroutine profile":            own("goroutine", 0),
		"is a mutex or block profile":       own("mutex", 0),
		"take it again without debug=1":     own("heap", 1),
		"is an execution trace":             []byte("go 1.26 trace\x00\x00\x00"),
		"read it with `unheap show`":        []byte(`{"format": 1}`),
		"limit of 1000000 samples":          bytes.Repeat([]byte("\x12\x00"), 1_000_001),
		"limit of 10000000 labels":          append([]byte("\x12\x80\x80\x80\x0a"), bytes.Repeat([]byte("\x1a\x00"), 10<<20)...),
		"limit of 10000000 frames":          repeated(t, 10_001, 1000, "f"),
		"limit of 2000 frames in one":       repeated(t, 1, 2001, "f"),
		"of names on its lines":             repeated(t, 1, 300, strings.Repeat("f", 1<<20)),
		"over the limit of 128 MiB once de": bytes.Repeat(huge.Bytes(), heapprofile.SizeLimit>>20+1),
	} {
		file := filepath.Join(t.TempDir(), "heap.pprof")
		check(t, os.WriteFile(file, content, 0o600))
		expectRefusal(t, want, file)
	}
	expectRefusal(t, "there is no file missing.pprof", "missing.pprof")
	expectRefusal(t, "is a folder", service)
	expectRefusal(t, "needs a file or an address")
	expectRefusal(t, "a file cannot be asked", "-seconds=5", "heap.pprof")
	expectRefusal(t, "-sort cpu needs", "-sort=cpu", "heap.pprof")
}

func TestBadServers(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/debug/pprof/", httppprof.Index)
	mux.HandleFunc("/slow", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	mux.HandleFunc("/login", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "<!doctype html>") })
	mux.HandleFunc("/loop", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.URL.String(), http.StatusFound) })
	mux.HandleFunc("/short", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "1000")
		_, _ = fmt.Fprint(w, "\x1f\x8b")
	})
	mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		w.Header().Set("X-Go-Pprof", "1")
		http.Error(w, fmt.Sprint("no ", user, " ", password, " ", r.URL), http.StatusForbidden)
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	host := server.Listener.Addr().String()
	for path, want := range map[string]string{
		"/nowhere":               "answered HTTP 404 Not Found",
		"/debug/pprof/hep":       "(Unknown profile)",
		"/debug/pprof/goroutine": "is a goroutine profile",
		"/debug/pprof/profile":   "serves a CPU profile",
		"/login":                 "is a web page",
		"/loop":                  "stopped after 10 redirects",
		"/short":                 "is truncated",
		"/echo":                  "403 Forbidden (no xxxxx xxxxx /echo?xxxxx)",
	} {
		expectRefusal(t, want, "http://alice:hunter2@"+host+path+"?token=sesame")
	}
	expectRefusal(t, "timed out: no whole answer within 50ms", "-timeout=50ms", "alice:hunter2@"+host+"/slow")
	expectRefusal(t, "cannot be reached", "https://alice:hunter2@"+host+"?token=sesame")
	for _, start := range []string{"http://alice:hunter2/x@", "http://alice:hunter2%@", "ftp://alice:hunter2@"} {
		expectRefusal(t, "not a valid http or https URL", start+host)
	}
}
