package candidate

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math"

	"github.com/unheap/unheap/internal/gotool"
)

// A Size is how much code a file has, or a change adds. Comments, blank lines
// and imports do not count.
type Size struct {
	// lines are those of the declarations that were there, and of new variables.
	lines int
	// helperLines are those of new functions.
	helperLines int
	// Variables counts new package-level variables.
	Variables int
}

// Added returns what a change adds to the files, whose earlier text before gives.
func Added(before func(path string) []byte, after gotool.Overlay) Size {
	var s Size
	for path, text := range after {
		if old := before(path); string(old) != string(text) {
			was, is := outlineOf(old), outlineOf(text)
			s.lines += is.lines - was.lines
			s.Variables += is.variables - was.variables
			for name, lines := range is.funcs {
				if was.funcs[name] == 0 {
					s.lines, s.helperLines = s.lines-lines, s.helperLines+lines
				}
			}
		}
	}
	return s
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

// TooLongFor says why a change is too long for the allocations per op that it saves,
// if it is. One allocation is worth five lines, and each doubling two more. A
// helper is read once and apart, so its lines count for less.
func (s Size) TooLongFor(saved float64) string {
	const helperShare = 0.4
	if float64(s.lines)+helperShare*float64(s.helperLines) <= math.Round(3+2*math.Log2(1+saved)) {
		return ""
	}
	allocations := "allocations"
	if saved == 1 {
		allocations = "allocation"
	}
	return fmt.Sprintf("it would add %d lines to save %.4g %s", s.lines+s.helperLines, saved, allocations)
}
