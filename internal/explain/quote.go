package explain

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/result"
)

// A quoter gathers the source and modules that a document's places refer to.
type quoter struct {
	*Explainer
	seen     map[result.Place]bool
	lines    map[*source.Location][]string
	modules  map[string]bool
	excerpts []result.Excerpt
}

func newQuoter(e *Explainer) *quoter {
	return &quoter{Explainer: e, seen: map[result.Place]bool{}, lines: map[*source.Location][]string{}, modules: map[string]bool{}}
}

func (q *quoter) site(s *result.Site) {
	q.place(s.Place)
	q.explanation(&s.Explanation)
	for _, f := range s.Via {
		q.modules[f.Module] = true
	}
	for _, c := range s.Callers {
		q.modules[c.Module] = true
	}
}

func (q *quoter) explanation(x *result.Explanation) {
	q.way(&x.Way)
	for i := range x.OtherWays {
		q.way(&x.OtherWays[i])
	}
}

func (q *quoter) way(w *result.Way) {
	q.place(w.Because)
	for _, step := range w.Flow {
		q.place(step.Place)
	}
	if w.Branch != nil {
		q.place(w.Branch.Place)
	}
}

// place quotes one line of a library, and of the user's code as much of the
// function as a reader would want around the line.
func (q *quoter) place(p result.Place) {
	const reach = 40
	key := result.Place{Module: p.Module, File: p.File, Line: p.Line}
	location := q.program.LocatePlace(p)
	if q.seen[key] || location == nil {
		return
	}
	q.seen[key], q.modules[p.Module] = true, true
	if q.lines[location] == nil {
		src, _ := q.program.Read(location) // a file that is gone is not quoted
		q.lines[location] = strings.Split(strings.ReplaceAll(string(src), "\r\n", "\n"), "\n")
	}
	first, last := p.Line, p.Line
	if q.owns(location) {
		if file := q.program.File(location); file != nil {
			if s := lineSyntax(file, &frame{Frame: result.Frame{Line: p.Line}, column: p.Column}); s.Exists() {
				around := s.Declaration().Place()
				first, last = min(first, max(around.Line, p.Line-reach)), max(last, min(around.EndLine, p.Line+reach))
			}
		}
	}
	if lines := q.lines[location]; 1 <= first && last <= len(lines) {
		q.excerpts = append(q.excerpts, result.Excerpt{Module: p.Module, File: p.File, Line: first, Lines: lines[first-1 : last]})
	}
}

func (q *quoter) addTo(code *result.Code) {
	for path := range q.modules {
		AddModule(code, q.program, path)
	}
	code.AddExcerpts(q.excerpts...)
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
