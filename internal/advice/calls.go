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
	"github.com/unheap/unheap/internal/result"
)

// A knownCall is what to say of some functions of the standard library. advise looks
// at the call, and may decline.
type knownCall struct {
	functions *regexp.Regexp
	advise    func(d *diagnosis, call source.Syntax) advice
	// operands is set if the advice also saves what is allocated to be passed to the call.
	operands bool
}

func calling(functions string, advise func(*diagnosis, source.Syntax) advice) knownCall {
	return knownCall{functions: regexp.MustCompile("^(" + functions + ")$"), advise: advise}
}

func passingTo(functions string, advise func(*diagnosis, source.Syntax) advice) knownCall {
	known := calling(functions, advise)
	known.operands = true
	return known
}

// knownCalls goes by the full names of go/types. The first row that gives advice wins.
var knownCalls = []knownCall{
	passingTo(`fmt\.(Errorf|(Sp|Fp)rint\w*|Append\w*)`, adviseFormatting),
	passingTo(`sort\.(Slice|Sort)`, instead("go1.21", "Equal elements may end in another order.", "Use slices.SortFunc, which needs no interface.")),
	passingTo(`sort\.(SliceStable|Stable)`, instead("go1.21", "", "Use slices.SortStableFunc, which needs no interface.")),
	passingTo(`errors\.As`, instead("go1.26", "", "Use errors.AsType, which needs no pointer to a target.")),
	passingTo(`fmt\.Sscan\w*`, instead("go1.18", "Spaces and malformed input are then yours to handle.", "Take the text apart with strings.Cut, and parse the parts with strconv.")),
	passingTo(`encoding/binary\.Read`, instead("", "", "Read the bytes into a buffer that you reuse, and decode each field with the byte order's methods, such as Uint32.")),
	passingTo(`encoding/binary\.Write`, instead("go1.19", "", "Append each field to a buffer that you reuse, with the byte order's methods, such as AppendUint32, and write that.")),

	calling(`(strings|bytes)\.(Split\w*|Fields\w*)`, adviseSplit),
	calling(`(strings|bytes)\.To(Lower|Upper)`, adviseFolding),
	calling(`strings\.Join`, adviseJoin),
	calling(`(strings|bytes|slices|maps)\.Clone`, because("$ copies on purpose, as a rule to free a larger original or to outlive a borrowed one. Without the copy, the original would stay alive, and be shared")),
	calling(`maps\.(Copy|Insert)`, adviseMapCopy),
	calling(`\(\*(strings\.Builder|bytes\.Buffer)\)\.Grow`, adviseGrow),
	calling(`\(\*bytes\.Buffer\)\.String`, adviseBufferString),
	calling(`regexp\.(Must)?Compile\w*|regexp\.Match\w*|strings\.NewReplacer|time\.(LoadLocation|FixedZone)`, adviseCompiling),
	calling(`\(\*strings\.Replacer\)\.\w+`, adviseReplacer),
	calling(`\(\*regexp\.Regexp\)\.Find\w*`, adviseFind),
	calling(`\(\*regexp\.Regexp\)\.Find\w*`, because("$ makes new slices for each match, and package regexp has no form that fills the caller's")),
	calling(`strconv\.(Atoi|Parse\w+)|time\.Parse\w*`, because("$ allocates for its error, when the text does not parse. Only checking the text first avoids that")),
	calling(`log/slog\.Group`, adviseGroup),
	calling(`time\.After`, adviseAfter),
	calling(`context\.With\w+`, because("$ makes a new context, which what it is passed to may keep")),
	calling(`\(\*bufio\.Scanner\)\.Text`, viewing("The next Scan overwrites the bytes.", "Use Bytes, which copies nothing.")),
	calling(`\(\*bufio\.Reader\)\.Read(String|Bytes)`, viewing("The next read overwrites the bytes, and a line longer than the buffer is an error.", "Use ReadSlice, which copies nothing.")),
	calling(`\(\*bufio\.Scanner\)\.Scan`, instead("", "The tokens lie in that buffer, so none may be kept.", "Before the first Scan, hand the scanner a buffer from a sync.Pool, with its method Buffer.")),
	calling(`\(\*encoding/csv\.Reader\)\.Read`, adviseRecord),
	calling(`io\.Copy`, adviseCopy),
	calling(`io\.ReadAll|io/ioutil\.ReadAll`, intoBuffer("", "call its Reset and then its ReadFrom")),
	calling(`io\.WriteString`, adviseWriteString),
	calling(`encoding/json\.Marshal`, adviseMarshal),
	calling(`encoding/json\.Unmarshal|\(\*encoding/json\.Decoder\)\.Decode`, adviseDecoding),
	calling(`net\.ParseIP`, viewing("The result has another type, and zones are accepted.", "Use netip.ParseAddr, which returns a value.")),
	calling(`\(reflect\.Value\)\.Interface`, adviseInterface),
	calling(`\(reflect\.Value\)\.(MapKeys|MapIndex)|\(\*reflect\.MapIter\)\.(Key|Value)`, adviseMapRange),
	calling(`\(reflect\.(Value|Type)\)\.(Fields|Methods|Ins|Outs|Seq2?)`, adviseReflectRange),
	calling(`\(hash\.Hash\w*\)\.Sum`, adviseSum),
	calling(`\(\*math/big\.Int\)\.(Add|Sub|Mul|Lsh|Rsh|Neg|Abs|Set|SetInt64|SetUint64|SetBytes|And|Or|Xor)`, adviseBigResult),
	calling(`\(\*math/big\.\w+\)\.(Quo\w*|Div\w*|Mod\w*|Rem|Exp|Sqrt|GCD|SetString|SetFrac|Float64)`, because("$ allocates the digits of its result, and of the numbers that it works with on the way")),
}

