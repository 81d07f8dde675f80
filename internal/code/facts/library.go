package facts

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/unheap/unheap/internal/code/syntax"
)

// A contract is what a standard function does with its receiver and arguments.
// None of the functions listed keeps them beyond the call, except in its result.
type contract struct {
	effect Effect
	// writes lists the operands whose memory it may change. The receiver is -1.
	writes []int
	// shares lists the operands that its result may refer to.
	shares []int
	// keepsNil is set if its result tells a nil operand from an empty one.
	keepsNil bool
}

const receiver = -1

// contracts is keyed by full name. A name that ends in * stands for a prefix,
// and the longest match wins.
var contracts = func() map[string]contract {
	table := map[string]contract{}
	add := func(c contract, prefix, names string) {
		for name := range strings.FieldsSeq(names) {
			table[prefix+name] = c
		}
	}
	first := []int{0}
	const search = "Compare Contains* Count Equal* HasPrefix HasSuffix Index* LastIndex*"
	const copies = "Join Map Replace ReplaceAll Title ToLower ToTitle ToUpper ToValidUTF8"
	const slicers = "Cut* Fields FieldsFunc Split SplitAfter SplitAfterN SplitN Trim*"

	add(contract{}, "strings.", search+" Clone "+copies+" "+slicers)
	add(contract{effect: Panics}, "strings.", "Repeat NewReplacer")
	add(contract{}, "bytes.", search+" Runes "+copies)
	add(contract{shares: first}, "bytes.", slicers)
	add(contract{effect: Panics}, "bytes.", "Repeat")
	add(contract{}, "strconv.", "Itoa Atoi FormatBool Parse* Quote* Unquote* CanBackquote Is*")
	add(contract{effect: Panics}, "strconv.", "FormatInt FormatUint FormatFloat")
	add(contract{}, "unicode.", "IsControl IsDigit IsGraphic IsLetter IsLower IsMark IsNumber IsPrint IsPunct IsSpace IsSymbol IsTitle IsUpper SimpleFold ToLower ToTitle ToUpper")
	add(contract{}, "unicode/utf8.", "Decode* FullRune* Rune* Valid*")
	add(contract{}, "math.", "*")
	add(contract{}, "math/bits.", "Len* LeadingZeros* TrailingZeros* OnesCount* Reverse* RotateLeft*")
	add(contract{}, "path.", "Base Clean Dir Ext IsAbs Join Split")
	add(contract{}, "path/filepath.", "Base Clean Dir Ext FromSlash IsAbs Join Split ToSlash")
	add(contract{}, "net/url.", "PathEscape QueryEscape")
	add(contract{}, "html.", "EscapeString UnescapeString")
	add(contract{}, "encoding/hex.", "EncodeToString DecodeString EncodedLen DecodedLen")
	add(contract{}, "crypto/", "sha256.Sum* sha512.Sum*")
	add(contract{effect: Panics}, "crypto/", "md5.Sum sha1.Sum")
	add(contract{}, "hash/", "crc32.ChecksumIEEE adler32.Checksum crc32.MakeTable crc64.MakeTable")
	add(contract{effect: Panics}, "hash/", "crc32.Checksum crc32.Update crc64.Checksum crc64.Update")
	add(contract{}, "regexp.", "Compile CompilePOSIX QuoteMeta MatchString Match")
	add(contract{effect: Panics}, "regexp.", "MustCompile MustCompilePOSIX")
	add(contract{effect: Panics}, "(*regexp.Regexp).", "Match MatchString FindString* FindAllString* FindIndex FindAllIndex FindSubmatchIndex FindAllSubmatchIndex ReplaceAll* Split String NumSubexp SubexpIndex")
	add(contract{effect: Panics, shares: first}, "(*regexp.Regexp).", "Find FindAll FindSubmatch FindAllSubmatch")
	add(contract{effect: Panics}, "(*strings.Replacer).", "Replace")
	add(contract{effect: Panics}, "slices.", "Contains* Index* Equal* BinarySearch* IsSorted*")
	add(contract{effect: Panics}, "sort.", "SearchInts SearchStrings")
	add(contract{effect: Panics}, "(*encoding/base64.Encoding).", "EncodeToString DecodeString EncodedLen DecodedLen")
	add(contract{}, "(time.Time).", "After Before Compare Equal IsZero Sub Unix*")

	add(contract{effect: Reads}, "(time.Time).", "Format")
	fills := contract{effect: Panics | Stores, writes: first}
	appends := contract{effect: Panics | Stores, writes: first, shares: first}
	add(appends, "", "(time.Time).AppendFormat strconv.Append* unicode/utf8.AppendRune encoding/hex.Append*")
	add(fills, "", "unicode/utf8.EncodeRune encoding/hex.Encode encoding/hex.Decode encoding/binary.PutUvarint encoding/binary.PutVarint")
	add(fills, "", "sort.Ints sort.Strings sort.Float64s slices.Sort slices.SortFunc slices.SortStableFunc slices.Reverse")
	add(fills, "(*encoding/base64.Encoding).", "Encode Decode")
	for _, order := range []string{"(encoding/binary.bigEndian).", "(encoding/binary.littleEndian)."} {
		add(contract{effect: Panics}, order, "Uint*")
		add(fills, order, "Put*")
		add(appends, order, "Append*")
	}
	for _, buffer := range []string{"(*bytes.Buffer).", "(*strings.Builder)."} {
		add(contract{effect: Panics | Stores, writes: []int{receiver}}, buffer, "Write WriteByte WriteRune WriteString Grow Reset Truncate")
		add(contract{effect: Panics}, buffer, "Len String")
	}
	add(contract{effect: Panics, shares: []int{receiver}}, "(*bytes.Buffer).", "Bytes AvailableBuffer")
	for _, reader := range []string{"(*bytes.Buffer).", "(*bytes.Reader).", "(*strings.Reader)."} {
		add(contract{effect: Panics | Stores, writes: []int{receiver, 0}}, reader, "Read ReadByte ReadRune")
	}
	return table
}()

