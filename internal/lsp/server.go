// Package lsp is a language server that shows measurements on the lines of the code.
// It runs beside gopls, and runs the user's code only when it is asked to.
//
// Questions are answered at once, from what has been measured. Commands are jobs,
// which run one at a time.
package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/result"
)

// Options configure a server.
type Options struct {
	BuildFlags []string
	// Measuring says how to measure a whole package.
	Measuring func(*gotool.Tool) measure.Options
	// OnSave measures a package whenever one of its files is saved.
	OnSave bool
}

// ErrNoShutdown means that the client said exit, went away or sent what is no message, before it said shutdown.
var ErrNoShutdown = errors.New("the editor ended the server without a shutdown")

type server struct {
	Options
	conn *jsonrpc2.Conn
	jobs jobs

	// mu guards the rest. The loop that reads messages holds it for each.
	mu       sync.Mutex
	client   clientCapabilities
	shutDown bool
	// open holds the editor's buffers, by path.
	open       map[string]buffer
	lastOpened string
	runs       map[result.ID]*run
	// measurements counts the results that runs have come from.
	measurements int
	// vetted holds vet's findings, and picked the workload that was last asked for, by folder.
	vetted map[string][]remark
	picked map[string]string
	// published holds the diagnostics that the client has.
	published map[uri][]diagnostic
}

type buffer struct {
	uri uri
	*text
}

type stream struct {
	io.Reader
	io.Writer
}

func (stream) Close() error { return nil }

// Serve answers a client until it says exit or goes away, or ctx ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer, opts Options) error {
	s := &server{
		Options: opts, open: map[string]buffer{}, runs: map[result.ID]*run{},
		vetted: map[string][]remark{}, picked: map[string]string{}, published: map[uri][]diagnostic{},
	}
	s.jobs.start(ctx)
	s.mu.Lock()
	s.conn = jsonrpc2.NewConn(ctx, jsonrpc2.NewBufferedStream(stream{in, out}, jsonrpc2.VSCodeObjectCodec{}), s)
	s.mu.Unlock()
	<-s.conn.DisconnectNotify()
	s.jobs.stop()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.shutDown {
		return ErrNoShutdown
	}
	return nil
}

// Handle takes one message. It must not wait for the client, whose answers come the same way.
func (s *server) Handle(ctx context.Context, _ *jsonrpc2.Conn, req *jsonrpc2.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func() {
		// A fault in one answer must not cost the user their measurements.
		if fault := recover(); fault != nil {
			s.fail(ctx, req, jsonrpc2.CodeInternalError, fmt.Errorf("unheap failed on %s: %v", req.Method, fault))
		}
	}()
	switch req.Method {
	case "initialize":
		answer(ctx, s, req, s.initialize)
	case "shutdown":
		s.shutDown = true
		_ = s.conn.Reply(ctx, req.ID, nil) // a client that is gone ends Serve
	case "exit":
		_ = s.conn.Close()
	case "textDocument/didOpen":
		hear(ctx, s, req, s.didOpen)
	case "textDocument/didChange":
		hear(ctx, s, req, s.didChange)
	case "textDocument/didSave":
		hear(ctx, s, req, s.didSave)
	case "textDocument/didClose":
		hear(ctx, s, req, s.didClose)
	case "textDocument/codeLens":
		answer(ctx, s, req, s.codeLenses)
	case "textDocument/codeAction":
		answer(ctx, s, req, s.codeActions)
	case "textDocument/inlayHint":
		answer(ctx, s, req, s.inlayHints)
	case "textDocument/hover":
		answer(ctx, s, req, s.hover)
	case "workspace/executeCommand":
		hear(ctx, s, req, func(p commandParams) { s.execute(ctx, req, p) })
	case "$/cancelRequest":
		hear(ctx, s, req, func(p cancelParams) { s.jobs.cancel(jobName("request " + p.ID.String())) })
	case "window/workDoneProgress/cancel":
		hear(ctx, s, req, func(p progressParams) { s.jobs.cancel(jobName("progress " + string(p.Token))) })
	default:
		s.fail(ctx, req, jsonrpc2.CodeMethodNotFound, fmt.Errorf("unheap has no method %s", req.Method))
	}
}

// hear passes a message's parameters to f.
func hear[P any](ctx context.Context, s *server, req *jsonrpc2.Request, f func(P)) {
	var params P
	if req.Params != nil {
		if err := json.Unmarshal(*req.Params, &params); err != nil {
			s.fail(ctx, req, jsonrpc2.CodeInvalidParams, err)
			return
		}
	}
	f(params)
}

// answer replies with what f returns.
func answer[P, R any](ctx context.Context, s *server, req *jsonrpc2.Request, f func(P) R) {
	hear(ctx, s, req, func(params P) { _ = s.conn.Reply(ctx, req.ID, f(params)) })
}

func (s *server) fail(ctx context.Context, req *jsonrpc2.Request, code int64, err error) {
	if !req.Notif {
		_ = s.conn.ReplyWithError(ctx, req.ID, &jsonrpc2.Error{Code: code, Message: err.Error()})
	}
}

func notify[P any](s *server, method string, params P) {
	_ = s.conn.Notify(s.jobs.ctx, method, params)
}

// tell shows the user a message.
func (s *server) tell(level severity, message string) {
	notify(s, "window/showMessage", messageParams{level, "unheap: " + message})
}

func (s *server) initialize(p initializeParams) (r initializeResult) {
	s.client, r.ServerInfo.Name = p.Capabilities, "unheap"
	c := &r.Capabilities
	c.TextDocumentSync.OpenClose, c.TextDocumentSync.Change, c.TextDocumentSync.Save = true, incrementalSync, true
	c.Hover, c.InlayHint, c.CodeAction = true, true, true
	c.ExecuteCommand.Commands, c.ExecuteCommand.WorkDoneProgress = slices.Sorted(maps.Keys(s.commands())), true
	return r
}

func (s *server) didOpen(p documentParams) {
	path := p.TextDocument.URI.path()
	if filepath.Ext(path) != ".go" {
		return
	}
	s.open[path] = buffer{p.TextDocument.URI, newText(p.TextDocument.Text)}
	s.lastOpened = path
	if _, ok := s.vetted[filepath.Dir(path)]; !ok {
		s.vetLater(filepath.Dir(path))
	}
	s.publish()
}

func (s *server) didChange(p documentParams) {
	path := p.TextDocument.URI.path()
	b, ok := s.open[path]
	if !ok {
		return
	}
	for _, change := range p.ContentChanges {
		if change.Range == nil {
			b.text = newText(change.Text)
		} else {
			b.text = b.replace(*change.Range, change.Text)
		}
	}
	s.open[path] = b
	s.publish()
}

func (s *server) didSave(p documentParams) {
	path := p.TextDocument.URI.path()
	if _, ok := s.open[path]; !ok {
		return
	}
	if dir := filepath.Dir(path); s.OnSave {
		s.measureLater(dir)
	} else {
		s.vetLater(dir)
	}
}

func (s *server) didClose(p documentParams) {
	delete(s.open, p.TextDocument.URI.path())
	s.publish()
}

// textOf returns a file as the user sees it.
func (s *server) textOf(path string) buffer {
	if b, ok := s.open[path]; ok {
		return b
	}
	return buffer{uriOf(path), readText(path)}
}
