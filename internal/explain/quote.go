package explain

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/result"
)

// Quote adds the source at some places to code, with their modules: one line of
// a library, and of the user's code as much of the function as a reader would want.
func (e *Explainer) Quote(code *result.Code, places []result.Place) {
	const reach = 40
	seen, files := map[result.Place]bool{}, map[*source.Location][]string{}
	var excerpts []result.Excerpt
	for _, p := range places {
		key, location := result.Place{Module: p.Module, File: p.File, Line: p.Line}, e.program.LocatePlace(p)
		if seen[key] || location == nil {
			continue
		}
		seen[key] = true
		if files[location] == nil {
			AddModule(code, e.program, p.Module)
			src, _ := e.program.Read(location) // a file that is gone is not quoted
			files[location] = strings.Split(strings.ReplaceAll(string(src), "\r\n", "\n"), "\n")
		}
		first, last := p.Line, p.Line
		if e.owns(location) && e.program.File(location) != nil {
			if s := lineSyntax(e.program.File(location), p.Line, p.Column); s.Exists() {
				around := s.Declaration().Place()
				first, last = min(first, max(around.Line, p.Line-reach)), max(last, min(around.EndLine, p.Line+reach))
			}
		}
		if lines := files[location]; 1 <= first && last <= len(lines) {
			excerpts = append(excerpts, result.Excerpt{Module: p.Module, File: p.File, Line: first, Lines: lines[first-1 : last]})
		}
	}
	code.AddExcerpts(excerpts...)
}

// AddModule describes one of the program's modules in code.
func AddModule(code *result.Code, program *source.Program, path string) {
	m, ok := program.Module(path)
	if !ok || code.Module(path) != nil {
		return
	}
	for dir := m.Dir; m.Main && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			folder, _ := filepath.Rel(dir, m.Dir) // dir is an ancestor
			m.Folder = filepath.ToSlash(folder)
			break
		}
	}
	code.AddModule(m)
}
