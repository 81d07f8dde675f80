package lsp

import (
	"path/filepath"
	"strings"

	"github.com/unheap/unheap/internal/result"
)

// A source ties the places of one document to the text that its files had.
type source struct {
	code  *result.Code
	texts map[string]*text // by path; a file's first use reads it
}

// newSource takes the buffers that were measured.
func newSource(code result.Code, buffers map[string]*text) *source {
	src := &source{&code, map[string]*text{}}
	for _, e := range code.Excerpts {
		if path := src.path(result.Place{Module: e.Module, File: e.File}); buffers[path] != nil {
			src.texts[path] = buffers[path]
		}
	}
	return src
}

// path returns "" for a place that is not on this machine.
func (src *source) path(p result.Place) string {
	if m := src.code.Module(p.Module); m != nil && m.Dir != "" && filepath.IsLocal(p.File) {
		return filepath.Join(m.Dir, filepath.FromSlash(p.File))
	}
	return ""
}

// line finds a place's line in its file's text. The file may have changed since it was
// measured, so the line must read as the document quotes it, there or in just one other place.
func (src *source) line(p result.Place, t *text) (int, bool) {
	quoted, ok := src.code.Line(p)
	if quoted = strings.TrimPrefix(quoted, byteOrderMark); !ok || t.line(p.Line-1) == quoted {
		return p.Line - 1, 0 < p.Line && p.Line <= len(t.starts)
	}
	found, count := 0, 0
	for i := range t.starts {
		if t.line(i) == quoted {
			found, count = i, count+1
		}
	}
	return found, count == 1
}

// A view finds places in the files as they are now. It is good for one answer.
type view struct {
	server *server
	now    map[string]buffer
	edits  map[[2]*text][]textEdit
}

func (s *server) newView() *view {
	return &view{s, map[string]buffer{}, map[[2]*text][]textEdit{}}
}

func (v *view) buffer(path string) buffer {
	if v.now[path].text == nil {
		v.now[path] = v.server.textOf(path)
	}
	return v.now[path]
}

// locate reports false if a place's first line has changed.
func (v *view) locate(src *source, p result.Place) (location, bool) {
	path := src.path(p)
	if path == "" {
		return location{}, false
	}
	now := v.buffer(path)
	if src.texts[path] == nil {
		src.texts[path] = readText(path)
	}
	pair := [2]*text{src.texts[path], now.text}
	if _, ok := v.edits[pair]; !ok && pair[0].content != now.content {
		v.edits[pair] = pair[0].withLF().editsTo(now.withLF())
	}
	measured, found := src.line(p, pair[0])
	first, unchanged := follow(measured, v.edits[pair])
	if !found || !unchanged {
		return location{}, false
	}
	line := now.line(first)
	at := span{now.at(first, len(line)-len(strings.TrimLeft(line, " \t"))), now.endOf(first)}
	if p.Column > 0 {
		at.Start = now.at(first, p.Column-1)
	}
	if last, unchanged := follow(measured+p.EndLine-p.Line, v.edits[pair]); p.EndLine >= p.Line && p.EndColumn > 0 && unchanged {
		at.End = now.at(last, p.EndColumn-1)
	}
	return location{now.uri, at}, true
}
