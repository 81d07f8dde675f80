package advice

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/result"
)

var (
	levelCheck   = regexp.MustCompile(`(?i)enabled|level|debug|verbose|trace|^V$|^Check$`)
	verboseLevel = regexp.MustCompile(`^(?i:trace|debug)`)
	quietLevel   = regexp.MustCompile(`^Level(Info|Warn|Error)$`)
)

// isGuarded reports whether a call runs only after a check of the level.
func isGuarded(call source.Syntax) bool {
	return slices.ContainsFunc(conditionsOf(call), checksLevel)
}

func checksLevel(condition source.Syntax) bool {
	init := condition.Parent().Node().(*ast.IfStmt).Init
	return mentions(condition, levelCheck) || init != nil && mentions(condition.Up().Find(init), levelCheck)
}

// attrFor names the constructor of slog that holds a t without an interface, or returns "".
func attrFor(t types.Type) string {
	return map[string]string{
		"string": "String", "int": "Int", "int64": "Int64", "int32": "Int64", "int16": "Int64", "uint64": "Uint64", "uint": "Uint64", "uint32": "Uint64",
		"uint16": "Uint64", "float64": "Float64", "bool": "Bool", "time.Duration": "Duration", "time.Time": "Time",
	}[source.TypeName(t)]
}

// adviseLogging is for a value that is boxed for a logger.
func adviseLogging(d *diagnosis) advice {
	call := receivingCall(d.At)
	fn := explain.Callee(call)
	if fn == nil {
		return advice{}
	}
	if !inPackage(fn, "log/slog") {
		if !fn.Signature().Variadic() || !verboseLevel.MatchString(fn.Name()) {
			return advice{}
		}
		return adviseLevelCheck(d, call, "the logger's level")
	}
	attr, isAttr := attrFor(d.Op.Allocates), syntax.IsNamed(d.Op.Allocates, "log/slog.Attr")
	subject := within(call, call.Brief())
	switch name := fn.Name(); {
	case name == "Group" && (isAttr || attr != ""):
		return adviseGroup(d, call)
	case name == "With" && (isAttr || attr != ""):
		return typedAttrs.on(subject, "slog.New(l.Handler().WithAttrs(...)) with typed attributes")
	case (name == "Any" || name == "AnyValue") && attr != "":
		return typedAttrs.on(subject, "slog."+attr+strings.TrimPrefix(name, "Any"))
	case isAttr:
		return typedAttrs.on(subject, "LogAttrs")
	case attr != "":
		return typedAttrs.on(subject, "LogAttrs with slog."+attr)
	}
	for inPackage(explain.Callee(receivingCall(call)), "log/slog") {
		call = receivingCall(call)
	}
	return adviseLevelCheck(d, call, "the logger's Enabled method")
}

// adviseLogArgument is for what is made only to be logged at a level that is usually off.
func adviseLogArgument(d *diagnosis) advice {
	for call := d.At.Up(); syntax.Is[ast.Expr](call.Node()) && !syntax.Is[*ast.FuncLit](call.Node()); call = call.Up() {
		fn := explain.Callee(call)
		if fn == nil || !verboseLevel.MatchString(fn.Name()) || fn.Signature().Results().Len() > 0 || isGuarded(call) {
			continue
		}
		// A typed attribute saves the copy at any level.
		if d.Cause != result.Boxed || !inPackage(explain.Callee(receivingCall(d.At)), "log/slog") {
			return adviseLevelCheck(d, call, "the logger's level")
		}
	}
	return advice{}
}

func adviseGroup(d *diagnosis, call source.Syntax) advice {
	if allows(d, "go1.25") {
		return typedAttrs.on(within(call, call.Brief()), "slog.GroupAttrs with typed attributes")
	}
	return typedAttrs.on(within(call, call.Brief()), "slog.Attr{Key: key, Value: slog.GroupValue(...)} with typed attributes")
}

func adviseLevelCheck(d *diagnosis, call source.Syntax, check string) advice {
	name := explain.Callee(call).Name()
	switch {
	case isGuarded(call):
		return noneKnown("the level is checked already, and is on, and the logger takes this %s only in an interface", d.Type)
	case verboseLevel.MatchString(name), strings.HasPrefix(name, "Log") && !mentions(call, quietLevel):
		return checkFirst.on(within(call, call.Brief()), "that level is off", called(call), check)
	}
	return noneKnown("slog has no typed attribute for a %s. If this level is ever off, a test of Enabled before the call saves the copy then", d.Type)
}
