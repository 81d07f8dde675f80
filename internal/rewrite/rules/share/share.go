// Package share is a rule of unheap fix -suggest: make what is always equal only once.
package share

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

var Rule = &rewrite.Rule{
	Name:  "share",
	Title: "Share one value where each call makes an equal one",
	Manual: `The rule hoist leaves a value that other code is given. This one moves two kinds
to package level all the same:

	return errors.New("empty key")   →  return errEmptyKey
	w.Write([]byte("null"))          →  w.Write(nullBytes)

For an error it assumes that no caller tells two of them apart, as by == or in a
map. For bytes it assumes that the writer does not change them, as io.Writer asks.`,
	Lives: rewrite.Mortal,
	Forms: []rewrite.Form{shareError, shareBytes},
}

var wordRE = regexp.MustCompile(`[A-Za-z]+`)

// words returns the first few words of a text.
func words(text string, n int) []string {
	all := wordRE.FindAllString(text, -1)
	return all[:min(n, len(all))]
}

// shareError handles every call in the function that has the site's text. The error has
// no state but that text.
func shareError(c *rewrite.Change) error {
	call, _ := c.At.Node().(*ast.CallExpr)
	if name := c.Callee(c.At.Node()); name != "errors.New" && name != "fmt.Errorf" || len(call.Args) != 1 {
		return rewrite.ErrNoMatch
	}
	text, ok := c.ConstString(call.Args[0])
	if !ok || !c.VisibleAt(call, c.Func.Decl.Pos()) || c.Callee(call) == "fmt.Errorf" && strings.Contains(text, "%") {
		return rewrite.ErrNoMatch
	}
	var wishes []string
	for _, n := range []int{3, 4, 5} {
		wishes = append(wishes, rewrite.Camel(append([]string{"err"}, words(text, n)...)...))
	}
	name := c.FreshGlobal(append(wishes, rewrite.Camel(append([]string{"err", c.Func.Decl.Name.Name}, words(text, 3)...)...))...)
	c.Describef("return one shared error")
	for _, other := range syntax.Nodes[*ast.CallExpr](c.Func.Cursor) {
		if c.Text(other) == c.Text(call) && c.VisibleAt(other, c.Func.Decl.Pos()) {
			c.Replace(other, name)
		}
	}
	declaration := func() string {
		return rewrite.CommentLines(name+" is shared. "+c.Assumef("no caller tells two of these errors apart")) +
			"var " + name + " = " + c.Std("errors", "New") + "(" + c.Text(call.Args[0]) + ")"
	}
	// A variable that uses the function would wait for a later one, and so change its turn.
	for _, init := range c.Info.InitOrder {
		if file := c.FileOf(init.Rhs.Pos()); c.Reaches(init.Rhs, c.Func) && file.Path <= c.File.Path && !file.IsTest() && !facts.Constrained(file) {
			i := slices.IndexFunc(file.AST.Decls, func(decl ast.Decl) bool { return syntax.Within(init.Rhs.Pos(), decl) })
			c.File = file
			c.Insert(c.StartWithComment(file.AST.Decls[i]), declaration()+"\n\n")
			return nil
		}
	}
	c.Declare(declaration())
	return nil
}

// shareBytes handles constant bytes that only go to a Write method.
func shareBytes(c *rewrite.Change) error {
	operand, kind := c.TextConversion(c.At.Node())
	text, constant := "", false
	if lit, ok := c.At.Node().(*ast.CompositeLit); ok && lit.Type != nil && types.Identical(c.Info.TypeOf(lit), syntax.ByteSlice) {
		constant = !slices.ContainsFunc(lit.Elts, func(e ast.Expr) bool { return c.ConstantOf(e) == nil })
	} else if kind == facts.ByteText {
		text, constant = c.ConstString(operand)
	}
	call, ok := c.At.Parent().Node().(*ast.CallExpr)
	if !constant || !ok || len(call.Args) != 1 || !strings.HasSuffix(c.Callee(call), ").Write") || !c.VisibleAt(c.At.Node(), c.Func.Decl.Pos()) {
		return rewrite.ErrNoMatch
	}
	fn := c.Func.Decl.Name.Name
	wishes := []string{rewrite.Camel(fn, "bytes"), rewrite.Camel(fn, "separator"), rewrite.Camel(fn, "suffix")}
	if found := words(text, 3); len(found) > 0 {
		wishes = slices.Insert(wishes, 0, rewrite.Camel(append(found, "bytes")...))
	}
	name := c.FreshGlobal(wishes...)
	c.Describef("write shared bytes")
	c.Declare(rewrite.CommentLines(name+" is shared. "+c.Assumef("%s does not change what it is given", c.Brief(call.Fun))) + "var " + name + " = " + c.Text(c.At.Node()))
	c.Replace(c.At.Node(), name)
	return nil
}
