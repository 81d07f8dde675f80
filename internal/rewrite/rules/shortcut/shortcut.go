// Package shortcut is a rule of unheap fix -suggest: skip the work where its outcome is known.
package shortcut

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

var Rule = &rewrite.Rule{
	Name:  "shortcut",
	Title: "Take a fast path before fmt, a regexp or a logger",
	Manual: `A small function is added that handles the common case, and then falls back:

	fmt.Sprintf("%v", value)       →  sprint(value)
	re.ReplaceAllString(s, "-")    →  replaceAll(re, s, "-")

The first has typed paths for strings, integers and booleans in an interface or a
type parameter. The second returns its input if nothing matches. Both assume that
the result need not be a copy, which matters if a string is part of a large one.

Arguments are not made for a log level that is off:

	logger.Debug(describe(x))      →  if logger.Enabled(context.Background(), slog.LevelDebug) {
	                                      logger.Debug(describe(x))
	                                  }

That assumes that making them has no effect. It covers the Debug and Trace methods
of log/slog and logrus, and those of zap's Logger.`,
	Lives:  rewrite.Mortal,
	Forms:  []rewrite.Form{typedSprint, guardReplace, guardLog},
	Leaves: rewrite.LeavesResult,
}

const noCopy = "a result may share memory with its input"

// around returns the innermost call at or around the site that matches.
func around(c *rewrite.Change, match func(*ast.CallExpr) bool) (syntax.Cursor, *ast.CallExpr) {
	for at := range c.At.Enclosing() {
		if call, ok := at.Node().(*ast.CallExpr); ok && match(call) {
			return at, call
		} else if !syntax.Is[ast.Expr](at.Node()) || syntax.Is[*ast.FuncLit](at.Node()) {
			break
		}
	}
	return c.At, nil
}

// typedSprint matches exact types, which have no methods, and so print as strconv does.
func typedSprint(c *rewrite.Change) error {
	_, call := around(c, func(call *ast.CallExpr) bool {
		if c.Callee(call) == "fmt.Sprintf" && len(call.Args) == 2 {
			format, _ := c.LiteralString(call.Args[0])
			return format == "%v"
		}
		return c.Callee(call) == "fmt.Sprint" && len(call.Args) == 1
	})
	if call == nil || call.Ellipsis.IsValid() || !types.IsInterface(c.Info.TypeOf(call.Args[len(call.Args)-1])) {
		return rewrite.ErrNoMatch
	}
	value := call.Args[len(call.Args)-1]
	signature, subject, wishes := "(value "+c.Any()+")", "value", []string{"sprint", "sprintValue"}
	// Only the fallback may box a type parameter on the heap.
	if c.Allows("go1.18") {
		signature, subject = "[T "+c.Any()+"](value T)", c.Any()+"(value)"
	}
	c.Describef("print strings, integers and booleans without fmt")
	name := c.Helper("NAME is fmt.Sprint, with fast paths. "+c.Assumef(noCopy), `func NAME`+signature+` string {
		switch v := `+subject+`.(type) {
		case string:
			return v
		case int:
			return `+c.Std("strconv", "Itoa")+`(v)
		case int64:
			return `+c.Std("strconv", "FormatInt")+`(v, 10)
		case bool:
			return `+c.Std("strconv", "FormatBool")+`(v)
		}
		return `+c.Std("fmt", "Sprint")+`(value)
	}`, wishes...)
	c.ReplaceRange(call.Pos(), value.Pos(), name+"(")
	return nil
}