// adviseCall is for what a library allocates when the site calls it.
func adviseCall(d *diagnosis) advice { return adviseKnown(d, d.At, false) }

// adviseOperand is for what is allocated because it is passed to a call, which may be nothing.
func adviseOperand(d *diagnosis, call source.Syntax) advice { return adviseKnown(d, call, true) }

func adviseKnown(d *diagnosis, call source.Syntax, operand bool) (a advice) {
	name := fullName(call)
	for _, known := range knownCalls {
		if name != "" && !a.exists() && (known.operands || !operand) && known.functions.MatchString(name) {
			a = known.advise(d, call)
		}
	}
	return a
}

// makesResult reports whether a function is known to return new text or a new slice.
func makesResult(fn *types.Func) bool { return newResults.MatchString(fn.FullName()) }

var newResults = regexp.MustCompile(`^(strconv\.(Itoa|Format[IUF]\w+|Quote\w*)|fmt\.(Sprint\w*|Errorf)|\(time\.Time\)\.(Format|String)|` +
	`(strings|bytes)\.(Split|SplitN|SplitAfter|Fields|FieldsFunc|ToLower|ToUpper|Join|Repeat|Replace|ReplaceAll|Clone)|slices\.(Clone|Collect|Sorted\w*)|` +
	`\(\*bytes\.Buffer\)\.String|\(\*bufio\.Scanner\)\.Text|\(\*bufio\.Reader\)\.Read(String|Bytes)|io\.ReadAll|encoding/json\.Marshal|` +
	`.*\.(En|De)code(To)?String|regexp\.(Must)?Compile\w*|\(\*regexp\.Regexp\)\.(Find\w*Submatch|Replace\w+))$`)

// instead offers another call, which came with a Go release.
func instead(release, caveat, text string) func(*diagnosis, source.Syntax) advice {
	return func(d *diagnosis, call source.Syntax) advice {
		a := cheaperCall.on(within(call, call.Brief()), text).warn(caveat)
		if release != "" && !allows(d, release) {
			return a.warn("This needs Go " + strings.TrimPrefix(release, "go") + ", which is later than go.mod declares.")
		}
		return a
	}
}

// viewing offers a call that returns no memory of its own, if the result is temporary.
func viewing(caveat, text string) func(*diagnosis, source.Syntax) advice {
	return func(d *diagnosis, call source.Syntax) advice {
		if o := outcomeOfValue(d, call); !o.temporary() || o.extent == isLent || outlastsOp(d) {
			return cannot("%s makes a copy, which is needed: it %s", called(call), o)
		}
		return instead("", caveat, text)(d, call)
	}
}

// because says why a call allocates. $ stands for the function.
func because(why string) func(*diagnosis, source.Syntax) advice {
	return func(_ *diagnosis, call source.Syntax) advice {
		return cannot("%s", strings.Replace(why, "$", called(call), 1))
	}
}

// intoBuffer offers a reused bytes.Buffer in place of the bytes that a call returns.
func intoBuffer(caveat, reset string) func(*diagnosis, source.Syntax) advice {
	return func(d *diagnosis, call source.Syntax) advice {
		o := outcomeOfValue(d, call)
		return cmp.Or(adviseReuse(d, scratch{call, bufferType, reset}, o).warn(caveat), cannot("%s makes the bytes that it returns, and the result %s", called(call), o))
	}
}

