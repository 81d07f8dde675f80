package advice

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/explain"
)

// inputOf returns the text that an expression is a part of, or a plain copy of a part of, or else the expression itself.
func inputOf(s source.Syntax) source.Syntax { return traceInput(s, map[*types.Var]bool{}) }

var takesPart = regexp.MustCompile(`^((strings|bytes)\.(Trim\w*|Cut\w*)|unicode/utf8\.Decode\w+)$`)

// traceInput returns nothing where it comes back to a variable that it has seen.
func traceInput(s source.Syntax, seen map[*types.Var]bool) source.Syntax {
	var from ast.Expr
	switch e := s.Node().(type) {
	case *ast.ParenExpr:
		from = e.X
	case *ast.SliceExpr:
		from = e.X
	case *ast.IndexExpr:
		if isText(s.Info().TypeOf(e.X)) {
			from = e.X
		}
	case *ast.CallExpr:
		if s.Info().Types[e.Fun].IsType() || takesPart.MatchString(fullName(s)) {
			from = e.Args[0]
		}
	case *ast.Ident:
		return traceVariable(s, seen)
	}
	if from == nil {
		return s
	}
	return traceInput(s.Find(from), seen)
}

func traceVariable(name source.Syntax, seen map[*types.Var]bool) (input source.Syntax) {
	v := explain.Variable(name)
	if v == nil || v.Kind() != types.LocalVar {
		return name
	} else if seen[v] {
		return input
	}
	seen[v] = true
	defer delete(seen, v)
	for c, id := range syntax.Nodes[*ast.Ident](name.Declaration().Cursor) {
		if name.Info().ObjectOf(id) != v {
			continue
		}
		value, ok := givenValue(name.With(c))
		if value.Exists() {
			value = traceInput(value, seen)
		}
		if !ok || value.Exists() && (explain.Variable(value) == nil || input.Exists() && explain.Variable(value) != explain.Variable(input)) {
			return name
		}
		input = cmp.Or(input, value)
	}
	return cmp.Or(input, name)
}

// givenValue returns what a mention of a variable gives it, if anything. ok is false if the mention may change it otherwise.
func givenValue(use source.Syntax) (value source.Syntax, ok bool) {
	switch parent := use.Parent().Node().(type) {
	case *ast.AssignStmt:
		if use.Edge() == edge.AssignStmt_Lhs {
			return use.Up().Find(parent.Rhs[min(use.ParentEdgeIndex(), len(parent.Rhs)-1)]), parent.Tok == token.ASSIGN || parent.Tok == token.DEFINE
		}
	case *ast.ValueSpec:
		if use.Edge() == edge.ValueSpec_Names {
			return use.InitialValue(), true
		}
	case *ast.RangeStmt:
		if use.Edge() != edge.RangeStmt_X {
			return use.Up().Find(parent.X), use.Edge() == edge.RangeStmt_Value && isText(use.Info().TypeOf(parent.X))
		}
	}
	if use.Edge() == edge.SliceExpr_X {
		use = use.Up()
	}
	call := receivingCall(use)
	reads := !call.Exists() || !source.Is[*types.Slice](use.Type()) || builtin(call) == "len" ||
		inPackage(explain.Callee(call), "bytes") || call.Info().Types[call.Node().(*ast.CallExpr).Fun].IsType()
	return value, reads && !isAssigned(use)
}

func isText(t types.Type) bool {
	return source.IsString(t) || slices.Contains([]string{"[]byte", "[]rune"}, source.TypeName(source.Under(t)))
}

// isStringVariable reports whether s names a string, whose parts need no copy.
func isStringVariable(s source.Syntax) bool {
	return s.Exists() && explain.Variable(s) != nil && source.IsString(s.Type())
}

// copiedInput returns the string that a buffer or a slice is filled from, piece by piece. Other text may be written
// only under a condition, as an escape is. pure is set if no write has a condition.
func copiedInput(d *diagnosis, buffer source.Syntax) (input source.Syntax, pure bool) {
	if !buffer.Exists() || !variableOf(buffer).Exists() {
		return input, false
	}
	pure = true
	for _, use := range d.Mentions(variableOf(buffer)) {
		write, text := receivingCall(use), source.Syntax{}
		switch method := methodCalled(use); {
		case strings.HasPrefix(method, "Write") && syntax.Is[*ast.CallExpr](use.Outer().Up().Parent().Node()):
			write = use.Outer().Up().Up()
			text = inputOf(argument(write, 0))
		case builtin(write) == "append" && len(arguments(write)) == 2:
			text = inputOf(argument(write, 1))
		case use.Edge() != edge.UnaryExpr_X && (builtin(write) == "len" || !write.Exists() || isText(write.Type()) && builtin(write) == ""):
			continue
		}
		conditional := len(syntax.BranchesAround(use.Cursor, explain.Variable(use).Pos())) > 0
		pure = pure && !conditional
		switch {
		case isStringVariable(text) && (!input.Exists() || explain.Variable(text) == explain.Variable(input)) && isPiece(write, text):
			input = text
		case !conditional:
			return source.Syntax{}, false
		}
	}
	if !input.Exists() || returnsInput(input) {
		return source.Syntax{}, false
	}
	return input, pure
}

// isPiece reports whether a write is of less than the whole of a text that lasts for all rounds of its loop.
func isPiece(write, text source.Syntax) bool {
	args, loops := arguments(write), write.Loops()
	return explain.Variable(args[len(args)-1]) != explain.Variable(text) && len(loops) > 0 && !loops[0].Holds(explain.Variable(explain.Root(text)).Pos())
}

// returnsInput reports whether a function has a path that returns the text as it is already.
func returnsInput(input source.Syntax) bool {
	for c, stmt := range syntax.Nodes[*ast.ReturnStmt](input.Function().Cursor) {
		if len(stmt.Results) > 0 && explain.Variable(inputOf(input.With(c).Find(stmt.Results[0]))) == explain.Variable(input) {
			return true
		}
	}
	return false
}

// adviseCopiedText is for a string that is built from the pieces of another.
func adviseCopiedText(d *diagnosis, buffer source.Syntax) advice {
	input, _ := copiedInput(d, buffer)
	if !input.Exists() {
		return advice{}
	}
	return sliceInput.on(within(buffer, nameOf(buffer)), input.Brief(), "While it comes through as it is, only move an offset, and in the end use "+input.Brief()+"[start:end] itself. "+
		"Begin to copy at the first character that is changed, added or left out.").
		warn("This saves only on text that comes through unchanged; any other needs its new string. Invalid UTF-8 counts as a change if runes are written.")
}
