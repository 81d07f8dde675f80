package slab

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

const resetComment = " // A chunk must not tie one input to the next."

// resetForEachInput drops the chunks wherever a used owner may begin a new input. If two
// inputs shared a chunk, each result would keep the one before it alive, without end.
//
// That is on the way into each function that may lead to the site: at its start if other
// packages may call it, and before each call whose owner may have had another input.
func (h holder) resetForEachInput(c *rewrite.Change, group string) {
	leads, dynamic := h.leadingTo(c)
	for _, f := range c.Pkg.Files() {
		for _, fn := range f.Funcs() {
			v := h.parameterOf(fn)
			if v == nil || f.IsTest() || fn.Decl.Body == nil ||
				!leads[fn.Decl] && (!dynamic || !c.Mutates(v) || !syntax.HasReferences(fn.Signature().Results())) {
				continue
			}
			calls, asValue := mentions(c, fn)
			goesOn := func(call syntax.Cursor) bool {
				own := h.parameterOf(c.FileOf(call.Node().Pos()).FuncAround(call))
				return own != nil && c.Local(c.ArgumentFor(call, fn, v)) == own
			}
			switch inner := asValue || slices.ContainsFunc(calls, goesOn); {
			case fn.Decl.Name.IsExported() && inner && h.Type.Obj().Exported():
				c.Fail(rewrite.Declinef("%s may begin an input or go on with one, so a chunk could tie each input to the next", fn.Decl.Name.Name))
			case fn.Decl.Name.IsExported() && !inner:
				if reset := v.Name() + ".slabs = " + group + "{}"; !strings.Contains(f.Text(fn.Decl.Body), reset) {
					c.Insert(fn.Decl.Body.Lbrace+1, "\n"+reset+resetComment+lineEnd(f, fn))
				}
			default:
				for _, call := range slices.DeleteFunc(calls, goesOn) {
					resetBefore(c, call, c.ArgumentFor(call, fn, v), group)
				}
			}
		}
	}
}

func resetBefore(c *rewrite.Change, call syntax.Cursor, owner ast.Expr, group string) {
	if c.NewPointers(owner) != nil && c.Local(syntax.Sliced(owner)) == nil || c.IsNewHere(owner) && !isRefilled(c, call, c.Local(syntax.Sliced(owner))) {
		return
	}
	if owner == call.Node().(*ast.CallExpr).Fun {
		owner = owner.(*ast.SelectorExpr).X // It is embedded, and so are its slabs.
	}
	owner = syntax.Sliced(owner)
	stmt, _ := syntax.StatementOf(call)
	if !c.SamePath(owner, owner) || !syntax.AlwaysEvaluated(call, stmt) || !c.VisibleAt(owner, stmt.Node().Pos()) {
		c.Fail(rewrite.Declinef("%s may begin a new input, and there is no room to start new chunks before it", c.Brief(call.Node())))
	}
	reset := c.Text(owner) + ".slabs = " + group + "{}"
	if before, ok := stmt.PrevSibling(); !ok || !syntax.InBlock(before) || c.Text(before.Node()) != reset {
		c.InsertBefore(stmt, reset+resetComment)
	}
}

// isRefilled reports whether a loop around a call may hand its owner another input,
// by an argument or by a field.
func isRefilled(c *rewrite.Change, call syntax.Cursor, owner *types.Var) bool {
	return slices.ContainsFunc(c.Uses(owner), func(use syntax.Cursor) bool {
		if !syntax.Repeats(call, owner.Pos()) || !syntax.Repeats(use, owner.Pos()) {
			return false
		}
		for c.SelectsField(use) {
			use = use.Parent()
		}
		if method := use.Parent(); use.ParentEdgeKind() == edge.SelectorExpr_X && method.ParentEdgeKind() == edge.CallExpr_Fun {
			return len(method.Parent().Node().(*ast.CallExpr).Args) > 0
		}
		passed, isArgument := syntax.AroundSliced(use).Parent().Node().(*ast.CallExpr)
		return c.AccessAt(use) == facts.Assigned || isArgument && len(passed.Args) > 1
	})
}

// lineEnd ends the new first line of a function, unless its own first line does.
func lineEnd(f *source.File, fn *source.Func) string {
	if rest, _, _ := strings.Cut(f.Between(fn.Decl.Body.Lbrace+1, f.AST.FileEnd), "\n"); strings.TrimSpace(rest) != "" {
		return "\n"
	}
	return ""
}

func (h holder) parameterOf(fn *source.Func) *types.Var {
	for _, v := range source.Parameters(fn.Signature()) {
		if types.Identical(v.Type(), types.NewPointer(h.Type)) && v.Name() != "" && v.Name() != "_" {
			return v
		}
	}
	return nil
}

// mentions returns the calls of a function outside the tests, and whether it is also used as a value.
func mentions(c *rewrite.Change, fn *source.Func) (calls []syntax.Cursor, asValue bool) {
	for _, use := range c.Uses(c.Info.Defs[fn.Decl.Name]) {
		if use.ParentEdgeKind() == edge.SelectorExpr_Sel {
			use = use.Parent()
		}
		switch f := c.FileOf(use.Node().Pos()); {
		case f.IsTest():
		case use.ParentEdgeKind() == edge.CallExpr_Fun && f.FuncAround(use) != nil:
			calls = append(calls, use.Parent())
		default:
			asValue = true
		}
	}
	return calls, asValue
}

// leadingTo returns the site's function and its callers, and whether there may be others.
func (h holder) leadingTo(c *rewrite.Change) (leads map[*ast.FuncDecl]bool, dynamic bool) {
	leads = map[*ast.FuncDecl]bool{}
	for todo := []*source.Func{c.Func}; len(todo) > 0; todo = todo[1:] {
		if fn := todo[0]; !leads[fn.Decl] {
			calls, asValue := mentions(c, fn)
			leads[fn.Decl], dynamic = true, dynamic || asValue || len(calls) == 0 && !fn.Decl.Name.IsExported()
			for _, call := range calls {
				todo = append(todo, c.FileOf(call.Node().Pos()).FuncAround(call))
			}
		}
	}
	return leads, dynamic
}
