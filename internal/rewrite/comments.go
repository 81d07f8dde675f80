package rewrite

import (
	"go/ast"
	"regexp"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/edit"
	"github.com/unheap/unheap/internal/code/source"
)

// directiveCommentRE matches a comment that tells a linter about one line.
var directiveCommentRE = regexp.MustCompile(`\bnolint\b|lint:ignore|#nosec\b|revive:disable-(next-)?line`)

// keepsComments declines if the edits of a file would drop a comment, or could
// part a linter's directive from its code, as any edit of its line can in a
// change that adds or removes lines.
func (c *change) keepsComments(f *source.File) error {
	edits := c.edits[f]
	movesCode := slices.ContainsFunc(edits, func(e edit.Edit) bool { return strings.Contains(e.New+string(f.Src[e.Start:e.End]), "\n") })
	for _, group := range f.AST.Comments {
		for _, comment := range group.List {
			offset := f.Token.Offset(comment.Pos())
			opening, _, _ := strings.Cut(comment.Text, "\n")
			if slices.ContainsFunc(edits, func(e edit.Edit) bool { return e.Start <= offset && offset < e.End }) {
				if !slices.ContainsFunc(edits, func(e edit.Edit) bool { return strings.Contains(e.New, opening) }) {
					return declinef("the comment on line %d would lose its place", f.Line(comment.Pos()))
				}
				continue
			}
			if !movesCode || !directiveCommentRE.MatchString(comment.Text) {
				continue
			}
			first, last := linesCovered(f, group, comment)
			if slices.ContainsFunc(edits, func(e edit.Edit) bool {
				return e.Start < e.End && f.Line(f.Token.Pos(e.Start)) <= last && first <= f.Line(f.Token.Pos(e.End-1))
			}) {
				return declinef("the linter's directive on line %d would lose its code", first)
			}
		}
	}
	return nil
}

// movesCodeOutOf declines the change if a linter's directive covers all of a function.
func (c *change) movesCodeOutOf(fn *ast.FuncDecl) {
	f := c.fileOf(fn.Pos())
	for _, group := range f.AST.Comments {
		if (group == fn.Doc || f.Line(group.Pos()) == f.Line(fn.Body.Lbrace)) && directiveCommentRE.MatchString(c.text(group)) {
			c.fail(declinef("the linter's directive on %s would lose some of its code", fn.Name.Name))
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

// commented reports whether a statement has a comment above it, or after it.
func (u unit) commented(stmt ast.Node) bool {
	f := u.fileOf(stmt.Pos())
	return u.startWithComment(stmt) != stmt.Pos() || slices.ContainsFunc(f.AST.Comments, func(group *ast.CommentGroup) bool {
		return f.Line(group.Pos()) == f.Line(stmt.End())
	})
}

// mergeInto removes a statement whose work another takes over, and puts its
// comments above that one.
func (c *change) mergeInto(stmt ast.Node, other cursor) {
	whole := span{c.startWithComment(stmt), stmt.End()}
	comments := strings.TrimSpace(c.fileOf(stmt.Pos()).Between(whole.start, stmt.Pos()) + c.takeStatement(whole))
	if directiveCommentRE.MatchString(comments) {
		c.fail(declinef("a linter's directive would lose its code"))
	}
	if comments != "" {
		c.insertBefore(other, comments)
	}
}

// expand replaces a statement with some lines. A comment after it is about them
// all, so it goes above them.
func (c *change) expand(stmt ast.Node, lines ...string) {
	code, end := strings.Join(lines, "\n"), c.endWithComment(stmt)
	if comment := strings.TrimSpace(c.fileOf(end).Between(stmt.End(), end)); strings.Contains(code, "\n") && comment != "" && !directiveCommentRE.MatchString(comment) {
		stmt, code = span{stmt.Pos(), end}, comment+"\n"+code
	}
	c.replace(stmt, code)
}