// These stand for types that the site's package need not import.
var bufferType, timerType = namedType("bytes", "Buffer"), namedType("time", "Timer")

func namedType(pkg, name string) types.Type {
	return types.NewNamed(types.NewTypeName(0, types.NewPackage(pkg, pkg), name, nil), types.NewStruct(nil, nil), nil)
}

func adviseSplit(d *diagnosis, call source.Syntax) advice {
	fn, uses := explain.Callee(call), d.Uses(call)
	pkg, subject := fn.Pkg().Name(), within(call, call.Brief())
	isLength := func(use source.Syntax) bool { return builtin(receivingCall(use)) == "len" }
	isRanged := func(use source.Syntax) bool { return use.Edge() == edge.RangeStmt_X }
	switch name := fn.Name(); {
	case strings.HasSuffix(name, "Seq"):
		return advice{}
	case !every(uses, func(use source.Syntax) bool { return isLength(use) || isRanged(use) || use.Edge() == edge.IndexExpr_X }):
		return cannot("%s makes a slice of the parts, and the code needs that slice as a whole", called(call))
	case name == "Split" && every(uses, isLength):
		return cut.on(subject, fmt.Sprintf("Count the separators with %s.Count, and add one.", pkg))
	case every(uses, isRanged) && !strings.HasSuffix(name, "N") && allows(d, "go1.24"):
		return cut.on(subject, fmt.Sprintf("Range over %s.%sSeq, which makes no slice, and gives no index.", pkg, name))
	case name == "Split" || name == "SplitN":
		return cut.on(subject, fmt.Sprintf("Take the parts one at a time with %s.Cut, and their number from %[1]s.Count.", pkg))
	case !strings.HasSuffix(name, "N") && allows(d, "go1.24"):
		return cut.on(subject, fmt.Sprintf("Range over %s.%sSeq, and keep the parts that you need in variables, or in an array.", pkg, name))
	}
	return advice{}
}

func adviseFolding(d *diagnosis, call source.Syntax) advice {
	uses, fn := d.Uses(call), explain.Callee(call)
	switch {
	case every(uses, func(use source.Syntax) bool { return isCompared(use) || fullName(receivingCall(use)) == "bytes.Equal" }):
		return equalFold.on(within(call, uses[0].Outer().Up().Brief()), fn.Pkg().Name(), " The other side's case no longer matters either.")
	case every(uses, isLookedAt):
		return adviseStackBuffer(d, call, syntax.ByteSlice, "append each rune to that, with utf8.AppendRune and unicode."+fn.Name()+". Looking up string(b) copies nothing")
	}
	return cannot("%s makes a new text if any letter changes, and this one %s", called(call), usedAs(outcomeOfValue(d, call)))
}

func adviseJoin(d *diagnosis, call source.Syntax) advice {
	if uses := d.Uses(call); len(uses) == 1 && inMemoryWriter(uses[0]) != "" {
		return writeParts.on("", inMemoryWriter(uses[0]))
	}
	o := outcomeOfValue(d, call)
	return cmp.Or(adviseTextResult(d, o), cannot("%s makes its string in one allocation, and that %s", called(call), usedAs(o)))
}

func adviseMapCopy(d *diagnosis, call source.Syntax) advice {
	const firstTable = 8
	to := argument(call, 0)
	made := initialValue(to)
	if builtin(made) == "make" && len(arguments(made)) == 1 || made.Exists() && syntax.Is[*ast.CompositeLit](made.Node()) {
		if d.Life == nil || d.Life.Sizes == nil || d.Life.Sizes.Max > firstTable {
			return reserve.on(within(made, nameOf(made)), fmt.Sprintf("%s grows as the entries come. Make it with their number as its size; up to %d, that saves nothing.", to.Brief(), firstTable))
		}
	}
	return cannot("this is the table of %s, which needs room for the entries that %s adds", to.Brief(), called(call))
}

func adviseGrow(d *diagnosis, call source.Syntax) advice {
	buffer := receiver(call)
	if !buffer.Exists() || !variableOf(buffer).Exists() {
		return advice{}
	}
	a := adviseBuiltString(d, buffer)
	if syntax.IsNamed(syntax.Pointee(buffer.Type()), "bytes.Buffer") && explain.Variable(buffer).Kind() == types.LocalVar && !d.PoolGet(buffer).Exists() {
		a = cmp.Or(adviseReuse(d, scratch{buffer, bufferType, resetBuffer}, outcomeOfValue(d, buffer)), a)
	}
	return cmp.Or(a, cannot("this is the one allocation that the text in %s needs", buffer.Brief()))
}

