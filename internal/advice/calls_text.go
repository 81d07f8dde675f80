package advice

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/result"
)

func adviseSplit(d *diagnosis, call source.Syntax) advice {
	fn, uses := explain.Callee(call), d.Uses(call)
	pkg, subject := fn.Pkg().Name(), within(call, call.Brief())
	isLength := func(use source.Syntax) bool { return builtin(receivingCall(use)) == "len" }
	isRanged := func(use source.Syntax) bool { return use.Edge() == edge.RangeStmt_X }
	switch name := fn.Name(); {
	case strings.HasSuffix(name, "Seq"):
		return advice{}
	case strings.HasPrefix(name, "Split") && isConstant(argument(call, 1)) && constantText(argument(call, 1)) == "" && !every(uses, isRanged):
		return advice{} // Cut would not move on
	case !every(uses, func(use source.Syntax) bool { return isLength(use) || isRanged(use) || use.Edge() == edge.IndexExpr_X }):
		return adviseWholeSplit(d, call)
	case name == "Split" && every(uses, isLength):
		return cut.on(subject, fmt.Sprintf("Count the separators with %s.Count, and add one.", pkg))
	case every(uses, isRanged) && !strings.HasSuffix(name, "N") && allows(d, "go1.24"):
		return cut.on(subject, fmt.Sprintf("Range over %s.%sSeq, which makes no slice, and gives no index.", pkg, name))
	case name == "Split":
		return cut.on(subject, fmt.Sprintf("Take the parts one at a time with %s.Cut. There is one more of them than %[1]s.Count gives.", pkg)).warn(cutCaveat(d, call))
	case name == "SplitN":
		return cut.on(subject, fmt.Sprintf("Take the parts one at a time with %s.Cut, up to %s of them: the last is all that is left, separators included.", pkg, argument(call, 2).Brief())).warn(cutCaveat(d, call))
	case !strings.HasSuffix(name, "N") && allows(d, "go1.24"):
		return cut.on(subject, fmt.Sprintf("Range over %s.%sSeq, and keep the parts that you need in variables, or in an array.", pkg, name))
	case strings.HasPrefix(name, "Fields") && every(uses, isRanged):
		return cut.on(subject, fmt.Sprintf("Find the end of each part in turn with %s.IndexFunc, slice it off, and skip the empty ones.", pkg))
	}
	return advice{}
}

// cutCaveat says where Cut differs from a call of Split.
func cutCaveat(d *diagnosis, call source.Syntax) (caveat string) {
	if !allows(d, "go1.18") {
		caveat = "Cut needs Go 1.18, which is later than go.mod declares; Index and two slices do the same. "
	}
	switch separator := argument(call, 1); {
	case !source.IsString(separator.Type()):
		caveat += "The separator must not be empty, and an append to a part then overwrites what follows it."
	case !isConstant(separator) || constantText(separator) == "":
		caveat += "Cut does not split at an empty separator."
	}
	return strings.TrimSpace(caveat)
}

// adviseWholeSplit is for parts that are used as a slice.
func adviseWholeSplit(d *diagnosis, call source.Syntax) advice {
	fn, o := explain.Callee(call), outcomeOfValue(d, call)
	isHeadOrTail := func(use source.Syntax) bool {
		switch e := use.Parent().Node().(type) {
		case *ast.IndexExpr:
			return use.File.Brief(e.Index) == "0"
		case *ast.SliceExpr:
			return e.Low != nil && use.File.Brief(e.Low) == "1" && e.High == nil
		}
		return builtin(receivingCall(use)) == "len"
	}
	var a advice
	switch name := fn.Name(); {
	case o.temporary() && o.extent == isLocal && (name == "Split" || name == "Fields") && allows(d, "go1.24"):
		a = adviseStackBuffer(d, call, call.Type(), "append to that each part that "+called(call)+"Seq yields")
	case o.temporary() && o.extent == isLocal && (name == "Split" || name == "SplitN"):
		a = adviseStackBuffer(d, call, call.Type(), "append to that the same parts, each taken with "+fn.Pkg().Name()+".Cut").warn(cutCaveat(d, call))
	case name == "Split" && d.MinSize <= call.File.Pkg.Sizeof(source.Elem(call.Type())) && allUses(d, call, isHeadOrTail):
		a = cut.on(within(call, call.Brief()), fmt.Sprintf("Take the first part with %s.Cut, and split the rest only if the separator was found.", fn.Pkg().Name())).warn(cutCaveat(d, call)).
			warn("This saves only on text with no separator, whose other parts are then nil, and no longer empty.")
	case name == "Split" && comesInNumbers(d) && d.MaxSize <= largestInSlab:
		element := source.Elem(call.Type())
		a = slabOf(d, element, max(d.MaxSize/call.File.Pkg.Sizeof(element), 1),
			fmt.Sprintf("cut each slice from it as slab[:n:n], with n one more than %s.Count gives, and fill that with %[1]s.Cut", fn.Pkg().Name())).warn(cutCaveat(d, call))
	}
	return cmp.Or(a, noneKnown("%s makes a slice of the parts, which %s", called(call), o))
}

var affixTest = regexp.MustCompile(`^(strings|bytes)\.Has(Prefix|Suffix)$`)

