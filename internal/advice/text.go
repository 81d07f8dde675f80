package advice

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/result"
)

// adviseText is for a string that the user's code joins or converts.
func adviseText(d *diagnosis) advice {
	o := outcomeOfSite(d)
	if d.Cause == result.StringConcat && !syntax.Is[*ast.AssignStmt](d.At.Node()) {
		uses := d.Uses(d.At)
		if len(uses) == 1 && joinedList(d, uses[0]) != "" {
			return writeParts.on("", joinedList(d, uses[0]))
		}
		if slices.ContainsFunc(uses, isLookedAt) && every(uses, needsNoString) {
			if a := adviseStackBuffer(d, d.At, byteSlice, "append the parts to that. Comparing string(b) copies nothing"); a.exists() {
				return a
			}
		}
		if len(uses) == 1 && streamOf(uses[0]).Exists() {
			return adviseReuse(d, scratch{d.At, byteSlice, "append the parts to its [:0] and pass that to Write"}, outcome{extent: isBorrowed})
		}
	}
	return cmp.Or(adviseTextResult(d, o), noneKnown("this makes a new string, which %s", usedAs(o)))
}

// adviseTextResult is for new text that is needed as a whole where it is made.
func adviseTextResult(d *diagnosis, o outcome) advice {
	isBytes := func(t types.Type) bool { return source.TypeName(source.Under(t)) == "[]byte" }
	var a advice
	if o.handedBack() && (o.returnedAs(isBytes) || o.returnedAs(source.IsString) && (o.exposed || bufferFor(d, o.call) != "")) {
		a = adviseAppendAPI(d, o, "[]byte")
	}
	return cmp.Or(a, adviseTextSlab(d))
}

// adviseTextSlab is for many short strings.
func adviseTextSlab(d *diagnosis) advice {
	const largest = 256
	isString := d.Type == "string" || source.IsString(d.At.Type()) || d.GrowsBuffer && slices.ContainsFunc(d.Via, func(f result.Frame) bool { return strings.HasPrefix(f.Function, "strings.") })
	if !isString || !comesInNumbers(d) || d.MaxSize > largest {
		return advice{}
	}
	// A method such as String cannot be passed a builder.
	if where, passed := slabHolder(d); where != "" && (!passed || !ast.IsExported(functionOf(d.At))) {
		return textSlab.on("strings of "+functionOf(d.At), where, fmt.Sprint(max(4*d.MaxSize, 64)))
	}
	return advice{}
}

// usedAs completes "it", for text.
func usedAs(o outcome) string {
	if o.temporary() {
		return "is needed as a whole"
	}
	return o.String()
}

// streamOf returns the writer that a use is written to, or nothing.
func streamOf(use source.Syntax) source.Syntax {
	call := receivingCall(use)
	if call.Exists() && call.Info().Types[call.Node().(*ast.CallExpr).Fun].IsType() {
		return streamOf(call)
	}
	switch fn := explain.Callee(call); {
	case fn == nil:
	case fn.FullName() == "io.WriteString" && use.Outer().ParentEdgeIndex() == 1:
		return argument(call, 0)
	case (fn.Name() == "Write" || fn.Name() == "WriteString") && receiver(call).Exists() && syntax.Method(receiver(call).Type(), nil, "Write") != nil:
		return receiver(call)
	}
	return source.Syntax{}
}

func isBuffered(t types.Type) bool {
	return stdlib.IsTextBuffer(syntax.Pointee(t)) || syntax.IsNamed(syntax.Pointee(t), "bufio.Writer")
}

// appendedTo returns the dst of append(dst, use...), or nothing.
func appendedTo(use source.Syntax) source.Syntax {
	call := receivingCall(use)
	if call.Exists() && call.Info().Types[call.Node().(*ast.CallExpr).Fun].IsType() {
		return appendedTo(call)
	}
	if builtin(call) == "append" && call.Node().(*ast.CallExpr).Ellipsis.IsValid() && use.Outer().ParentEdgeIndex() == 1 {
		return argument(call, 0)
	}
	return source.Syntax{}
}

// inMemoryWriter names what takes a use's bytes, if several writes do the same as one.
func inMemoryWriter(use source.Syntax) string {
	if w := streamOf(use); w.Exists() && isBuffered(w.Type()) {
		return nameOf(w)
	} else if appendedTo(use).Exists() {
		return "append"
	}
	return ""
}

func isJoined(use source.Syntax) bool {
	sum, _ := use.Outer().Parent().Node().(*ast.BinaryExpr)
	step, _ := use.Outer().Parent().Node().(*ast.AssignStmt)
	return sum != nil && sum.Op == token.ADD || step != nil && step.Tok == token.ADD_ASSIGN
}

