package advice

import (
	"cmp"
	"go/types"
	"regexp"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain/flow"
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
	calling(`bytes\.Replace(All)?`, adviseUnchanged),
	calling(`strings\.Join`, adviseJoin),
	calling(`(bytes|slices)\.Clone`, adviseClone),
	calling(`(strings|bytes|slices|maps)\.Clone`, because("$ copies on purpose, as a rule to free a larger original or to outlive a borrowed one. Without the copy, the original would stay alive, and be shared")),
	calling(`maps\.(Copy|Insert)`, adviseMapCopy),
	calling(`\(\*(strings\.Builder|bytes\.Buffer)\)\.Grow`, adviseGrow),
	calling(`\(\*bytes\.Buffer\)\.String`, adviseBufferString),
	calling(`regexp\.(Must)?Compile\w*|regexp\.Match\w*|strings\.NewReplacer|time\.(LoadLocation|FixedZone)`, adviseCompiling),
	calling(`\(\*strings\.Replacer\)\.\w+`, adviseReplacer),
	calling(`\(\*regexp\.Regexp\)\.Find\w*`, adviseFind),
	calling(`\(\*regexp\.Regexp\)\.Find\w*`, because("$ makes new slices for each match, and package regexp has no form that fills the caller's")),
	calling(`\(\*regexp\.Regexp\)\.ReplaceAll\w*`, adviseReplace),
	calling(`strconv\.(Atoi|Parse\w+)|time\.Parse\w*`, adviseParsing),
	calling(`log/slog\.Group`, adviseGroup),
	calling(`slices\.(Collect|Sorted\w*)`, adviseCollecting),
	calling(`\(\*sync\.Map\)\.(Store|Swap)`, adviseSyncMap),
	calling(`encoding/json\.NewDecoder`, adviseDecoder),
	calling(`time\.After`, adviseAfter),
	calling(`context\.With\w+`, because("$ makes a new context, which what it is passed to may keep")),
	calling(`\(\*bufio\.Scanner\)\.Text`, viewing("The next Scan overwrites the bytes.", "Use Bytes, which copies nothing.")),
	calling(`\(\*bufio\.Reader\)\.Read(String|Bytes)`, viewing("The next read overwrites the bytes, so copy whatever is kept.", "Use ReadSlice, which copies nothing. On bufio.ErrBufferFull, copy what it gave and append the rest of the line to that.")),
	calling(`\(\*bufio\.Scanner\)\.Scan`, instead("", "The tokens lie in that buffer, so none may be kept.", "Before the first Scan, hand the scanner a buffer from a sync.Pool, with Buffer(buf, bufio.MaxScanTokenSize).")),
	calling(`\(\*encoding/csv\.Reader\)\.Read`, adviseRecord),
	calling(`io\.Copy`, adviseCopy),
	calling(`io\.ReadAll|io/ioutil\.ReadAll`, intoBuffer("", "call its Reset and then its ReadFrom")),
	calling(`io\.WriteString`, adviseWriteString),
	calling(`encoding/json\.Marshal`, adviseMarshal),
	calling(`encoding/json\.Unmarshal|\(\*encoding/json\.Decoder\)\.Decode`, adviseDecoding),
	calling(`reflect\.New|\(reflect\.Value\)\.Interface`, adviseImplements),
	calling(`reflect\.New`, adviseReflectNew),
	calling(`\(reflect\.Value\)\.Interface`, adviseInterface),
	calling(`reflect\.(Append|MakeSlice)`, adviseReflectSlice),
	calling(`\(reflect\.Value\)\.(MapKeys|MapIndex)|\(\*reflect\.MapIter\)\.(Key|Value)`, adviseMapRange),
	calling(`\(reflect\.(Value|Type)\)\.(Fields|Methods|Ins|Outs|Seq2?)`, adviseReflectRange),
	calling(`\(hash\.Hash\w*\)\.Sum`, adviseSum),
	calling(`\(\*math/big\.Int\)\.(Add|Sub|Mul|Lsh|Rsh|Neg|Abs|Set|SetInt64|SetUint64|SetBytes|And|Or|Xor)`, adviseBigResult),
	calling(`\(\*math/big\.Int\)\.Exp`, advisePower),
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
		return needing(d, release, cheaperCall.on(within(call, call.Brief()), text).warn(caveat))
	}
}

// needing warns if the advice names what came with a later Go release than the module's.
func needing(d *diagnosis, release string, a advice) advice {
	if release != "" && !allows(d, release) {
		return a.warn("This needs Go " + strings.TrimPrefix(release, "go") + ", which is later than go.mod declares.")
	}
	return a
}

// viewing offers a call that returns no memory of its own, if the result is temporary.
func viewing(caveat, text string) func(*diagnosis, source.Syntax) advice {
	return func(d *diagnosis, call source.Syntax) advice {
		o, a := outcomeOfValue(d, call), instead("", caveat, text)(d, call)
		inVariable := o.path != nil && o.only && o.path.Steps.Last().Move == flow.StoreOuterLoop && !wrapped(o.path)
		switch {
		case outlastsOp(d) || o.extent == isLent:
		case o.temporary():
			return a
		case source.Is[*types.Slice](firstResult(call)) && (o.handedBack() || inVariable) && (d.Life == nil || d.Life.Shares.Op == 0):
			return a.warn("The result " + o.String() + ", and all that uses it must be done by the next read.")
		}
		return noneKnown("%s makes a copy, which %s", called(call), o)
	}
}

// because says why a call allocates. $ stands for the function.
func because(why string) func(*diagnosis, source.Syntax) advice {
	return func(_ *diagnosis, call source.Syntax) advice {
		return noneKnown("%s", strings.Replace(why, "$", called(call), 1))
	}
}

// intoBuffer offers a reused bytes.Buffer in place of the bytes that a call returns.
func intoBuffer(caveat, reset string) func(*diagnosis, source.Syntax) advice {
	return func(d *diagnosis, call source.Syntax) advice {
		o := outcomeOfValue(d, call)
		return cmp.Or(adviseReuse(d, scratch{call, bufferType, reset}, o).warn(caveat), noneKnown("%s makes the bytes that it returns, and the result %s", called(call), o))
	}
}

// These stand for types that the site's package need not import.
var bufferType, timerType = namedType("bytes", "Buffer"), namedType("time", "Timer")

var byteSlice = types.NewSlice(types.Universe.Lookup("byte").Type())

func namedType(pkg, name string) types.Type {
	return types.NewNamed(types.NewTypeName(0, types.NewPackage(pkg, pkg), name, nil), types.NewStruct(nil, nil), nil)
}
