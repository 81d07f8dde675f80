package advice

import (
	"cmp"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/result"
)

// adviseCheaperCall names a better way to make the call that a value escapes
// into, or the inlined call that makes it.
func adviseCheaperCall(d *diagnosis, p *explain.EscapePath) (r remedy) {
	if isFormatted(p.Blamed) {
		return suggest(result.FmtToAppend, "Pass %s a copy, or do without it: strconv formats and parses plain values.", target(p.Blamed))
	}
	if fn := p.Blamed.Callee; fn != nil && !p.Blamed.Receiver {
		r = adviseTwin(fn.Origin().FullName())
	}
	if d.At != d.Op.Syntax {
		r = cmp.Or(r, adviseCalleeTwin(d))
	}
	return r
}

// adviseCalleeTwin names the cheaper twin of the function that the site calls.
func adviseCalleeTwin(d *diagnosis) (r remedy) {
	if fn := explain.Callee(d.At); fn != nil {
		r = adviseTwin(fn.Origin().FullName())
	}
	if len(d.Via) > 0 {
		r = cmp.Or(r, adviseTwin(d.Via[0].Function))
	}
	return r
}

// adviseSibling looks beside a function that has no known twin for one whose
// name says that it allocates less.
func adviseSibling(d *diagnosis) remedy {
	fn := explain.Callee(d.At)
	if fn == nil || fn.Pkg() == nil {
		return remedy{}
	}
	name, stem := fn.Name(), fn.Name()
	for _, verb := range []string{"Marshal", "Format", "To"} {
		stem = strings.TrimPrefix(stem, verb)
	}
	for _, candidate := range []string{"Append" + stem, "Append" + strings.TrimSuffix(strings.TrimSuffix(name, "String"), "To"), name + "Append", name + "To", name + "Into"} {
		sibling, _ := fn.Pkg().Scope().Lookup(candidate).(*types.Func)
		if recv := fn.Signature().Recv(); recv != nil {
			sibling = syntax.Method(recv.Type(), fn.Pkg(), candidate)
		}
		if sibling != nil && sibling != fn && takesSlice(sibling) {
			return suggest(result.CheaperCall, "%s, beside it, takes a buffer from the caller. Use that with one that you reuse.", candidate)
		}
	}
	if results := fn.Signature().Results(); strings.HasPrefix(name, "New") && results.Len() > 0 && syntax.Method(results.At(0).Type(), nil, "Reset") != nil {
		return suggest(result.ReuseBuffer, "Keep one %s, and call its Reset method for each new use.", source.TypeName(results.At(0).Type()))
	}
	return remedy{}
}

func takesSlice(fn *types.Func) bool {
	return slices.ContainsFunc(slices.Collect(fn.Signature().Params().Variables()), func(v *types.Var) bool { return source.Is[*types.Slice](v.Type()) })
}

// A twin is the cheaper way to do what some library functions do.
type twin struct {
	// functions matches pkg.Func or pkg.Type.Method. $1 in the advice stands
	// for its first group.
	functions string
	kind      result.FixKind
	advice    string
}

