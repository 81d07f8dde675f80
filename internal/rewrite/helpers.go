package rewrite

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/edit"
	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/source"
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

// Enter is Visit for a function of any package.
func (c *Change) Enter(fn *source.Func) {
	if fn.File.Pkg != c.Pkg {
		c.Package = facts.Of(c.Program, fn.File.Pkg)
	}
	c.File, c.Func = fn.File, fn
}

// Helper returns the name of a package-level function, and declares it below
// the site's function unless the package has it already. In doc and in code,
// which starts with "func", NAME stands for the name.
func (c *Change) Helper(doc, code string, wishes ...string) string {
	code = c.Code(code)
	for _, f := range c.Pkg.Files() {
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

// squeeze leaves out what gofmt may change.
func squeeze(text string) string {
	return strings.ReplaceAll(strings.Join(strings.Fields(text), ""), ",)", ")")
}

func named(text, name string) string { return strings.ReplaceAll(text, "NAME", name) }

// Support is Helper for a type or a method, which goes to the end of the site's file.
// A method has the one wish, its type's name.
func (c *Change) Support(doc, code string, wishes ...string) string {
	code = c.Code(code)
	for _, f := range c.Pkg.Files() {
		if f != c.File && (f.IsTest() || facts.Constrained(f)) {
			continue
		}
		for _, name := range wishes {
			pending := slices.ContainsFunc(c.Edits[f], func(e edit.Edit) bool { return strings.HasSuffix(e.New, named(code, name)) })
			if (pending || strings.Contains(squeeze(string(f.Src)), squeeze(named(code, name)))) && !c.DeclaresLocal(name) {
				return name
			}
		}
	}
	name := wishes[0]
	if !strings.HasPrefix(code, "func (") {
		name = c.FreshGlobal(wishes...)
	}
	c.DeclareBelow(c.File.AST.Decls[len(c.File.AST.Decls)-1], named(doc, name), named(code, name))
	return name
}

var wordRE = regexp.MustCompile(`[\w.]+`)

// Code checks that the predeclared names in some new code mean what they usually do.
func (c *Change) Code(text string) string {
	for _, word := range wordRE.FindAllString(text, -1) {
		if obj := types.Universe.Lookup(word); obj != nil && (c.Lookup(word, c.File.AST.Name.Pos()) != obj || c.DeclaredOutsideBuild(word)) {
			c.Fail(Declinef("the name %s has another meaning here", word))
		}
	}
	return text
}

// Any spells the empty interface.
func (c *Change) Any() string {
	if c.Allows("go1.18") && !c.Redeclared("any") {
		return "any"
	}
	return "interface{}"
}

// Clone spells a copy of a string.
func (c *Change) Clone(text string) string {
	if c.Allows("go1.18") {
		return c.Std("strings", "Clone") + "(" + text + ")"
	}
	return c.Helper("NAME is strings.Clone, which needs Go 1.18.", `func NAME(s string) string {
		var b `+c.Std("strings", "Builder")+`
		b.WriteString(s)
		return b.String()
	}`, "cloneString") + "(" + text + ")"
}

// AddField puts some lines at the end of a struct type.
func (c *Change) AddField(to *ast.StructType, lines string) {
	if f := c.FileOf(to.Pos()); f.Line(to.Fields.Opening) == f.Line(to.Fields.Closing) {
		c.Insert(to.Fields.Opening+1, "\n")
		lines = "\n" + lines
	}
	c.Insert(to.Fields.Closing, lines+"\n")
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
