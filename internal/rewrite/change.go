package rewrite

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/edit"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
)

// A Change collects the edits that one form makes for one site. They may lie
// in any of the user's packages, and need not be indented: the result is
// formatted, its imports are mended, and it must pass the type checker.
type Change struct {
	Target
	summary string
	// assumption is what the change rests on, if its conditions do not show it to be safe.
	assumption string
	Edits      map[*source.File][]edit.Edit
	imports    map[*source.File][]string // paths to add
	names      []string                  // handed out by fresh
	// ScratchName is the array that scratch handed out.
	ScratchName string
	// carried holds the comment lines that go above the next declaration.
	carried string
	// Builder is the strings.Builder that takes over from the site, if one does.
	Builder string
	// err is the first failure of a helper that returns only text. It
	// declines the change, so forms need not check after each call.
	err error
}

// Fail declines the change with the first error that it is given.
func (c *Change) Fail(err error) { c.err = cmp.Or(c.err, err) }

// Failed reports whether Fail has been given an error.
func (c *Change) Failed() bool { return c.err != nil }

// Describef says what the change does, as in "give names its capacity at once".
func (c *Change) Describef(format string, args ...any) { c.summary = fmt.Sprintf(format, args...) }

// Assumef states what a suggested change rests on, as a clause that can follow
// "assumes that". It returns a sentence for the comment that the patch must carry.
func (c *Change) Assumef(format string, args ...any) string {
	c.assumption = fmt.Sprintf(format, args...)
	return "This assumes that " + c.assumption + "."
}

// Needs declines the change unless the go line allows a feature of a release.
func (c *Change) Needs(release, feature string) {
	if !c.Allows(release) {
		c.Fail(Declinef("%s needs Go %s, and the module's go line is older", feature, strings.TrimPrefix(release, "go")))
	}
}

// ReplaceRange replaces the text from start up to end. Insertions at one
// position keep their order.
func (c *Change) ReplaceRange(start, end token.Pos, text string) {
	f := c.Program.FileAt(start)
	c.Fail(Editable(f))
	if ignored(f, start, end) {
		c.Fail(errIgnored)
	}
	c.record(f, edit.Edit{Start: f.Token.Offset(start), End: f.Token.Offset(end), New: text})
}

func (c *Change) record(f *source.File, e edit.Edit) {
	if c.Edits == nil {
		c.Edits = map[*source.File][]edit.Edit{}
	}
	c.Edits[f] = append(c.Edits[f], e)
}

// Replace replaces a node. See also ReplaceExpr.
func (c *Change) Replace(n ast.Node, text string) { c.ReplaceRange(n.Pos(), n.End(), text) }

// Replaced reports whether an edit so far covers a node of the site's file.
func (c *Change) Replaced(n ast.Node) bool {
	start, end := c.File.Token.Offset(n.Pos()), c.File.Token.Offset(n.End())
	return slices.ContainsFunc(c.Edits[c.File], func(e edit.Edit) bool { return e.Start <= start && end <= e.End })
}

// ReplaceExpr replaces an expression, in parentheses if its context needs them.
func (c *Change) ReplaceExpr(at syntax.Cursor, text string) {
	if syntax.PrecedenceOf(text) < PrecedenceAround(at) {
		text = "(" + text + ")"
	}
	c.Replace(at.Node(), text)
}

func (c *Change) Insert(pos token.Pos, text string) { c.ReplaceRange(pos, pos, text) }

// InsertBefore puts lines before a statement of a block, and above its comment.
func (c *Change) InsertBefore(stmt syntax.Cursor, lines string) {
	stmt = syntax.Labelled(stmt)
	if syntax.Is[*ast.LabeledStmt](stmt.Node()) && syntax.HasGoto(syntax.FuncOf(stmt)) {
		c.Fail(Declinef("a goto could jump past the new code"))
	}
	if !syntax.InBlock(stmt) {
		c.Fail(Declinef("there is no room for a statement before %s", c.Brief(stmt.Node())))
	}
	c.Insert(c.StartWithComment(stmt.Node()), lines+"\n")
}