var twins = []twin{
	{`strconv\.Itoa`, result.CheaperCall, "Use strconv.AppendInt into a buffer that you reuse or keep on the stack. If the number does not change, convert it once."},
	{`strconv\.Format(\w+)`, result.CheaperCall, "Use strconv.Append$1 into a buffer that you reuse or keep on the stack."},
	{`strconv\.(Quote\w*)`, result.CheaperCall, "Use strconv.Append$1 into a buffer that you reuse."},
	{`strconv\.(?:Atoi|Parse\w+)`, result.FastPath, "Only a failed parse allocates, for its error. If failures are common, check the text first."},
	{`time\.Time\.(?:Format|String)`, result.CheaperCall, "Use Time.AppendFormat into a buffer that you reuse or keep on the stack."},
	{`time\.(?:After|NewTimer|AfterFunc)`, result.ReuseBuffer, "Keep one time.Timer and Reset it."},
	{`time\.(?:LoadLocation|FixedZone)`, result.Hoist, "Make the location once and keep it."},
	{`fmt\.Sprint(f|ln)?`, result.FmtToAppend, "Use fmt.Append$1 into a buffer that you reuse, or fmt.Fprint$1 to where the text is going. For plain verbs, strconv and concatenation are cheaper still."},
	{`fmt\.Errorf`, result.FastPath, "If the message is constant, declare the error once, at package level. If this error is common, return a type that formats in its Error method."},
	{`fmt\.(?:Sscan|Fscan|Scan)\w*`, result.CheaperCall, "Cut the text with strings.Cut or strings.FieldsSeq, and parse the parts with strconv."},
	{`fmt\.(?:Fprint|Print|Append)\w*`, result.FmtToAppend, "Append the parts with strconv to one buffer that you reuse, and write that."},
	{`(strings|bytes)\.SplitN`, result.SplitToCut, "Use $1.Cut, which returns the parts without a slice."},
	{`(strings|bytes)\.Split`, result.SplitToCut, "Use $1.Cut for the first parts, $1.SplitSeq to range over all, or $1.Count to count them."},
	{`(strings|bytes)\.(SplitAfter|Fields|FieldsFunc)`, result.SplitToCut, "Range over $1.${2}Seq, which makes no slice."},
	{`(strings|bytes)\.To(?:Lower|Upper)`, result.CheaperCall, "To compare, use $1.EqualFold. Otherwise fold the case into a buffer that you reuse."},
	{`(?:strings|bytes)\.Join`, result.DropIntermediate, "Write the parts straight to where the result is going, or to a buffer that you reuse."},
	{`(?:strings|bytes)\.Repeat`, result.Hoist, "Repeat once, at package level, and slice the result as needed."},
	{`(?:strings|bytes)\.Replace(?:All)?`, result.DropIntermediate, "For several replacements use one strings.Replacer, made once; its WriteString writes without building the result."},
	{`strings\.NewReplacer|strings\.Replacer\.build\w*`, result.Hoist, "Make the strings.Replacer once, at package level. It is safe for concurrent use."},
	{`(?:bytes|slices|maps|strings)\.Clone`, result.ReuseBuffer, "Copy into memory that you reuse, as with append(dst[:0], src...), or copy only when the value is about to change."},
	{`slices\.(?:Collect|Sorted\w*)`, result.Preallocate, "Use slices.AppendSeq on a slice that has the capacity already."},
	{`strings\.Builder\.Grow|bytes\.Buffer\.Grow|slices\.Grow`, result.AppendAPI, "This is the one allocation that a new buffer needs. To avoid it, write into a buffer that the caller owns and reuses."},
	{`bytes\.Buffer\.String`, result.Conversion, "Build with a strings.Builder, whose String does not copy, or use Bytes or WriteTo where no string is needed."},
	{`(?:bytes|strings)\.New(?:Reader|Buffer|BufferString)`, result.ReuseBuffer, "Keep one bytes.Reader or strings.Reader, and Reset it for each input."},
	{`bufio\.New(Reader|Writer)(?:Size)?`, result.ReuseBuffer, "Keep one bufio.$1, and Reset it for each stream."},
	{`bufio\.Scanner\.Text`, result.CheaperCall, "Use Scanner.Bytes, and convert only the parts that you keep."},
	{`bufio\.Scanner\.Scan`, result.ReuseBuffer, "Give the scanner a buffer that you reuse, with Scanner.Buffer."},
	{`bufio\.Reader\.Read(?:String|Bytes)`, result.CheaperCall, "Use Reader.ReadSlice, which returns a view of the reader's own buffer."},
	{`io\.ReadAll|io/ioutil\.ReadAll`, result.ReuseBuffer, "Read into a bytes.Buffer that you reuse, with ReadFrom, or process the stream in pieces."},
	{`io\.Copy|io\.CopyN`, result.ReuseBuffer, "Use io.CopyBuffer with a buffer that you reuse."},
	{`io\.WriteString`, result.Conversion, "The writer has no WriteString method, so the string is copied. Add one, or wrap the writer in a bufio.Writer."},
	{`encoding/binary\.Read`, result.CheaperCall, "Decode the bytes with the byte order's methods, such as binary.BigEndian.Uint32."},
	{`encoding/binary\.Write`, result.CheaperCall, "Encode with the byte order's Append methods, such as binary.BigEndian.AppendUint32, into a buffer that you reuse."},
	{`encoding/hex\.(Encode|Decode)\w*String`, result.CheaperCall, "Use hex.Append$1 into a buffer that you reuse or keep on the stack."},
	{`encoding/base(?:32|64)\.Encoding\.(Encode|Decode)\w*String`, result.CheaperCall, "Use the encoding's Append$1 into a buffer that you reuse."},
	{`encoding/json\.Marshal`, result.ReuseBuffer, "Keep a json.Encoder on a buffer that you reuse. For a hot, simple type, append the JSON by hand."},
	{`encoding/json\.(?:Unmarshal|Decoder\.Decode)`, result.ReuseBuffer, "Decode into a struct that you reuse, not into a map or an any, and defer unneeded parts with json.RawMessage."},
	{`encoding/csv\.Reader\.Read`, result.ReuseBuffer, "Set Reader.ReuseRecord, which reuses the slice of fields."},
	{`regexp\.(?:Must)?Compile\w*|regexp\.Match\w*`, result.Hoist, "Compile the expression once, at package level."},
	{`regexp\.Regexp\.(Find\w*Submatch)`, result.CheaperCall, "Use ${1}Index and slice the input, or Match where only the answer matters."},
	{`regexp\.Regexp\.Replace\w+`, result.FastPath, "Check for a match first, and skip the replacement when there is none."},
	{`(?:hash|crypto)[\w/]*\.\w+\.Sum`, result.StackBuffer, "Give Sum a buffer with room, as in h.Sum(buf[:0]), or use a one-shot function such as sha256.Sum256, which returns an array."},
	{`(?:hash|crypto)[\w/]*\.New\w*`, result.ReuseBuffer, "Keep one and Reset it, or use a one-shot function such as sha256.Sum256."},
	{`compress/\w+\.New(Reader|Writer)\w*`, result.Pool, "Keep each $1 in a sync.Pool, and Reset it for a new stream."},
	{`sort\.Slice`, result.CheaperCall, "Use slices.SortFunc, which needs no reflection."},
	{`sort\.(?:SliceStable|Stable)`, result.CheaperCall, "Use slices.SortStableFunc, which needs no interface."},
	{`sort\.Sort`, result.CheaperCall, "Use slices.SortFunc, which needs no interface."},
	{`errors\.As`, result.CheaperCall, "Use errors.AsType, which needs no pointer to a target (Go 1.26 and later)."},
	{`[\w/.]+\.Marshal(Text|Binary)`, result.CheaperCall, "Use Append$1 into a buffer that you reuse, where the type has it: test for encoding.${1}Appender."},
	{`net\.ParseIP`, result.CheaperCall, "Use netip.ParseAddr, which returns a value."},
	{`net\.IP\.String|net/netip\.\w+\.String`, result.CheaperCall, "Use the AppendTo method of a netip value, into a buffer that you reuse."},
	{`net/url\.(?:Query|Path)(?:Une|E)scape`, result.FastPath, "It allocates only for text that changes. If the same texts recur, convert them once."},
	{`net/url\.URL\.Query`, result.Hoist, "Query parses the whole string on each call. Call it once and keep the result."},
	{`math/big\.\w+\.(?:String|Text)`, result.CheaperCall, "Use its Append method into a buffer that you reuse."},
	{`math/big\.Int\.Bytes`, result.CheaperCall, "Use FillBytes into a buffer that you reuse."},
	{`math/big\..*`, result.ReuseBuffer, "Reuse the receiver between operations, so that it keeps its digits' memory."},
	{`reflect\.Value\.Interface`, result.CheaperCall, "Use a typed accessor such as Int or String, or reflect.TypeAssert, which copies nothing into an interface."},
	{`reflect\.Value\.(?:MapKeys|MapIndex)|reflect\.MapIter\.(?:Key|Value)`, result.CheaperCall, "Use MapRange with SetIterKey and SetIterValue into values that you reuse."},
	{`reflect\.\w+\.(?:Field|FieldByName|Method|MethodByName)`, result.Hoist, "Look the field or method up once for each type, and keep its index."},
	{`reflect\.Value\.Grow`, result.Preallocate, "Grow the slice once, by the number of elements to come, or decode into one that has the capacity already."},
	{`reflect\.(?:New|MakeSlice|MakeMap\w*|Append\w*)`, result.ReuseBuffer, "Reuse the destination where there is one: SetZero clears a value, and Grow with SetLen extends a slice in place."},
	{`.*\._Cfunc_Go(?:StringN?|Bytes)`, result.Conversion, "If the copy is only read for a moment, append the C memory to a buffer that you reuse, through unsafe.Slice. If the same texts recur, keep them in a map."},
	{`context\.With\w+`, result.FastPath, "Derive the context once for each request, and only on the paths that need it."},
}

