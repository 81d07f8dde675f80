package syntax

import (
	"go/ast"
	"go/token"
	"strings"
)

// IgnoreMark is the comment that keeps fix and vet away from some code.
const IgnoreMark = "//unheap:ignore"

// Ignored reports whether any line from start to end is marked. A mark covers
// its own line; the line below its comment, if it stands alone; and a whole
// function, if it is in the function's doc comment.
func Ignored(lines *token.File, file *ast.File, start, end token.Pos) bool {
	line := func(pos token.Pos) int { return lines.PositionFor(pos, false).Line }
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if !isMark(comment) || line(end) < line(comment.Pos()) {
				continue
			}
			switch fn := documented(file, group); {
			case line(start) <= line(comment.Pos()),
				fn != nil && line(start) <= line(fn.End()),
				line(start) <= line(group.End())+1 && !followsCode(file, comment, line):
				return true
			}
		}
	}
	return false
}

// isMark allows a space, which an editor may put after the slashes, and another
// tool's directive before the mark.
func isMark(comment *ast.Comment) bool {
	return strings.Contains(comment.Text, IgnoreMark) || strings.Contains(comment.Text, "// unheap:ignore")
}

// documented returns the function whose doc comment the group is, or nil.
func documented(file *ast.File, group *ast.CommentGroup) *ast.FuncDecl {
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Doc == group {
			return fn
		}
	}
	return nil
}

// followsCode reports whether any code starts or ends before a comment, on its line.
func followsCode(file *ast.File, comment *ast.Comment, line func(token.Pos) int) bool {
	before := func(pos token.Pos) bool { return pos <= comment.Pos() && line(pos) == line(comment.Pos()) }
	for node := range ast.Preorder(file) {
		switch node.(type) {
		case *ast.Comment, *ast.CommentGroup:
		default:
			if before(node.Pos()) || before(node.End()) {
				return true
			}
		}
	}
	return false
}