// InsertAfter puts lines after a statement of a block, and after its comment.
func (c *Change) InsertAfter(stmt syntax.Cursor, lines string) {
	if !syntax.InBlock(stmt) {
		c.Fail(Declinef("there is no room for a statement after %s", c.Brief(stmt.Node())))
	}
	c.Insert(c.EndWithComment(stmt.Node()), "\n"+lines)
}

// Remove deletes a statement, with its line if nothing else is on it.
func (c *Change) Remove(stmt ast.Node) {
	f := c.Program.FileAt(stmt.Pos())
	if ignored(f, stmt.Pos(), stmt.End()) {
		c.Fail(errIgnored)
	}
	c.Fail(Editable(f))
	c.record(f, deletion(f, stmt))
}

func deletion(f *source.File, n ast.Node) edit.Edit {
	start, end := f.Token.Offset(n.Pos()), f.Token.Offset(n.End())
	before := strings.TrimRight(string(f.Src[:start]), " \t")
	after := strings.TrimLeft(string(f.Src[end:]), " \t\r")
	if strings.HasSuffix(before, "\n") && strings.HasPrefix(after, "\n") {
		start, end = len(before), len(f.Src)-len(after)+1
	} else if strings.HasPrefix(after, ";") {
		end = len(f.Src) - len(strings.TrimLeft(after[1:], " \t"))
	}
	return edit.Edit{Start: start, End: end}
}

// Declare adds a package-level declaration above the site's function.
func (c *Change) Declare(decl string) {
	c.MovesCodeOutOf(c.Func.Decl)
	pos := c.Func.Decl.Pos()
	if c.Func.Decl.Doc != nil {
		pos = c.Func.Decl.Doc.Pos()
	}
	c.record(c.File, edit.Insert(c.File.Token.Offset(pos), c.carried+decl+"\n\n"))
}

// Carry removes a statement that only served what is declared next, and takes
// its comments along.
func (c *Change) Carry(stmt ast.Node) {
	whole := syntax.Span{From: c.StartWithComment(stmt), To: stmt.End()}
	for _, group := range c.File.AST.Comments {
		if syntax.Within(group.Pos(), whole) {
			c.carried += c.Text(group) + "\n"
		}
	}
	if after := c.TakeStatement(whole); after != "" {
		c.carried += strings.TrimSpace(after) + "\n"
	}
}