var twinPatterns = sync.OnceValue(func() []*regexp.Regexp {
	patterns := make([]*regexp.Regexp, len(twins))
	for i, t := range twins {
		patterns[i] = regexp.MustCompile("^(?:" + t.functions + ")$")
	}
	return patterns
})

var receiverMarks = strings.NewReplacer("(", "", ")", "", "*", "", "[...]", "")

// adviseTwin returns the advice for a function, named by the runtime or by
// go/types, or none if it has no twin.
func adviseTwin(function string) remedy {
	function = receiverMarks.Replace(function)
	for i, pattern := range twinPatterns() {
		if pattern.MatchString(function) {
			return remedy{kind: twins[i].kind, text: pattern.ReplaceAllString(function, twins[i].advice)}
		}
	}
	return remedy{}
}

// makesResult reports whether a function that has a twin returns new text or a new slice.
func makesResult(fn *types.Func) bool {
	if fn.Signature().Results().Len() == 0 || strings.HasPrefix(fn.Name(), "Append") || !adviseTwin(fn.FullName()).exists() {
		return false
	}
	t := fn.Signature().Results().At(0).Type()
	return source.IsString(t) || source.Is[*types.Slice](t) || fn.Name() == "Errorf" || strings.Contains(fn.Name(), "Compile")
}