// guardReplace at most doubles the time, since the test stops at the first match.
func guardReplace(c *rewrite.Change) error {
	call, ok := c.At.Node().(*ast.CallExpr)
	if !ok || c.Callee(call) != "(*regexp.Regexp).ReplaceAllString" || len(call.Args) != 2 {
		return rewrite.ErrNoMatch
	}
	re := call.Fun.(*ast.SelectorExpr).X
	if !syntax.IsNamed(syntax.Pointee(c.Info.TypeOf(re)), "regexp.Regexp") || !syntax.Is[*types.Pointer](c.Info.TypeOf(re)) {
		return rewrite.ErrNoMatch
	}
	c.Describef("return the text as it is if nothing matches")
	name := c.Helper("NAME is re.ReplaceAllString, but copies nothing if nothing matches. "+c.Assumef(noCopy), `func NAME(re *`+c.Std("regexp", "Regexp")+`, s, with string) string {
		if !re.MatchString(s) {
			return s
		}
		return re.ReplaceAllString(s, with)
	}`, "replaceAll", "replaceMatches")
	c.Insert(call.Pos(), name+"(")
	c.ReplaceRange(re.End(), call.Lparen+1, ", ")
	return nil
}

const (
	logrus = "github.com/sirupsen/logrus"
	zap    = "go.uber.org/zap"
)

// enabled spells the test of whether a call of a logger would write anything, or returns "".
func enabled(c *rewrite.Change, call *ast.CallExpr) string {
	sel, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || len(sel.Sel.Name) < len("Debug") || !slices.Contains([]string{"", "f", "ln", "Context"}, sel.Sel.Name[len("Debug"):]) {
		return ""
	}
	level, logger := sel.Sel.Name[:len("Debug")], c.Text(sel.X)
	if level != "Debug" && level != "Trace" || c.Info.Selections[sel] != nil && (!c.Pure(sel.X) || len(c.Info.Selections[sel].Index()) > 1) {
		return ""
	}
	switch owner := strings.TrimSuffix(c.Callee(call), "."+sel.Sel.Name); {
	case owner == "log/slog" || owner == "(*log/slog.Logger)":
		if owner == "log/slog" {
			logger += ".Default()"
		}
		if sel.Sel.Name == "Debug" {
			return logger + ".Enabled(" + c.Std("context", "Background") + "(), " + c.Std("log/slog", "LevelDebug") + ")"
		} else if c.Local(call.Args[0]) != nil {
			return logger + ".Enabled(" + c.Text(call.Args[0]) + ", " + c.Std("log/slog", "LevelDebug") + ")"
		}
	case (owner == logrus || owner == "(*"+logrus+".Logger)") && c.ImportedAs(logrus) != "":
		return logger + ".IsLevelEnabled(" + c.ImportedAs(logrus) + "." + level + "Level)"
	case owner == "(*"+zap+".Logger)" && c.ImportedAs(zap) != "":
		return logger + ".Core().Enabled(" + c.ImportedAs(zap) + ".DebugLevel)"
	}
	return ""
}

func guardLog(c *rewrite.Change) error {
	at, call := around(c, func(call *ast.CallExpr) bool { return enabled(&rewrite.Change{Target: c.Target}, call) != "" })
	if call == nil || at.ParentEdgeKind() != edge.ExprStmt_X || !syntax.InBlock(at.Parent()) {
		return rewrite.ErrNoMatch
	}
	for _, branch := range syntax.Nodes[*ast.IfStmt](c.Func.Cursor) {
		if syntax.Within(call.Pos(), branch) && strings.Contains(c.Text(branch.Cond), "Enabled(") {
			return rewrite.ErrNoMatch
		}
	}
	for at, inner := range syntax.Nodes[*ast.CallExpr](at) {
		if inner != call && c.OwnEffect(at)&facts.Stores != 0 && c.OwnEffect(at)&facts.Acts == 0 {
			return rewrite.Declinef("%s changes something", c.Brief(inner))
		}
	}
	c.Describef("make the arguments only if the level is on")
	c.InsertBefore(at.Parent(), rewrite.CommentLines(c.Assumef("making the arguments has no effect"))+"if "+enabled(c, call)+" {")
	c.InsertAfter(at.Parent(), "}")
	return nil
}
