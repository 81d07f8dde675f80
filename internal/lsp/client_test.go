package lsp

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"
	"golang.org/x/tools/txtar"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/record/workload"
)

// A client speaks the protocol to a server, about a copy of testdata/module.txtar.
type client struct {
	testing.TB
	*jsonrpc2.Conn
	dir string

	mu          sync.Mutex
	texts       map[uri]*text
	diagnostics map[uri][]diagnostic
	messages    []string
	progress    []progressParams
}

func connect(t testing.TB, onSave bool) *client {
	t.Helper()
	// Neither a space nor a letter outside ASCII may stand in a URI as it is.
	c := &client{TB: t, dir: filepath.Join(t.TempDir(), "a möd"), texts: map[uri]*text{}, diagnostics: map[uri][]diagnostic{}}
	archive, err := txtar.ParseFile("testdata/module.txtar")
	c.must(err)
	files, err := txtar.FS(archive)
	c.must(err)
	c.must(os.CopyFS(c.dir, files))

	fromClient, toServer := io.Pipe()
	fromServer, toClient := io.Pipe()
	ended := make(chan error)
	go func() {
		ended <- Serve(context.Background(), fromClient, toClient, Options{OnSave: onSave, Measuring: func(*gotool.Tool) measure.Options {
			return measure.Options{Options: workload.Options{Bench: "Quick", Benchtime: "200x"}, Lives: true}
		}})
	}()
	c.Conn = jsonrpc2.NewConn(context.Background(), jsonrpc2.NewBufferedStream(stream{fromServer, toServer}, jsonrpc2.VSCodeObjectCodec{}), c)
	t.Cleanup(func() {
		c.must(c.Call(context.Background(), "shutdown", nil, nil))
		c.must(c.Notify(context.Background(), "exit", nil))
		c.must(<-ended)
		c.must(toClient.Close())
	})
	var hello initializeParams
	hello.Capabilities.Window.WorkDoneProgress = true
	c.must(c.Call(t.Context(), "initialize", hello, nil))
	return c
}

func (c *client) must(err error) {
	if c.Helper(); err != nil {
		c.Fatal(err)
	}
}

func decode[P any](req *jsonrpc2.Request) (params P) {
	_ = json.Unmarshal(*req.Params, &params) // the tests look at what came of it
	return params
}

func (c *client) Handle(ctx context.Context, conn *jsonrpc2.Conn, req *jsonrpc2.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch req.Method {
	case "textDocument/publishDiagnostics":
		p := decode[diagnosticsParams](req)
		c.diagnostics[p.URI] = p.Diagnostics
	case "window/showMessage":
		c.messages = append(c.messages, decode[messageParams](req).Message)
	case "$/progress":
		c.progress = append(c.progress, decode[progressParams](req))
	case "window/workDoneProgress/create":
		go func() { _ = conn.Reply(ctx, req.ID, nil) }()
	case "workspace/applyEdit":
		var changes []documentParams
		for file, edits := range decode[applyEditParams](req).Edit.Changes {
			for _, e := range slices.Backward(edits) {
				changes = append(changes, c.change(file, e.Range, e.NewText))
			}
		}
		go func() {
			for _, p := range changes {
				_ = conn.Notify(ctx, "textDocument/didChange", p)
			}
			_ = conn.Reply(ctx, req.ID, applyEditResult{Applied: true})
		}()
	}
}

func (c *client) about(name string) (p documentParams) {
	p.TextDocument.URI = uriOf(filepath.Join(c.dir, name))
	return p
}

func (c *client) open(name string) {
	p, t := c.about(name), readText(filepath.Join(c.dir, name))
	c.mu.Lock()
	c.texts[p.TextDocument.URI], p.TextDocument.Text = t, t.content
	c.mu.Unlock()
	c.must(c.Notify(c.Context(), "textDocument/didOpen", p))
}

func (c *client) change(file uri, at span, with string) (p documentParams) {
	p.TextDocument.URI, p.ContentChanges = file, []contentChange{{&at, with}}
	c.texts[file] = c.texts[file].replace(at, with)
	return p
}

// find returns the first place where an open file has some text.
func (c *client) find(name, part string) span {
	c.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.texts[c.about(name).TextDocument.URI]
	at := strings.Index(t.content, part)
	if at < 0 {
		c.Fatalf("%s lacks %q:\n%s", name, part, t.content)
	}
	return span{t.position(at), t.position(at + len(part))}
}

func (c *client) edit(name, old, with string) {
	c.Helper()
	at := c.find(name, old)
	c.mu.Lock()
	p := c.change(c.about(name).TextDocument.URI, at, with)
	c.mu.Unlock()
	c.must(c.Notify(c.Context(), "textDocument/didChange", p))
}

func (c *client) run(cmd command) error {
	return c.Call(c.Context(), "workspace/executeCommand", cmd, nil)
}

func (c *client) measure(name string, workloads ...string) error {
	return c.run(command{Command: measureCommand, Arguments: append([]string{string(c.about(name).TextDocument.URI)}, workloads...)})
}

func ask[R any](c *client, method, name string, at *span) (answer R) {
	c.Helper()
	p := c.about(name)
	if p.Range = at; at != nil {
		p.Position = at.Start
	}
	c.must(c.Call(c.Context(), "textDocument/"+method, p, &answer))
	return answer
}

// wantHint checks the hints on the line that has some text.
func (c *client) wantHint(name, part, want string) {
	c.Helper()
	var labels []string
	for _, hint := range ask[[]inlayHint](c, "inlayHint", name, new(c.find(name, part))) {
		labels = append(labels, hint.Label)
	}
	if got := strings.Join(labels, " | "); got != want {
		c.Errorf("the hint at %s is %q, want %q", part, got, want)
	}
}

// await waits for what a job in the background brings about.
func (c *client) await(what string, happened func() bool) {
	c.Helper()
	for deadline := time.Now().Add(5 * time.Minute); ; time.Sleep(20 * time.Millisecond) {
		c.mu.Lock()
		done := happened()
		c.mu.Unlock()
		if done {
			return
		} else if time.Now().After(deadline) {
			c.Fatalf("no %s came", what)
		}
	}
}

// diagnostic waits for one that starts where a file has some text.
func (c *client) diagnostic(name, part string) (found diagnostic) {
	c.Helper()
	line := c.find(name, part).Start.Line
	c.await("diagnostic at "+part, func() bool {
		list := c.diagnostics[c.about(name).TextDocument.URI]
		i := slices.IndexFunc(list, func(d diagnostic) bool { return d.Range.Start.Line == line })
		if i >= 0 {
			found = list[i]
		}
		return i >= 0
	})
	return found
}