func adviseFolding(d *diagnosis, call source.Syntax) advice {
	uses, fn := d.Uses(call), explain.Callee(call)
	switch {
	case every(uses, func(use source.Syntax) bool { return isCompared(use) || fullName(receivingCall(use)) == "bytes.Equal" }):
		return equalFold.on(within(call, uses[0].Outer().Up().Brief()), fn.Pkg().Name(), " The other side's case no longer matters either.", "")
	case len(uses) == 1 && affixTest.MatchString(fullName(receivingCall(uses[0]))):
		return equalFold.on(within(call, call.Brief()), fn.Pkg().Name(), " The other side's case no longer matters either.", ", on that many bytes at that end of the text, if it is long enough")
	case slices.ContainsFunc(uses, isLookedAt) && every(uses, needsNoString):
		return adviseStackBuffer(d, call, byteSlice, "append each rune to that, with utf8.AppendRune and unicode."+fn.Name()+". Looking up string(b) copies nothing")
	}
	return cmp.Or(adviseUnchanged(d, call), noneKnown("%s makes a new text if any letter changes, and this one %s", called(call), usedAs(outcomeOfValue(d, call))))
}

const sharesInput = "The result is then the input itself, so a later write to either changes both, and an empty input stays nil or not as it was."

// adviseUnchanged is for a function of package bytes that had nothing to change. Only then does it copy with append.
func adviseUnchanged(d *diagnosis, call source.Syntax) advice {
	fn := explain.Callee(call)
	if !inPackage(fn, "bytes") || d.Kinds != operation.Append || len(d.Via) == 0 || !strings.HasPrefix(fn.FullName(), d.Via[len(d.Via)-1].Function) {
		return advice{}
	}
	test := "a loop finds a letter of the other case, or a byte that is not ASCII"
	if len(arguments(call)) > 1 {
		test = "bytes.Contains finds " + argument(call, 1).Brief()
	}
	return skipUnchanged.on(within(call, call.Brief()), called(call), test).warn(sharesInput)
}

func adviseJoin(d *diagnosis, call source.Syntax) advice {
	if uses := d.Uses(call); len(uses) == 1 && inMemoryWriter(uses[0]) != "" {
		return writeParts.on("", inMemoryWriter(uses[0]))
	}
	o := outcomeOfValue(d, call)
	return cmp.Or(adviseTextResult(d, o), noneKnown("%s makes its string in one allocation, and that %s", called(call), usedAs(o)))
}

func adviseGrow(d *diagnosis, call source.Syntax) advice {
	buffer := receiver(call)
	if !buffer.Exists() || !variableOf(buffer).Exists() {
		return advice{}
	}
	var reuse advice
	if syntax.IsNamed(syntax.Pointee(buffer.Type()), "bytes.Buffer") && explain.Variable(buffer).Kind() == types.LocalVar && !d.PoolGet(buffer).Exists() {
		reuse = adviseReuse(d, scratch{buffer, bufferType, resetBuffer}, outcomeOfValue(d, buffer))
	}
	return cmp.Or(reuse, adviseBuiltString(d, buffer), noneKnown("this is the one allocation that the text in %s needs", buffer.Brief()))
}

func adviseBufferString(d *diagnosis, call source.Syntax) advice {
	buffer := receiver(call)
	if bufferFor(d, call) != "" && !isJoined(d.Uses(call)[0]) {
		return cheaperCall.on("", fmt.Sprintf("Use %s.Bytes, which copies nothing, and neither does comparing string(b).", buffer.Brief())).warn("The bytes are good only until the buffer's next change.")
	}
	o := outcomeOfValue(d, call)
	// The buffer's array is a site of its own, where reuse saves it. A Builder would then save nothing more.
	return cmp.Or(adviseCopiedText(d, buffer), adviseTextResult(d, o),
		noneKnown("this is the one allocation that the string needs, which a strings.Builder would make too, and it %s", usedAs(o)))
}

// adviseParsing is for the error of text that does not parse.
func adviseParsing(d *diagnosis, call source.Syntax) advice {
	if !strings.HasSuffix(d.Type, "Error") && !slices.ContainsFunc(d.Via, func(f result.Frame) bool { return strings.Contains(f.Function, "Err") }) {
		return advice{}
	}
	return cheaperCall.on(within(call, call.Brief()), called(call)+" allocates for its error. First test something cheap, such as the length or the first byte, and call it only for text that may parse.").
		warn("Text that the test turns away no longer gets this error.")
}

func adviseCompiling(d *diagnosis, call source.Syntax) advice {
	switch matches := strings.HasPrefix(fullName(call), "regexp.Match"); {
	case hasOps(d) && !d.Steady, !call.Function().Exists():
		return cannot("it is made once")
	case matches && isConstant(argument(call, 0)):
		return makeOnce.on(argument(call, 0).Brief(), "regexp.MustCompile("+argument(call, 0).Brief()+")", ", and call its method "+explain.Callee(call).Name())
	case hasConstantArgs(call):
		return makeOnce.on(cmp.Or(constantSubject(call), within(call, call.Brief())), call.Brief(), "")
	case matches:
		return cacheResult.on(within(call, call.Brief()), "regexp.Compile, which this calls,")
	}
	return cacheResult.on(within(call, call.Brief()), called(call))
}

// adviseReplacer is for the tables that a Replacer builds at its first use, and for the
// copy that one with longer texts to replace always makes.
func adviseReplacer(d *diagnosis, call source.Syntax) advice {
	made := cmp.Or(initialValue(receiver(call)), receiver(call))
	passes := func(name string) bool {
		return slices.ContainsFunc(d.Via, func(f result.Frame) bool { return strings.HasSuffix(f.Function, name) })
	}
	switch {
	case passes("buildOnce") && fullName(made) == "strings.NewReplacer":
		return adviseCompiling(d, made)
	case passes("(*genericReplacer).Replace"):
		return skipUnchanged.on(within(call, call.Brief()), called(call), "strings.ContainsAny finds the first character of some text that it replaces, and none of those is empty").warn(sharesInput)
	}
	return advice{}
}
