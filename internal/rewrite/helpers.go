package rewrite

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/edit"
)

// visit makes the function around at stand in for the site's, so that names
// and imports are chosen for it, until the returned function is called.
func (c *change) visit(at cursor) (leave func()) {
	file, fn := c.file, c.fn
	c.file = c.fileOf(at.Node().Pos())
	if c.fn = c.file.FuncAround(at); c.fn == nil {
		c.file, c.fn = file, fn
		c.fail(declinef("%s is outside any function", c.brief(at.Node())))
	}
	return func() { c.file, c.fn = file, fn }
}

// helper returns the name of a package-level function, and declares it below
// the site's function unless the package has it already. In doc and in code,
// which starts with "func", NAME stands for the name.
func (c *change) helper(doc, code string, wishes ...string) string {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	named := func(text, name string) string { return strings.ReplaceAll(text, "NAME", name) }
	for _, f := range c.pkg.Files {
		if f != c.file && (f.IsTest() || constrained(f)) {
			continue
		}
		for _, fn := range f.Funcs() {
			if name := fn.Decl.Name.Name; squeeze(f.Text(fn.Decl)) == squeeze(named(code, name)) && !c.declaresLocal(name) {
				return name
			}
		}
		for _, name := range c.names {
			if slices.ContainsFunc(c.edits[f], func(e edit.Edit) bool { return strings.HasSuffix(e.New, named(code, name)) }) {
				return name
			}
		}
	}
	name := c.freshGlobal(wishes...)
	c.declareBelow(c.fn.Decl, named(doc, name), named(code, name))
	return name
}

// declareBelow adds a package-level declaration after another.
func (c *change) declareBelow(decl ast.Decl, doc, code string) {
	f := c.fileOf(decl.Pos())
	offset := f.Token.Offset(c.endWithComment(decl))
	c.fail(editable(f))
	c.record(f, edit.Insert(offset, "\n\n"+commentLines(doc)+code))
}

// commentLines wraps text as a comment.
func commentLines(text string) string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if len(lines) == 0 || len(lines[len(lines)-1])+len(word) >= 80 {
			lines = append(lines, "//")
		}
		lines[len(lines)-1] += " " + word
	}
	return strings.Join(append(lines, ""), "\n")
}

// globalType spells a type for a package-level declaration of the site's file.
func (c *change) globalType(t types.Type) string { return c.typeText(t, c.file.AST.Name.Pos()) }

// shortType spells a type for a message.
func (u unit) shortType(t types.Type) string {
	return strings.ReplaceAll(types.TypeString(t, (*types.Package).Name), u.pkg.Types.Name()+".", "")
}

// typeWord returns a word for a type, to build names from: "Uint32" or "Buffer".
func typeWord(t types.Type) string {
	word := "Value"
	switch t := types.Unalias(pointee(t)).(type) {
	case *types.Named:
		word = t.Obj().Name()
	case *types.Basic:
		word = t.Name()
	case *types.Slice:
		word = typeWord(t.Elem()) + "s"
	case *types.Array:
		word = typeWord(t.Elem()) + "s"
	}
	return camel("x", word)[1:]
}

// spliced returns the source of n with some of the nodes in it replaced.
func (u unit) spliced(n ast.Node, with map[ast.Node]string) string {
	f, done := u.fileOf(n.Pos()), n.Pos()
	var text strings.Builder
	ast.Inspect(n, func(n ast.Node) bool {
		replacement, ok := with[n]
		if ok {
			text.WriteString(f.Between(done, n.Pos()) + replacement)
			done = n.End()
		}
		return !ok
	})
	return text.String() + f.Between(done, n.End())
}

// argumentList returns the source of some arguments, with commas between.
func (u unit) argumentList(args ...ast.Expr) string {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = u.text(arg)
	}
	return strings.Join(texts, ", ")
}

// fieldText spells a group of parameters with the types that typeOf gives.
func fieldText(field *ast.Field, typeOf func(*ast.Ident) string) string {
	var parts []string
	for i, name := range field.Names {
		if i+1 < len(field.Names) && typeOf(field.Names[i+1]) == typeOf(name) {
			parts = append(parts, name.Name)
		} else {
			parts = append(parts, name.Name+" "+typeOf(name))
		}
	}
	return strings.Join(parts, ", ")
}

// elementList spells the elements of a slice literal as arguments of append.
func (c *change) elementList(literal *ast.CompositeLit) string {
	typed := map[ast.Node]string{}
	for _, e := range literal.Elts {
		if inner, ok := e.(*ast.CompositeLit); ok && inner.Type == nil {
			name := c.typeText(c.info.TypeOf(inner), inner.Pos())
			if pointee, ok := strings.CutPrefix(name, "*"); ok {
				name = "&" + pointee
			}
			typed[inner] = name + c.text(inner)
		}
	}
	return strings.TrimSuffix(c.spliced(literal, typed)[literal.Lbrace+1-literal.Pos():], "}")
}
