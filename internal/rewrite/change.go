package rewrite

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/edit"
	"github.com/unheap/unheap/internal/code/source"
)

// A change collects the edits that one form makes for one site. They may lie
// in any of the user's packages, and need not be indented: the result is
// formatted, its imports are mended, and it must pass the type checker.
type change struct {
	target
	summary string
	edits   map[*source.File][]edit.Edit
	imports map[*source.File][]string // paths to add
	names   []string                  // handed out by fresh
	// scratchName is the array that scratch handed out.
	scratchName string
	// carried holds the comment lines that go above the next declaration.
	carried string
	// builder is the strings.Builder that takes over from the site, if one does.
	builder string
	// err is the first failure of a helper that returns only text. It
	// declines the change, so forms need not check after each call.
	err error
}

func (c *change) fail(err error) { c.err = cmp.Or(c.err, err) }

// describef says what the change does, as in "give names its capacity at once".
func (c *change) describef(format string, args ...any) { c.summary = fmt.Sprintf(format, args...) }

// needs declines the change unless the go line allows a feature of a release.
func (c *change) needs(release, feature string) {
	if !c.allows(release) {
		c.fail(declinef("%s needs Go %s, and the module's go line is older", feature, strings.TrimPrefix(release, "go")))
	}
}

// replaceRange replaces the text from start up to end. Insertions at one
// position keep their order.
func (c *change) replaceRange(start, end token.Pos, text string) {
	f := c.program.FileAt(start)
	c.fail(editable(f))
	if ignored(f, start, end) {
		c.fail(errIgnored)
	}
	c.record(f, edit.Edit{Start: f.Token.Offset(start), End: f.Token.Offset(end), New: text})
}

func (c *change) record(f *source.File, e edit.Edit) {
	if c.edits == nil {
		c.edits = map[*source.File][]edit.Edit{}
	}
	c.edits[f] = append(c.edits[f], e)
}

// replace replaces a node. See also replaceExpr.
func (c *change) replace(n ast.Node, text string) { c.replaceRange(n.Pos(), n.End(), text) }

// replaced reports whether an edit so far covers a node of the site's file.
func (c *change) replaced(n ast.Node) bool {
	start, end := c.file.Token.Offset(n.Pos()), c.file.Token.Offset(n.End())
	return slices.ContainsFunc(c.edits[c.file], func(e edit.Edit) bool { return e.Start <= start && end <= e.End })
}

// replaceExpr replaces an expression, in parentheses if its context needs them.
func (c *change) replaceExpr(at cursor, text string) {
	if precedenceOf(text) < precedenceAround(at) {
		text = "(" + text + ")"
	}
	c.replace(at.Node(), text)
}

func (c *change) insert(pos token.Pos, text string) { c.replaceRange(pos, pos, text) }

// insertBefore puts lines before a statement of a block, and above its comment.
func (c *change) insertBefore(stmt cursor, lines string) {
	stmt = labelled(stmt)
	if is[*ast.LabeledStmt](stmt.Node()) && hasGoto(funcOf(stmt)) {
		c.fail(declinef("a goto could jump past the new code"))
	}
	if !inBlock(stmt) {
		c.fail(declinef("there is no room for a statement before %s", c.brief(stmt.Node())))
	}
	c.insert(c.startWithComment(stmt.Node()), lines+"\n")
}

// insertAfter puts lines after a statement of a block, and after its comment.
func (c *change) insertAfter(stmt cursor, lines string) {
	if !inBlock(stmt) {
		c.fail(declinef("there is no room for a statement after %s", c.brief(stmt.Node())))
	}
	c.insert(c.endWithComment(stmt.Node()), "\n"+lines)
}

// remove deletes a statement, with its line if nothing else is on it.
func (c *change) remove(stmt ast.Node) {
	f := c.program.FileAt(stmt.Pos())
	if ignored(f, stmt.Pos(), stmt.End()) {
		c.fail(errIgnored)
	}
	c.fail(editable(f))
	c.record(f, deletion(f, stmt))
}

func deletion(f *source.File, n ast.Node) edit.Edit {
	start, end := f.Token.Offset(n.Pos()), f.Token.Offset(n.End())
	before := strings.TrimRight(string(f.Src[:start]), " \t")
	after := strings.TrimLeft(string(f.Src[end:]), " \t\r")
	if strings.HasSuffix(before, "\n") && strings.HasPrefix(after, "\n") {
		start, end = len(before), len(f.Src)-len(after)+1
	}
	return edit.Edit{Start: start, End: end}
}

// declare adds a package-level declaration above the site's function.
func (c *change) declare(decl string) {
	c.movesCodeOutOf(c.fn.Decl)
	pos := c.fn.Decl.Pos()
	if c.fn.Decl.Doc != nil {
		pos = c.fn.Decl.Doc.Pos()
	}
	c.record(c.file, edit.Insert(c.file.Token.Offset(pos), c.carried+decl+"\n\n"))
}

// carry removes a statement that only served what is declared next, and takes
// its comments along.
func (c *change) carry(stmt ast.Node) {
	whole := span{c.startWithComment(stmt), stmt.End()}
	for _, group := range c.file.AST.Comments {
		if within(group.Pos(), whole) {
			c.carried += c.text(group) + "\n"
		}
	}
	if after := c.takeStatement(whole); after != "" {
		c.carried += strings.TrimSpace(after) + "\n"
	}
}

// startWithComment returns the start of the comment lines right above n, or of n.
func (u unit) startWithComment(n ast.Node) token.Pos {
	f := u.program.FileAt(n.Pos())
	startsLine := func(pos token.Pos) bool {
		return strings.TrimSpace(f.Between(f.Token.LineStart(f.Line(pos)), pos)) == ""
	}
	for _, group := range f.AST.Comments {
		if f.Line(group.End())+1 == f.Line(n.Pos()) && startsLine(group.Pos()) && startsLine(n.Pos()) {
			return group.Pos()
		}
	}
	return n.Pos()
}

// endWithComment returns the end of the line comment that follows n, or of n.
func (u unit) endWithComment(n ast.Node) token.Pos {
	f := u.fileOf(n.Pos())
	rest, _, _ := strings.Cut(f.Between(n.End(), f.AST.FileEnd), "\n")
	if !strings.HasPrefix(strings.TrimSpace(rest), "//") {
		return n.End()
	}
	return n.End() + token.Pos(len(strings.TrimRight(rest, "\r")))
}

// finish completes the edits, and puts them in order.
func (c *change) finish() error {
	if c.err != nil {
		return c.err
	}
	if len(c.edits) == 0 {
		return ErrNoMatch
	}
	for f := range c.edits {
		if err := c.keepsComments(f); err != nil {
			return err
		}
	}
	for f, paths := range c.imports {
		for _, e := range addImports(f, paths) {
			c.record(f, e)
		}
	}
	for f, edits := range c.edits {
		edit.Sort(edits)
		if _, err := edit.Apply(f.Src, edits); err != nil {
			return declinef("the edits would overlap")
		}
	}
	return nil
}
