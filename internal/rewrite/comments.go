package rewrite

import (
	"go/ast"
	"regexp"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/edit"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
)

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
