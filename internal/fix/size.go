package fix

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/rewrite"
)

// A codeSize is how much code a file has, or a change adds. Comments, blank lines
// and imports do not count.
type codeSize struct {
	// lines are those of the declarations that were there, and of new variables.
	lines int
	// helperLines are those of new functions.
	helperLines int
	// variables counts new package-level variables.
	variables int
}

// addedCode returns what a change adds to the files.
func (s snapshot) addedCode(before, after gotool.Overlay) codeSize {
	var w codeSize
	for path, text := range after {
		if old := s.in(before, path); string(old) != string(text) {
			was, is := outlineOf(old), outlineOf(text)
			w.lines += is.lines - was.lines
			w.variables += is.variables - was.variables
			for name, lines := range is.funcs {
				if was.funcs[name] == 0 {
					w.lines, w.helperLines = w.lines-lines, w.helperLines+lines
				}
			}
		}
	}
	return w
}

// An outline counts the lines of code in a file, and in its functions by name.
type outline struct {
	lines, variables int
	funcs            map[string]int
}

func outlineOf(src []byte) outline {
	o, fset := outline{funcs: map[string]int{}}, token.NewFileSet()
	file, _ := parser.ParseFile(fset, "", src, parser.SkipObjectResolution) // It has been type-checked.
	for _, decl := range file.Decls {
		lines := map[int]bool{}
		for n := range ast.Preorder(decl) {
			lines[fset.PositionFor(n.Pos(), false).Line], lines[fset.PositionFor(n.End(), false).Line] = true, true
		}
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			o.funcs[decl.Name.Name] += len(lines)
		case *ast.GenDecl:
			if decl.Tok == token.IMPORT {
				continue
			}
			if decl.Tok == token.VAR {
				o.variables += len(decl.Specs)
			}
		}
		o.lines += len(lines)
	}
	return o
}

// tooLongFor says why a change is too long for what it saves, if it is. One
// allocation is worth five lines, and each doubling two more. A helper is read
// once and apart, so its lines count for less.
func (w codeSize) tooLongFor(gains []saving) string {
	const helperShare = 0.4
	saved := 0.0
	for _, g := range gains {
		saved = max(saved, g.AllocsPerOp)
	}
	if float64(w.lines)+helperShare*float64(w.helperLines) <= math.Round(3+2*math.Log2(1+saved)) {
		return ""
	}
	allocations := "allocations"
	if saved == 1 {
		allocations = "allocation"
	}
	return fmt.Sprintf("it would add %d lines to save %.4g %s", w.lines+w.helperLines, saved, allocations)
}

// A promise is a rule's change that has not been measured. It is taken to save
// all that is allocated at the sites for which the rule makes just this change.
type promise struct {
	rule  string
	adds  codeSize
	sites []hotSite
}

// promiseFor returns the change of the first rule that can rewrite a site, and the
// signature of its edits, or nil.
func promiseFor(program *source.Program, site *result.Site) (*promise, string) {
	for _, rule := range rewrite.Rules() {
		draft, _, err := rewrite.NewDraft(program).Apply(rule, site)
		if err != nil {
			continue
		}
		if after, err := draft.Files(); err == nil {
			before := snapshot{}
			for path := range after {
				before[path] = program.File(program.LocatePath(path)).Src
			}
			return &promise{rule: rule.Name, adds: before.addedCode(nil, after)}, draft.Last().Signature
		}
	}
	return nil, ""
}

func (p *promise) worthItsLines() bool {
	saved := map[result.ID]float64{}
	var gains []saving
	for _, s := range p.sites {
		saved[s.workload] += s.AllocsPerOp
		gains = append(gains, saving{s.workload, result.Rate{AllocsPerOp: saved[s.workload]}})
	}
	return p.adds.tooLongFor(gains) == ""
}
