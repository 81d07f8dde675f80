package advice

import (
	"go/ast"
	"go/constant"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/explain"
)

// formats reports whether s calls a function of fmt or log.
func formats(s source.Syntax) bool { return inPackage(explain.Callee(s), "fmt", "log") }

// isPlain reports whether strconv or append can write a t as fmt does.
func isPlain(t types.Type) bool {
	return t != nil && syntax.IsBasic(t, types.IsBoolean|types.IsInteger|types.IsFloat|types.IsString) &&
		syntax.Method(t, nil, "String") == nil && syntax.Method(t, nil, "Error") == nil && syntax.Method(t, nil, "Format") == nil
}

// formatOf returns the constant format of a call, which is "" for Print and Println, and the operands.
func formatOf(call source.Syntax) (format string, operands []source.Syntax, ok bool) {
	fn, args := explain.Callee(call), arguments(call)
	first := fn.Signature().Params().Len() - 1
	if !fn.Signature().Variadic() || len(args) < first || call.Node().(*ast.CallExpr).Ellipsis.IsValid() {
		return "", nil, false
	}
	if strings.HasSuffix(fn.Name(), "f") {
		value := call.Info().Types[args[first-1].Node().(ast.Expr)].Value
		if value == nil {
			return "", nil, false
		}
		format = constant.StringVal(value)
	}
	return format, args[first:], true
}

var (
	padded     = regexp.MustCompile(`%[-+ #0-9*\[]|%\.\d+[^\dfeg]|%[TpUOx-zX]`)
	printsText = regexp.MustCompile(`^fmt\.(Sprint|Fprint|Append)`)
)

// adviseFormatting is for a call of fmt, whether the site is its result or one of its operands.
func adviseFormatting(d *diagnosis, call source.Syntax) advice {
	format, operands, ok := formatOf(call)
	name, subject := called(call), within(call, call.Brief())
	switch {
	case !ok:
		return advice{}
	case fullName(call) == "fmt.Errorf" && every(arguments(call), isConstant):
		return sentinelError.on(subject, call.Brief())
	case fullName(call) == "fmt.Errorf" && strings.Contains(format, "%w"):
		return errorType.on(subject, " It needs an Unwrap method, for the %w.")
	case fullName(call) == "fmt.Errorf":
		return errorType.on(subject, "")
	case !printsText.MatchString(fullName(call)) || !every(operands, func(s source.Syntax) bool { return isPlain(s.Type()) }):
		return advice{}
	}
	how, caveat := "append the strings as they are, and the rest with strconv's Append functions, to ", ""
	if padded.MatchString(format) {
		caveat = "The widths and flags of the format must then be written out by hand."
	}
	switch verb := explain.Callee(call).Name(); {
	case strings.HasPrefix(verb, "Append"):
		how += argument(call, 0).Brief()
	case strings.HasPrefix(verb, "Fprint") && isBuffered(argument(call, 0).Type()):
		how = "call the Write methods of " + nameOf(argument(call, 0)) + ", and format numbers with strconv's Append functions"
		if how += ", into an array on the stack"; !syntax.IsNamed(syntax.Pointee(argument(call, 0).Type()), "strings.Builder", "bytes.Buffer") {
			how = strings.Replace(how, "an array on the stack", "its AvailableBuffer", 1)
		}
	case strings.HasPrefix(verb, "Fprint"):
		how += "a buffer from a sync.Pool, and Write that once. One on the stack would escape through Write"
	case bufferFor(d, call) != "":
		how += bufferFor(d, call)
	case call == d.At:
		return advice{} // the string itself is needed either way
	case every(operands, func(s source.Syntax) bool { return source.IsString(s.Type()) }) && !strings.Contains(format, "%q") && caveat == "":
		how = "join the strings with +. Only the result is then allocated"
	default:
		how += "an array on the stack, and convert that to a string. Only the result is then allocated"
	}
	return withoutFmt.on(subject, name, how).warn(caveat)
}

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
		return cannot("the level is checked already, and is on, and the logger takes a %s only in an interface", d.Type)
	case verboseLevel.MatchString(name), strings.HasPrefix(name, "Log") && !mentions(call, quietLevel):
		return checkFirst.on(within(call, call.Brief()), "that level is off", called(call), check)
	}
	return cannot("slog has no typed attribute for a %s. If this level is ever off, a test of Enabled before the call saves the copy then", d.Type)
}
