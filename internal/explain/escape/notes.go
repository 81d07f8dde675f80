package escape

import (
	"go/token"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/gotool"
)

// Notes are the facts about a program. Each package's are parsed when first
// asked for.
type Notes struct {
	program *source.Program
	log     *gotool.Log
	decode  func(line, column int) (int, int)

	table  Table
	loaded map[string]bool
	byBase map[string][]string // the program's files, by base name
}

// NewNotes reads the log of the build that made the program. decode turns the
// positions that the compiler saw into those of the program's text.
func NewNotes(program *source.Program, log *gotool.Log, decode func(line, column int) (int, int)) *Notes {
	n := &Notes{program: program, log: log, decode: decode, table: Table{}, loaded: map[string]bool{}, byBase: map[string][]string{}}
	for _, pkg := range program.Graph.All {
		if program.Listed(pkg.ImportPath()) == pkg {
			for _, file := range pkg.Files() {
				n.byBase[filepath.Base(file)] = append(n.byBase[filepath.Base(file)], file)
			}
		}
	}
	return n
}

// Load parses a package's facts. Those about a generic function come with the
// package that instantiates it, which a caller must therefore load.
func (n *Notes) Load(pkg *gotool.Package) {
	if n.loaded[pkg.ID] {
		return
	}
	n.loaded[pkg.ID] = true
	files := map[string]string{}
	resolve := func(printed string) string {
		file, ok := files[printed]
		if !ok {
			file = n.resolve(pkg, printed)
			files[printed] = file
		}
		return file
	}
	n.table.Parse(n.log.Section(pkg.ID), func(printed Printed) (pos Pos, ok bool) {
		pos.Line, pos.Column = n.decode(printed.Line, printed.Column)
		// The directives of cgo and of the recorder lead to the source. Any other leads away.
		if actual := printed.Actual; actual.File != "" && pos.Line == printed.Line {
			if actual.File = resolve(actual.File); actual.File != "" {
				return actual, true
			}
		}
		pos.File = resolve(printed.File)
		return pos, pos.File != ""
	})
}

// resolve goes by a path's ending, since the go command replays cached output
// with paths that are relative to wherever it first ran.
func (n *Notes) resolve(pkg *gotool.Package, printed string) string {
	ending := path.Clean(filepath.ToSlash(printed))
	if l := n.program.Locate(ending); l != nil && (filepath.IsAbs(printed) || !strings.HasPrefix(printed, ".")) && !n.owns(pkg, ending) {
		return l.Path
	}
	for strings.HasPrefix(ending, "../") {
		ending = ending[len("../"):]
	}
	found := ""
	for _, file := range n.byBase[path.Base(ending)] {
		if hasEnding(file, ending) && (found == "" || filepath.Dir(file) == pkg.Dir) {
			found = file
		}
	}
	return found
}

func (n *Notes) owns(pkg *gotool.Package, ending string) bool {
	return hasEnding(filepath.Join(pkg.Dir, path.Base(ending)), ending)
}

func hasEnding(file, ending string) bool {
	file = filepath.ToSlash(file)
	return file == ending || strings.HasSuffix(file, "/"+ending)
}

// At returns the facts of the given kinds at a position of a file.
func (n *Notes) At(file *source.File, pos token.Pos, kinds ...Kind) []*Fact {
	n.Load(file.Owner)
	line, column := file.Position(pos)
	return n.table.At(Pos{file.Path, line, column}, kinds...)
}

// Has reports whether there is such a fact.
func (n *Notes) Has(file *source.File, pos token.Pos, kinds ...Kind) bool {
	return len(n.At(file, pos, kinds...)) > 0
}

// Allocates reports whether anything on a line of a file goes to the heap.
func (n *Notes) Allocates(file *source.File, line int) bool {
	n.Load(file.Owner)
	return slices.ContainsFunc(n.table[fileLine{file.Path, line}], func(f *Fact) bool { return f.Kind == Escapes || f.Kind == Moved })
}

// Inlining returns the verdict on inlining a function, or nil.
func (n *Notes) Inlining(fn *source.Func) *Fact {
	n.Load(fn.File.Owner)
	for _, f := range n.table[fileLine{fn.File.Path, fn.File.Line(fn.Decl.Pos())}] {
		name, _, _ := strings.Cut(f.Subject[strings.LastIndex(f.Subject, ").")+1:], "[")
		if (f.Kind == CanInline || f.Kind == CannotInline) && strings.HasSuffix("."+name, "."+fn.Decl.Name.Name) {
			return f
		}
	}
	return nil
}
