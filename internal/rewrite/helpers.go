package rewrite

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/edit"
	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/syntax"
)

// Visit makes the function around at stand in for the site's, so that names
// and imports are chosen for it, until the returned function is called.
func (c *Change) Visit(at syntax.Cursor) (leave func()) {
	file, fn := c.File, c.Func
	c.File = c.FileOf(at.Node().Pos())
	if c.Func = c.File.FuncAround(at); c.Func == nil {
		c.File, c.Func = file, fn
		c.Fail(Declinef("%s is outside any function", c.Brief(at.Node())))
	}
	return func() { c.File, c.Func = file, fn }
}

// Helper returns the name of a package-level function, and declares it below
// the site's function unless the package has it already. In doc and in code,
// which starts with "func", NAME stands for the name.
func (c *Change) Helper(doc, code string, wishes ...string) string {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	named := func(text, name string) string { return strings.ReplaceAll(text, "NAME", name) }
	for _, f := range c.Pkg.Files {
		if f != c.File && (f.IsTest() || facts.Constrained(f)) {
			continue
		}
		for _, fn := range f.Funcs() {
			if name := fn.Decl.Name.Name; squeeze(f.Text(fn.Decl)) == squeeze(named(code, name)) && !c.DeclaresLocal(name) {
				return name
			}
		}
		for _, name := range c.names {
			if slices.ContainsFunc(c.Edits[f], func(e edit.Edit) bool { return strings.HasSuffix(e.New, named(code, name)) }) {
				return name
			}
		}
	}
	name := c.FreshGlobal(wishes...)
	c.DeclareBelow(c.Func.Decl, named(doc, name), named(code, name))
	return name
}

// DeclareBelow adds a package-level declaration after another.
func (c *Change) DeclareBelow(decl ast.Decl, doc, code string) {
	f := c.FileOf(decl.Pos())
	offset := f.Token.Offset(c.EndWithComment(decl))
	c.Fail(Editable(f))
	c.record(f, edit.Insert(offset, "\n\n"+CommentLines(doc)+code))
}

// CommentLines wraps text as a comment.
func CommentLines(text string) string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if len(lines) == 0 || len(lines[len(lines)-1])+len(word) >= 80 {
			lines = append(lines, "//")
		}
		lines[len(lines)-1] += " " + word
	}
	return strings.Join(append(lines, ""), "\n")
}

// GlobalType spells a type for a package-level declaration of the site's file.
func (c *Change) GlobalType(t types.Type) string { return c.TypeText(t, c.File.AST.Name.Pos()) }

// ElementList spells the elements of a slice literal as arguments of append.
func (c *Change) ElementList(literal *ast.CompositeLit) string {
	typed := map[ast.Node]string{}
	for _, e := range literal.Elts {
		if inner, ok := e.(*ast.CompositeLit); ok && inner.Type == nil {
			name := c.TypeText(c.Info.TypeOf(inner), inner.Pos())
			if pointee, ok := strings.CutPrefix(name, "*"); ok {
				name = "&" + pointee
			}
			typed[inner] = name + c.Text(inner)
		}
	}
	return strings.TrimSuffix(c.Spliced(literal, typed)[literal.Lbrace+1-literal.Pos():], "}")
}