// needsNoString reports whether a use could take bytes, and convert them at no cost or only on the way to an error.
func needsNoString(use source.Syntax) bool {
	return isLookedAt(use) || fullName(receivingCall(use)) == "fmt.Errorf"
}

// joinedList names what to write a use to, if it is appended to a list that only strings.Join reads.
func joinedList(d *diagnosis, use source.Syntax) string {
	call := receivingCall(use)
	if builtin(call) != "append" || !variableOf(call).Exists() {
		return ""
	}
	isJoin := func(list source.Syntax) bool { return fullName(receivingCall(list)) == "strings.Join" }
	if uses := d.Uses(call); !slices.ContainsFunc(uses, isJoin) || !every(uses, func(list source.Syntax) bool {
		return isJoin(list) || slices.Contains([]string{"len", "append"}, builtin(receivingCall(list)))
	}) {
		return ""
	}
	return "one buffer for the whole text, separators included, in place of " + nameOf(call) + " and strings.Join"
}

// bufferFor says where new text could be put as bytes, or returns "" if its uses need a string.
func bufferFor(d *diagnosis, value source.Syntax) string {
	const onStack = "an array on the stack, as buf[:0]"
	uses := slices.DeleteFunc(d.Uses(value), func(use source.Syntax) bool { return builtin(receivingCall(use)) == "len" })
	// Text that waits in a variable must not lie where other writes go meanwhile.
	waits := len(uses) == 1 && uses[0] != value.Outer()
	switch {
	case slices.ContainsFunc(uses, isLookedAt) && every(uses, needsNoString):
		return onStack + ". Comparing string(b), or looking it up, copies nothing"
	case every(uses, func(use source.Syntax) bool { return isJoined(use) || isLookedAt(use) }):
		return onStack + ". Joining string(b) to the other parts makes no copy of its own"
	case len(uses) != 1:
		return ""
	case joinedList(d, uses[0]) != "":
		return joinedList(d, uses[0])
	case appendedTo(uses[0]).Exists() && waits:
		return onStack
	case appendedTo(uses[0]).Exists():
		return appendedTo(uses[0]).Brief() + " directly"
	}
	switch w := streamOf(uses[0]); {
	case !w.Exists():
		return ""
	case syntax.Method(w.Type(), nil, "AvailableBuffer") != nil && allows(d, "go1.21") && !waits:
		return nameOf(w) + ".AvailableBuffer(), which you then pass to its Write"
	case stdlib.IsTextBuffer(syntax.Pointee(w.Type())):
		return onStack + ", which you then pass to " + nameOf(w) + ".Write"
	default:
		return "a buffer from a sync.Pool, which you then pass to " + nameOf(w) + ".Write. One on the stack would escape through that call"
	}
}

// appendForms holds those that the name of their function does not give away.
var appendForms = map[string]string{
	"strconv.Itoa": "strconv.AppendInt", "(time.Time).Format": "AppendFormat", "(*math/big.Int).String": "Append(b, 10)", "(*math/big.Int).Text": "Append",
	"fmt.Sprintf": "fmt.Appendf", "fmt.Sprint": "fmt.Append", "fmt.Sprintln": "fmt.Appendln",
}

// appendFormOf names the function beside fn that appends the same text to a slice, or returns "".
func appendFormOf(d *diagnosis, fn *types.Func) string {
	if form := appendForms[fn.FullName()]; form != "" || fn.Pkg() == nil || fn.Signature().Results().Len() == 0 {
		return form
	}
	name := fn.Name()
	stem := strings.TrimPrefix(strings.TrimPrefix(name, "Marshal"), "Format")
	candidates := []string{"Append" + stem, "Append" + strings.TrimSuffix(strings.TrimSuffix(name, "String"), "To"), name + "Append", name + "To"}
	if name == "String" && inPackage(fn, "net", "net/netip") {
		candidates = []string{"AppendTo", "AppendText"}
	}
	for _, candidate := range candidates {
		sibling, _ := fn.Pkg().Scope().Lookup(candidate).(*types.Func)
		prefix := fn.Pkg().Name() + "."
		if recv := fn.Signature().Recv(); recv != nil {
			sibling, prefix = syntax.Method(recv.Type(), fn.Pkg(), candidate), "its method "
		}
		if sibling != nil && sibling != fn && (candidate != "AppendText" || allows(d, "go1.24")) &&
			slices.ContainsFunc(slices.Collect(sibling.Signature().Params().Variables()), func(v *types.Var) bool { return source.TypeName(v.Type()) == "[]byte" }) {
			return prefix + candidate
		}
	}
	return ""
}

// qualified turns a function's full name into the one that code writes.
func qualified(fullName string) string {
	if strings.HasPrefix(fullName, "(") {
		return "the method " + explain.BaseName(fullName)
	}
	return result.ShortName(fullName)
}
