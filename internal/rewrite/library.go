package rewrite

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// A contract is what a standard function does with its receiver and arguments.
// None of the functions listed keeps them beyond the call, except in its result.
type contract struct {
	effect effect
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
	add(contract{effect: panics}, "strings.", "Repeat NewReplacer")
	add(contract{}, "bytes.", search+" Runes "+copies)
	add(contract{shares: first}, "bytes.", slicers)
	add(contract{effect: panics}, "bytes.", "Repeat")
	add(contract{}, "strconv.", "Itoa Atoi FormatBool Parse* Quote* Unquote* CanBackquote Is*")
	add(contract{effect: panics}, "strconv.", "FormatInt FormatUint FormatFloat")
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
	add(contract{effect: panics}, "crypto/", "md5.Sum sha1.Sum")
	add(contract{}, "hash/", "crc32.ChecksumIEEE adler32.Checksum crc32.MakeTable crc64.MakeTable")
	add(contract{effect: panics}, "hash/", "crc32.Checksum crc32.Update crc64.Checksum crc64.Update")
	add(contract{}, "regexp.", "Compile CompilePOSIX QuoteMeta MatchString Match")
	add(contract{effect: panics}, "regexp.", "MustCompile MustCompilePOSIX")
	add(contract{effect: panics}, "(*regexp.Regexp).", "Match MatchString FindString* FindAllString* FindIndex FindAllIndex FindSubmatchIndex FindAllSubmatchIndex ReplaceAll* Split String NumSubexp SubexpIndex")
	add(contract{effect: panics, shares: first}, "(*regexp.Regexp).", "Find FindAll FindSubmatch FindAllSubmatch")
	add(contract{effect: panics}, "(*strings.Replacer).", "Replace")
	add(contract{effect: panics}, "slices.", "Contains* Index* Equal* BinarySearch* IsSorted*")
	add(contract{effect: panics}, "sort.", "SearchInts SearchStrings")
	add(contract{effect: panics}, "(*encoding/base64.Encoding).", "EncodeToString DecodeString EncodedLen DecodedLen")
	add(contract{}, "(time.Time).", "After Before Compare Equal IsZero Sub Unix*")

	add(contract{effect: reads}, "(time.Time).", "Format")
	fills := contract{effect: panics | stores, writes: first}
	appends := contract{effect: panics | stores, writes: first, shares: first}
	add(appends, "", "(time.Time).AppendFormat strconv.Append* unicode/utf8.AppendRune encoding/hex.Append*")
	add(fills, "", "unicode/utf8.EncodeRune encoding/hex.Encode encoding/hex.Decode encoding/binary.PutUvarint encoding/binary.PutVarint")
	add(fills, "", "sort.Ints sort.Strings sort.Float64s slices.Sort slices.SortFunc slices.SortStableFunc slices.Reverse")
	add(fills, "(*encoding/base64.Encoding).", "Encode Decode")
	for _, order := range []string{"(encoding/binary.bigEndian).", "(encoding/binary.littleEndian)."} {
		add(contract{effect: panics}, order, "Uint*")
		add(fills, order, "Put*")
		add(appends, order, "Append*")
	}
	for _, buffer := range []string{"(*bytes.Buffer).", "(*strings.Builder)."} {
		add(contract{effect: panics | stores, writes: []int{receiver}}, buffer, "Write WriteByte WriteRune WriteString Grow Reset Truncate")
		add(contract{effect: panics}, buffer, "Len String")
	}
	add(contract{effect: panics, shares: []int{receiver}}, "(*bytes.Buffer).", "Bytes AvailableBuffer")
	for _, reader := range []string{"(*bytes.Buffer).", "(*bytes.Reader).", "(*strings.Reader)."} {
		add(contract{effect: panics | stores, writes: []int{receiver, 0}}, reader, "Read ReadByte ReadRune")
	}
	return table
}()

// contractOf returns what is known of the standard function that a call calls.
func (u unit) contractOf(call *ast.CallExpr) (contract, bool) {
	name := u.callee(call)
	fn := typeutil.StaticCallee(u.info, call)
	if fn == nil || fn.Pkg() == nil {
		return contract{}, false
	}
	if listed := u.program.Listed(fn.Pkg().Path()); listed == nil || !listed.Standard {
		return contract{}, false
	}
	if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && u.info.Types[sel.X].IsType() {
		return contract{}, false // a method expression numbers its operands differently
	}
	// A function argument can do anything, with anything that it is given.
	if slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return is[*types.Signature](u.under(arg)) }) {
		return contract{}, false
	}
	if c, ok := contracts[name]; ok {
		return c, true
	}
	if slice, ok := u.under(call).(*types.Slice); ok && (name == "slices.Clone" || name == "bytes.Clone") && !hasReferences(slice.Elem()) {
		return contract{keepsNil: true}, true
	}
	for end := len(name); end > 0; end-- {
		if c, ok := contracts[name[:end]+"*"]; ok {
			return c, true
		}
	}
	return contract{}, false
}

func (u unit) libraryEffect(name string, call *ast.CallExpr) effect {
	c, ok := u.contractOf(call)
	if _, prints := u.printStyle(call, "Sprint"); prints && !slices.ContainsFunc(call.Args, u.printsByMethod) {
		return 0
	}
	if !ok {
		return u.bodyEffect(typeutil.StaticCallee(u.info, call))
	}
	does := c.effect
	if strings.HasPrefix(name, "(*") || slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return hasReferences(u.info.TypeOf(arg)) }) {
		does |= reads
	}
	if name == "strconv.FormatInt" || name == "strconv.FormatUint" {
		if base, ok := u.constInt(call.Args[len(call.Args)-1]); ok && 2 <= base && base <= 36 {
			does &^= panics
		}
	}
	if name == "strconv.FormatFloat" {
		if bits, _ := u.constInt(call.Args[len(call.Args)-1]); bits == 32 || bits == 64 {
			does &^= panics
		}
	}
	return does
}

// printsByMethod reports whether printing e may run code or follow a pointer.
func (u unit) printsByMethod(e ast.Expr) bool {
	return !is[*types.Basic](u.under(e)) || u.printMethod(u.info.TypeOf(e), "%v") != ""
}
