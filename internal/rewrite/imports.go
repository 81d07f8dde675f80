package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/unheap/unheap/internal/code/edit"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
)

// Std returns how the site's function names a member of a standard package,
// as in std("encoding/hex", "Encode"), and imports the package if need be.
// Imports that a change leaves unused are removed for it.
func (c *Change) Std(importPath, member string) string {
	name := path.Base(importPath)
	if imported := c.ImportedAs(importPath); imported != "" {
		name = imported
	} else {
		if c.Lookup(name, c.File.AST.Name.Pos()) != nil || c.DeclaredOutsideBuild(name) {
			c.Fail(Declinef("package %s is needed, but its name has another meaning here", importPath))
		}
		if c.imports == nil {
			c.imports = map[*source.File][]string{}
		}
		if !slices.Contains(c.imports[c.File], importPath) {
			c.imports[c.File] = append(c.imports[c.File], importPath)
		}
	}
	if c.DeclaresLocal(name) {
		c.Fail(Declinef("package %s is needed, but a local name hides it", importPath))
	}
	return name + "." + member
}

// ImportedAs returns the name by which the site's file imports a package, or "".
func (c *Change) ImportedAs(importPath string) string {
	for _, spec := range c.File.AST.Imports {
		if name := c.Info.PkgNameOf(spec); name != nil && name.Imported().Path() == importPath && name.Name() != "_" && name.Name() != "." {
			return name.Name()
		}
	}
	return ""
}

// TypeText spells a type for use at pos in the site's function. It declines
// the change if the type cannot be named there.
func (c *Change) TypeText(t types.Type, pos token.Pos) string {
	text := types.TypeString(t, func(pkg *types.Package) string {
		if pkg == c.Pkg.Types {
			return ""
		}
		return c.ImportedAs(pkg.Path())
	})
	if got, err := types.Eval(c.Pkg.Fset, c.Pkg.Types, pos, text); err != nil || !got.IsType() || !types.Identical(got.Type, t) {
		c.Fail(Declinef("the type %s cannot be named here", text))
	}
	if arrayLengthRE.MatchString(text) && !c.spellsArraysOut(text) {
		c.Fail(Declinef("to name the type %s would fix the length of an array", text))
	}
	return text
}

// TypeTextOf is TypeText for the type of an expression, which must be the same in
// every build.
func (c *Change) TypeTextOf(e ast.Expr, pos token.Pos) string {
	c.Fail(c.KeepsType(e))
	return c.TypeText(c.Info.TypeOf(e), pos)
}

// KeepsType declines if new code cannot rely on the type that e has in this build.
func (c *Change) KeepsType(e ast.Expr) error {
	if c.TypeVaries(e) {
		return Declinef("%s may have another type in another build", c.Brief(e))
	}
	return nil
}

var arrayLengthRE = regexp.MustCompile(`\[\d+\]`)

// spellsArraysOut reports whether the site's function has a type in just these
// words, and names the length of no array. A type does not record that.
func (c *Change) spellsArraysOut(text string) bool {
	for _, array := range syntax.Nodes[*ast.ArrayType](c.Func.Cursor) {
		if array.Len != nil && !syntax.Is[*ast.BasicLit](array.Len) {
			return false
		}
	}
	return strings.Contains(c.Text(c.Func.Decl), text)
}

// addImports returns edits that import standard packages, each in its sorted
// place among the file's other standard imports.
func addImports(f *source.File, paths []string) []edit.Edit {
	var quoted []string
	for _, p := range slices.Sorted(slices.Values(paths)) {
		quoted = append(quoted, strconv.Quote(p))
	}
	at := func(pos token.Pos, text string) edit.Edit { return edit.Insert(f.Token.Offset(pos), text) }
	lineEnd := func(pos token.Pos) token.Pos {
		rest, _, _ := strings.Cut(f.Between(pos, f.AST.FileEnd), "\n")
		if trimmed := strings.TrimSpace(rest); trimmed == "" || strings.HasPrefix(trimmed, "//") {
			return pos + token.Pos(len(strings.TrimRight(rest, "\r")))
		}
		return pos
	}
	lines := strings.Join(quoted, "\n\t")
	i := slices.IndexFunc(f.AST.Decls, func(d ast.Decl) bool {
		gen, ok := d.(*ast.GenDecl)
		return ok && gen.Tok == token.IMPORT && len(gen.Specs) > 0
	})
	switch {
	case i < 0 && len(quoted) == 1:
		return []edit.Edit{at(lineEnd(f.AST.Name.End()), "\n\nimport "+lines)}
	case i < 0:
		return []edit.Edit{at(lineEnd(f.AST.Name.End()), "\n\nimport (\n\t"+lines+"\n)")}
	}
	decl := f.AST.Decls[i].(*ast.GenDecl)
	var standard []*ast.ImportSpec
	for _, spec := range decl.Specs {
		if spec := spec.(*ast.ImportSpec); isStandard(f, spec) {
			standard = append(standard, spec)
		}
	}
	var edits []edit.Edit
	if !decl.Lparen.IsValid() {
		edits = append(edits, at(decl.Specs[0].Pos(), "(\n\t"))
	}
	if len(standard) == 0 {
		edits, quoted = append(edits, at(specStart(decl.Specs[0].(*ast.ImportSpec)), lines+"\n\n\t")), nil
	}
	for _, q := range quoted {
		if i := slices.IndexFunc(standard, func(s *ast.ImportSpec) bool { return s.Path.Value > q }); i >= 0 {
			edits = append(edits, at(specStart(standard[i]), q+"\n\t"))
		} else {
			edits = append(edits, at(lineEnd(standard[len(standard)-1].End()), "\n\t"+q))
		}
	}
	if !decl.Lparen.IsValid() {
		edits = append(edits, at(lineEnd(decl.End()), "\n)"))
	}
	return edits
}

func specStart(spec *ast.ImportSpec) token.Pos {
	if spec.Doc != nil {
		return spec.Doc.Pos()
	}
	return spec.Pos()
}

func isStandard(f *source.File, spec *ast.ImportSpec) bool {
	importPath := strings.Trim(spec.Path.Value, "\"`")
	first, _, _ := strings.Cut(importPath, "/")
	return !strings.Contains(first, ".") && !strings.HasPrefix(importPath+"/", f.Module+"/")
}

// dropUnusedImports returns edits that remove the standard packages that f no
// longer uses. Any other package may be imported for what its init does.
func dropUnusedImports(f *source.File) []edit.Edit {
	used := map[types.Object]bool{}
	for _, id := range syntax.Nodes[*ast.Ident](f.Cursor) {
		used[f.Pkg.Info.Uses[id]] = true
	}
	var edits []edit.Edit
	for _, decl := range syntax.Nodes[*ast.GenDecl](f.Cursor) {
		var unused []edit.Edit
		for _, spec := range decl.Specs {
			if spec, ok := spec.(*ast.ImportSpec); ok && isStandard(f, spec) {
				if name := f.Pkg.Info.PkgNameOf(spec); name != nil && !used[name] && name.Name() != "_" && name.Name() != "." {
					whole := syntax.Span{From: spec.Pos(), To: spec.End()}
					if spec.Comment != nil {
						whole.To = spec.Comment.End()
					}
					unused = append(unused, deletion(f, whole))
				}
			}
		}
		if len(unused) > 0 && len(unused) == len(decl.Specs) {
			unused = []edit.Edit{deletion(f, decl)}
		}
		edits = append(edits, unused...)
	}
	return edits
}
