package source

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/unheap/unheap/internal/result"
)

// Quote adds the source at some places to code, with their modules. extent
// gives the lines to quote for a place.
func (p *Program) Quote(code *result.Code, places []result.Place, extent func(result.Place) (first, last int)) {
	seen, files := map[result.Place]bool{}, map[*Location][]string{}
	var excerpts []result.Excerpt
	for _, at := range places {
		key, location := result.Place{Module: at.Module, File: at.File, Line: at.Line}, p.LocatePlace(at)
		if seen[key] || location == nil {
			continue
		}
		seen[key] = true
		if files[location] == nil {
			p.AddModule(code, at.Module)
			src, _ := p.Read(location) // a file that is gone is not quoted
			files[location] = strings.Split(strings.ReplaceAll(string(src), "\r\n", "\n"), "\n")
		}
		if first, last := extent(at); 1 <= first && last <= len(files[location]) {
			excerpts = append(excerpts, result.Excerpt{Module: at.Module, File: at.File, Line: first, Lines: files[location][first-1 : last]})
		}
	}
	code.AddExcerpts(excerpts...)
}

// AddModule describes one of the program's modules in code.
func (p *Program) AddModule(code *result.Code, path string) {
	m, ok := p.Module(path)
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