// ContractOf returns what is known of the standard function that a call calls.
func (p Package) ContractOf(call *ast.CallExpr) (contract, bool) {
	name := p.Callee(call)
	fn := typeutil.StaticCallee(p.Info, call)
	if fn == nil || fn.Pkg() == nil {
		return contract{}, false
	}
	if listed := p.Program.Listed(fn.Pkg().Path()); listed == nil || !listed.Standard {
		return contract{}, false
	}
	if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && p.Info.Types[sel.X].IsType() {
		return contract{}, false // a method expression numbers its operands differently
	}
	// A function argument can do anything, with anything that it is given.
	if slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return syntax.Is[*types.Signature](p.Under(arg)) }) {
		return contract{}, false
	}
	if c, ok := contracts[name]; ok {
		return c, true
	}
	if slice, ok := p.Under(call).(*types.Slice); ok && (name == "slices.Clone" || name == "bytes.Clone") && !syntax.HasReferences(slice.Elem()) {
		return contract{keepsNil: true}, true
	}
	for end := len(name); end > 0; end-- {
		if c, ok := contracts[name[:end]+"*"]; ok {
			return c, true
		}
	}
	return contract{}, false
}

func (p Package) libraryEffect(name string, call *ast.CallExpr) Effect {
	c, ok := p.ContractOf(call)
	if _, prints := p.PrintStyle(call, "Sprint"); prints && !slices.ContainsFunc(call.Args, p.printsByMethod) {
		return 0
	}
	if !ok {
		return p.BodyEffect(typeutil.StaticCallee(p.Info, call))
	}
	does := c.effect
	if strings.HasPrefix(name, "(*") || slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return syntax.HasReferences(p.Info.TypeOf(arg)) }) {
		does |= Reads
	}
	if name == "strconv.FormatInt" || name == "strconv.FormatUint" {
		if base, ok := p.ConstInt(call.Args[len(call.Args)-1]); ok && 2 <= base && base <= 36 {
			does &^= Panics
		}
	}
	if name == "strconv.FormatFloat" {
		if bits, _ := p.ConstInt(call.Args[len(call.Args)-1]); bits == 32 || bits == 64 {
			does &^= Panics
		}
	}
	return does
}

// printsByMethod reports whether printing e may run code or follow a pointer.
func (p Package) printsByMethod(e ast.Expr) bool {
	return !syntax.Is[*types.Basic](p.Under(e)) || p.PrintMethod(p.Info.TypeOf(e), "%v") != ""
}

// PrintStyle returns "f", "ln" or "" for a call of one of fmt's functions with
// the given stem, such as "Sprint".
func (p Package) PrintStyle(n ast.Node, stem string) (string, bool) {
	style, ok := strings.CutPrefix(p.Callee(n), "fmt."+stem)
	return style, ok && (style == "" || style == "f" || style == "ln")
}

// PrintMethod returns the method through which fmt would print a t, or "".
func (p Package) PrintMethod(t types.Type, directive string) string {
	methods := []string{"Format"}
	if strings.ContainsAny(directive, "vsqxX") {
		methods = append(methods, "Error", "String", "GoString")
	}
	if i := slices.IndexFunc(methods, func(name string) bool { return types.NewMethodSet(t).Lookup(nil, name) != nil }); i >= 0 {
		return methods[i]
	}
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() == p.Pkg.Types && p.HasMethodsOutsideBuild(named.Obj()) {
		return "String" // which a file for another system may declare
	}
	return ""
}