// StartWithComment returns the start of the comment lines right above n, or of n.
func (c *Change) StartWithComment(n ast.Node) token.Pos {
	f := c.Program.FileAt(n.Pos())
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

// EndWithComment returns the end of the line comment that follows n, or of n.
func (c *Change) EndWithComment(n ast.Node) token.Pos {
	f := c.FileOf(n.Pos())
	rest, _, _ := strings.Cut(f.Between(n.End(), f.AST.FileEnd), "\n")
	if !strings.HasPrefix(strings.TrimSpace(rest), "//") {
		return n.End()
	}
	return n.End() + token.Pos(len(strings.TrimRight(rest, "\r")))
}

// finish completes the edits, and puts them in order.
func (c *Change) finish() error {
	if c.err != nil {
		return c.err
	}
	if len(c.Edits) == 0 {
		return ErrNoMatch
	}
	for f := range c.Edits {
		if err := c.keepsComments(f); err != nil {
			return err
		}
	}
	for f, paths := range c.imports {
		for _, e := range addImports(f, paths) {
			c.record(f, e)
		}
	}
	for f, edits := range c.Edits {
		edit.Sort(edits)
		if _, err := edit.Apply(f.Src, edits); err != nil {
			return Declinef("the edits would overlap")
		}
	}
	return nil
}

// TakeStatement removes a statement with the comment after it, and returns
// that comment for use at the end of another line.
func (c *Change) TakeStatement(stmt ast.Node) string {
	end := c.EndWithComment(stmt)
	c.Remove(syntax.Span{From: stmt.Pos(), To: end})
	return c.FileOf(stmt.Pos()).Between(stmt.End(), end)
}

// PrecedenceAround returns how tightly an expression at c must bind.
func PrecedenceAround(c syntax.Cursor) int {
	switch c.ParentEdgeKind() {
	case edge.BinaryExpr_X:
		return c.Parent().Node().(*ast.BinaryExpr).Op.Precedence()
	case edge.BinaryExpr_Y:
		return c.Parent().Node().(*ast.BinaryExpr).Op.Precedence() + 1
	case edge.UnaryExpr_X, edge.StarExpr_X:
		return token.UnaryPrec
	case edge.SelectorExpr_X, edge.IndexExpr_X, edge.SliceExpr_X, edge.CallExpr_Fun, edge.TypeAssertExpr_X:
		return token.HighestPrec
	}
	return token.LowestPrec
}

// DirectiveCommentRE matches a comment that tells a linter about one line.
var DirectiveCommentRE = regexp.MustCompile(`\bnolint\b|lint:ignore|#nosec\b|revive:disable-(next-)?line`)

// keepsComments declines if the edits of a file would drop a comment, or could
// part a linter's directive from its code, as any edit of its line can in a
// change that adds or removes lines.
func (c *Change) keepsComments(f *source.File) error {
	edits := c.Edits[f]
	movesCode := slices.ContainsFunc(edits, func(e edit.Edit) bool { return strings.Contains(e.New+string(f.Src[e.Start:e.End]), "\n") })
	for _, group := range f.AST.Comments {
		for _, comment := range group.List {
			offset := f.Token.Offset(comment.Pos())
			opening, _, _ := strings.Cut(comment.Text, "\n")
			if slices.ContainsFunc(edits, func(e edit.Edit) bool { return e.Start <= offset && offset < e.End }) {
				if !slices.ContainsFunc(edits, func(e edit.Edit) bool { return strings.Contains(e.New, opening) }) {
					return Declinef("the comment on line %d would lose its place", f.Line(comment.Pos()))
				}
				continue
			}
			if !movesCode || !DirectiveCommentRE.MatchString(comment.Text) {
				continue
			}
			first, last := linesCovered(f, group, comment)
			if slices.ContainsFunc(edits, func(e edit.Edit) bool {
				return e.Start < e.End && f.Line(f.Token.Pos(e.Start)) <= last && first <= f.Line(f.Token.Pos(e.End-1))
			}) {
				return Declinef("the linter's directive on line %d would lose its code", first)
			}
		}
	}
	return nil
}

// MovesCodeOutOf declines the change if a linter's directive covers all of a function.
func (c *Change) MovesCodeOutOf(fn *ast.FuncDecl) {
	f := c.FileOf(fn.Pos())
	for _, group := range f.AST.Comments {
		if (group == fn.Doc || f.Line(group.Pos()) == f.Line(fn.Body.Lbrace)) && DirectiveCommentRE.MatchString(c.Text(group)) {
			c.Fail(Declinef("the linter's directive on %s would lose some of its code", fn.Name.Name))
		}
	}
}

// linesCovered returns the lines that a comment is about: its own, and the one
// below its group if it stands alone.
func linesCovered(f *source.File, group *ast.CommentGroup, comment *ast.Comment) (first, last int) {
	first = f.Line(comment.Pos())
	if strings.TrimSpace(f.Between(f.Token.LineStart(first), comment.Pos())) == "" {
		return first, f.Line(group.End()) + 1
	}
	return first, first
}

// MergeInto removes a statement whose work another takes over, and puts its
// comments above that one.
func (c *Change) MergeInto(stmt ast.Node, other syntax.Cursor) {
	whole := syntax.Span{From: c.StartWithComment(stmt), To: stmt.End()}
	comments := strings.TrimSpace(c.FileOf(stmt.Pos()).Between(whole.From, stmt.Pos()) + c.TakeStatement(whole))
	if DirectiveCommentRE.MatchString(comments) {
		c.Fail(Declinef("a linter's directive would lose its code"))
	}
	if comments != "" {
		c.InsertBefore(other, comments)
	}
}

// Expand replaces a statement with some lines. A comment after it is about them
// all, so it goes above them.
func (c *Change) Expand(stmt ast.Node, lines ...string) {
	code, end := strings.Join(lines, "\n"), c.EndWithComment(stmt)
	if comment := strings.TrimSpace(c.FileOf(end).Between(stmt.End(), end)); strings.Contains(code, "\n") && comment != "" && !DirectiveCommentRE.MatchString(comment) {
		stmt, code = syntax.Span{From: stmt.Pos(), To: end}, comment+"\n"+code
	}
	c.Replace(stmt, code)
}