func adviseBufferString(d *diagnosis, call source.Syntax) advice {
	buffer := receiver(call)
	if bufferFor(d, call) != "" && !isJoined(d.Uses(call)[0]) {
		return cheaperCall.on("", fmt.Sprintf("Use %s.Bytes, which copies nothing, and neither does comparing string(b).", buffer.Brief())).warn("The bytes are good only until the buffer's next change.")
	}
	if v := explain.Variable(buffer); v != nil && v.Kind() == types.LocalVar && !d.PoolGet(buffer).Exists() && every(d.Mentions(buffer), func(use source.Syntax) bool {
		method := methodCalled(use)
		return method == "" || strings.HasPrefix(method, "Write") && method != "WriteTo" || slices.Contains([]string{"String", "Len", "Grow"}, method)
	}) {
		return cheaperCall.on(within(buffer, buffer.Brief()), fmt.Sprintf("Make %s a strings.Builder, whose String does not copy, and Grow it to its final size first.", buffer.Brief()))
	}
	o := outcomeOfValue(d, call)
	return cmp.Or(adviseTextResult(d, o), cannot("this is the copy that outlives the buffer's contents, and it %s", usedAs(o)))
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

// adviseReplacer is for the tables that a Replacer builds at its first use.
func adviseReplacer(d *diagnosis, call source.Syntax) advice {
	made := cmp.Or(initialValue(receiver(call)), receiver(call))
	if fullName(made) != "strings.NewReplacer" || !slices.ContainsFunc(d.Via, func(f result.Frame) bool { return strings.Contains(f.Function, "buildOnce") }) {
		return advice{}
	}
	return adviseCompiling(d, made)
}

func adviseFind(d *diagnosis, call source.Syntax) advice {
	if !allUses(d, call, isCompared) || !source.Is[*types.Slice](call.Type()) {
		return advice{}
	}
	return cheaperCall.on("", "Only whether it matches is used, so call Match or MatchString.")
}

func adviseAfter(d *diagnosis, call source.Syntax) advice {
	// Only a channel that is received from on the spot is surely done with.
	if !syntax.Is[*ast.UnaryExpr](call.Outer().Parent().Node()) {
		return cannot("%s makes a timer, whose channel is passed on", called(call))
	}
	return adviseReuse(d, scratch{call, timerType, "call its Reset (and Stop after use)"}, outcome{}).warn(timerCaveat)
}

func adviseRecord(d *diagnosis, call source.Syntax) advice {
	if d.Type != "[]string" {
		return cannot("%s makes one string for the fields of each record, and buffers that last as long as the reader", called(call))
	}
	return viewing("The next Read overwrites the slice.", "Set the reader's ReuseRecord.")(d, call)
}

func adviseCopy(d *diagnosis, call source.Syntax) advice {
	if len(d.Via) == 0 || d.Via[len(d.Via)-1].Function != "io.copyBuffer" || slices.ContainsFunc(d.Via, func(f result.Frame) bool { return !strings.HasPrefix(f.Function, "io.") }) {
		return advice{}
	}
	return adviseReuse(d, scratch{call, syntax.ByteSlice, "pass it to io.CopyBuffer (at a length of 32 KiB)"}, outcome{})
}

func adviseWriteString(d *diagnosis, call source.Syntax) advice {
	if len(d.Via) != 1 {
		return advice{}
	}
	return adviseReuse(d, scratch{call, syntax.ByteSlice, "append the text to its [:0] and pass that to Write (this writer has no WriteString)"}, outcome{})
}

func adviseMarshal(d *diagnosis, call source.Syntax) advice {
	if len(d.Via) != 1 {
		return cannot("%s allocates this as it reflects on the value, as it does for maps and for types with their own MarshalJSON", called(call))
	}
	return intoBuffer("An Encoder ends each value with a newline.", "call its Reset and encode into it with a json.Encoder")(d, call)
}

func adviseDecoding(d *diagnosis, call source.Syntax) advice {
	args := arguments(call)
	if t := syntax.Pointee(args[len(args)-1].Type()); source.Is[*types.Map](t) && source.IsInterface(source.Elem(t)) {
		note(d, "Decoding into a struct makes fewer objects than into a map of interfaces, where the fields are known.")
	}
	return cannot("%s makes its own state on each call, and new memory for each string, slice and map that it decodes. Reusing the target saves none of the state", called(call))
}

func adviseInterface(d *diagnosis, call source.Syntax) advice {
	if assertion, ok := call.Outer().Parent().Node().(*ast.TypeAssertExpr); !ok || assertion.Type == nil || source.IsInterface(call.Info().TypeOf(assertion.Type)) {
		return cannot("%s copies the value, since an interface must not change when the original does", called(call))
	}
	return instead("go1.25", "", "Use reflect.TypeAssert, which copies nothing into an interface.")(d, call)
}

func adviseMapRange(d *diagnosis, call source.Syntax) advice {
	// Only a key or a value that goes no further than package reflect can be overwritten.
	isRead := func(use source.Syntax) bool {
		return methodCalled(use) != "" && methodCalled(use) != "Interface" || inPackage(explain.Callee(receivingCall(use)), "reflect")
	}
	loop := call.Up()
	if loops := call.Loops(); explain.Callee(call).Name() != "MapKeys" {
		if len(loops) == 0 || !allUses(d, call, isRead) {
			return advice{}
		}
		loop = loops[0]
	}
	if over, ok := loop.Node().(*ast.RangeStmt); ok {
		if fullName(loop.Find(over.X)) != "(reflect.Value).MapKeys" || over.Value == nil || !every(d.Mentions(loop.Find(over.Value)), isRead) {
			return advice{}
		}
	} else if strings.HasPrefix(fullName(call), "(reflect.Value)") {
		return advice{}
	}
	return instead("go1.18", "Each round overwrites the two, so neither may be kept, and the map must not come from an unexported field.",
		"Make a key and a value before the loop, with reflect.New, and fill them from MapRange with SetIterKey and SetIterValue.")(d, call)
}

func adviseReflectRange(d *diagnosis, call source.Syntax) advice {
	if call.Edge() != edge.RangeStmt_X {
		return advice{}
	}
	return adviseIterator(d, call.Up())
}

func isInterfaceSum(call source.Syntax) bool {
	return strings.HasPrefix(fullName(call), "(hash.Hash") && explain.Callee(call).Name() == "Sum"
}

// adviseSum is for the result of Sum, or for the array that is passed to it.
func adviseSum(d *diagnosis, call source.Syntax) advice {
	hash, o := receiver(call), outcomeOfValue(d, call)
	made := initialValue(hash)
	switch fn := explain.Callee(made); {
	case !o.temporary():
		return cmp.Or(adviseAppendAPI(d, o, "[]byte"), cannot("the sum %s, so it needs memory of its own", o))
	case inPackage(fn, "crypto/sha256", "crypto/sha512", "crypto/sha1", "crypto/md5") && made.Function() == call.Function() && writtenOnce(d, hash):
		return cheaperCall.on(within(made, nameOf(made)), fmt.Sprintf("Use the Sum function of package %s, which returns an array.", fn.Pkg().Name()))
	case made.Exists() && made.Function() == call.Function() && len(made.Loops()) == len(call.Loops()):
		return adviseReuse(d, scratch{call, types.NewArray(types.Universe.Lookup("byte").Type(), 64), "pass its [:0] to Sum (one on the stack would escape through the interface)"}, o)
	}
	return sumBeside.on(within(call, hash.Brief()), hash.Brief())
}

func writtenOnce(d *diagnosis, hash source.Syntax) bool {
	uses := d.Mentions(hash)
	return len(uses) == 2 && methodCalled(uses[0]) == "Write" && len(uses[0].Loops()) == len(uses[1].Loops())
}

// adviseBigResult is for the digits of a number that is the receiver of an operation.
func adviseBigResult(d *diagnosis, call source.Syntax) advice {
	z := receiver(call)
	for z.Exists() && inPackage(explain.Callee(z), "math/big") && receiver(z).Exists() {
		z = receiver(z)
	}
	if !z.Exists() {
		return advice{}
	}
	made := z
	if v := explain.Variable(z); v != nil && v.Kind() == types.LocalVar {
		made = cmp.Or(initialValue(z), z.File.Pkg.SyntaxAt(v.Pos()))
	}
	o := outcomeOfValue(d, z)
	if isNew := builtin(made) == "new" || syntax.Is[*ast.Ident](made.Node()) && made != z || fullName(made) == "math/big.NewInt"; !isNew || !o.temporary() {
		return cannot("these are the digits of the result, which %s", o)
	}
	return adviseReuse(d, scratch{made, syntax.Pointee(z.Type()), "give it its first value with a method such as Set, which keeps its digits' memory"}, o)
}

// isBigOperand reports whether a number is only read by the operation that it is passed to.
func isBigOperand(use source.Syntax) bool {
	fn := explain.Callee(receivingCall(use))
	return inPackage(fn, "math/big") && !slices.Contains([]string{"QuoRem", "DivMod", "GCD"}, fn.Name())
}
