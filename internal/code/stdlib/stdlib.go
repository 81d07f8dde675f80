// Package stdlib holds what is known of the standard library by its documentation.
// Functions go by the full names of go/types, as "(*bytes.Buffer).Write" does.
package stdlib

import (
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/syntax"
)

// A Contract is what a standard function does with its receiver and arguments.
// None of the functions listed keeps them beyond the call, except in its result.
type Contract struct {
	Panics, ReadsGlobals bool
	// Writes lists the operands whose memory it may change.
	Writes []int
	// Shares lists the operands that its result may refer to.
	Shares []int
	// KeepsNil is set if its result tells a nil operand from an empty one.
	KeepsNil bool
}

// Receiver stands for a method's receiver among the indexes of its arguments.
const Receiver = -1

// contracts is keyed by full name. A name that ends in * stands for a prefix,
// and the longest match wins.
var contracts = func() map[string]Contract {
	table := map[string]Contract{}
	add := func(c Contract, prefix, names string) {
		for name := range strings.FieldsSeq(names) {
			table[prefix+name] = c
		}
	}
	first := []int{0}
	const search = "Compare Contains* Count Equal* HasPrefix HasSuffix Index* LastIndex*"
	const copies = "Join Map Replace ReplaceAll Title ToLower ToTitle ToUpper ToValidUTF8"
	const slicers = "Cut* Fields FieldsFunc Split SplitAfter SplitAfterN SplitN Trim*"

	add(Contract{}, "strings.", search+" Clone "+copies+" "+slicers)
	add(Contract{Panics: true}, "strings.", "Repeat NewReplacer")
	add(Contract{}, "bytes.", search+" Runes "+copies)
	add(Contract{Shares: first}, "bytes.", slicers)
	add(Contract{Panics: true}, "bytes.", "Repeat")
	add(Contract{}, "strconv.", "Itoa Atoi FormatBool Parse* Quote* Unquote* CanBackquote Is*")
	add(Contract{Panics: true}, "strconv.", "FormatInt FormatUint FormatFloat")
	add(Contract{}, "unicode.", "IsControl IsDigit IsGraphic IsLetter IsLower IsMark IsNumber IsPrint IsPunct IsSpace IsSymbol IsTitle IsUpper SimpleFold ToLower ToTitle ToUpper")
	add(Contract{}, "unicode/utf8.", "Decode* FullRune* Rune* Valid*")
	add(Contract{}, "math.", "*")
	add(Contract{}, "math/bits.", "Len* LeadingZeros* TrailingZeros* OnesCount* Reverse* RotateLeft*")
	add(Contract{}, "path.", "Base Clean Dir Ext IsAbs Join Split")
	add(Contract{}, "path/filepath.", "Base Clean Dir Ext FromSlash IsAbs Join Split ToSlash")
	add(Contract{}, "net/url.", "PathEscape QueryEscape")
	add(Contract{}, "html.", "EscapeString UnescapeString")
	add(Contract{}, "encoding/hex.", "EncodeToString DecodeString EncodedLen DecodedLen")
	add(Contract{}, "crypto/", "sha256.Sum* sha512.Sum*")
	add(Contract{Panics: true}, "crypto/", "md5.Sum sha1.Sum")
	add(Contract{}, "hash/", "crc32.ChecksumIEEE adler32.Checksum crc32.MakeTable crc64.MakeTable")
	add(Contract{Panics: true}, "hash/", "crc32.Checksum crc32.Update crc64.Checksum crc64.Update")
	add(Contract{}, "regexp.", "Compile CompilePOSIX QuoteMeta MatchString Match")
	add(Contract{Panics: true}, "regexp.", "MustCompile MustCompilePOSIX")
	add(Contract{Panics: true}, "(*regexp.Regexp).", "Match MatchString FindString* FindAllString* FindIndex FindAllIndex FindSubmatchIndex FindAllSubmatchIndex ReplaceAll* Split String NumSubexp SubexpIndex")
	add(Contract{Panics: true, Shares: first}, "(*regexp.Regexp).", "Find FindAll FindSubmatch FindAllSubmatch")
	add(Contract{Panics: true}, "(*strings.Replacer).", "Replace")
	add(Contract{Panics: true}, "slices.", "Contains* Index* Equal* BinarySearch* IsSorted*")
	add(Contract{Panics: true}, "sort.", "SearchInts SearchStrings")
	add(Contract{Panics: true}, "(*encoding/base64.Encoding).", "EncodeToString DecodeString EncodedLen DecodedLen")
	add(Contract{}, "(time.Time).", "After Before Compare Equal IsZero Sub Unix*")

	add(Contract{ReadsGlobals: true}, "(time.Time).", "Format")
	fills := Contract{Panics: true, Writes: first}
	appends := Contract{Panics: true, Writes: first, Shares: first}
	add(appends, "", "(time.Time).AppendFormat strconv.Append* unicode/utf8.AppendRune encoding/hex.Append*")
	add(fills, "", "unicode/utf8.EncodeRune encoding/hex.Encode encoding/hex.Decode encoding/binary.PutUvarint encoding/binary.PutVarint")
	add(fills, "", "sort.Ints sort.Strings sort.Float64s slices.Sort slices.SortFunc slices.SortStableFunc slices.Reverse")
	add(fills, "(*encoding/base64.Encoding).", "Encode Decode")
	for _, order := range []string{"(encoding/binary.bigEndian).", "(encoding/binary.littleEndian)."} {
		add(Contract{Panics: true}, order, "Uint*")
		add(fills, order, "Put*")
		add(appends, order, "Append*")
	}
	for _, buffer := range []string{"(*bytes.Buffer).", "(*strings.Builder)."} {
		add(Contract{Panics: true, Writes: []int{Receiver}}, buffer, "Write WriteByte WriteRune WriteString Grow Reset Truncate")
		add(Contract{Panics: true}, buffer, "Len String")
	}
	add(Contract{Panics: true, Shares: []int{Receiver}}, "(*bytes.Buffer).", "Bytes AvailableBuffer")
	for _, reader := range []string{"(*bytes.Buffer).", "(*bytes.Reader).", "(*strings.Reader)."} {
		add(Contract{Panics: true, Writes: []int{Receiver, 0}}, reader, "Read ReadByte ReadRune")
	}
	return table
}()

// ContractOf returns the contract of a function, if it is listed.
func ContractOf(name string) (Contract, bool) {
	c, ok := contracts[name]
	for end := len(name); end > 0 && !ok; end-- {
		c, ok = contracts[name[:end]+"*"]
	}
	return c, ok
}

// closedPackages never look at the stack, and keep no registry of hooks, so they
// run no code of the user's but what their operands carry.
var closedPackages = strings.Fields(`bufio bytes cmp crypto/md5 crypto/sha1 crypto/sha256 crypto/sha512 crypto/subtle
	encoding/base32 encoding/base64 encoding/binary encoding/hex errors fmt hash/adler32 hash/crc32 hash/crc64 html io
	maps math math/big math/bits net/netip net/url path path/filepath regexp slices sort strconv strings sync sync/atomic
	time unicode unicode/utf16 unicode/utf8`)

// IsClosed reports whether pkg is one of the closedPackages.
func IsClosed(pkg *types.Package) bool {
	return pkg != nil && slices.Contains(closedPackages, pkg.Path())
}

// HasPortableConstants reports whether a package's constants are the same on every system.
func HasPortableConstants(path string) bool {
	return slices.ContainsFunc([]string{"crypto/", "encoding/", "hash/", "net/http", "time", "unicode"}, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
}

// IsTextBuffer reports whether t keeps what is written to it, and cannot fail.
func IsTextBuffer(t types.Type) bool { return syntax.IsNamed(t, "strings.Builder", "bytes.Buffer") }

// InMemory reports whether t points to one of the standard streams in memory. Their
// methods keep no argument, run no other code, and all have pointer receivers.
func InMemory(t types.Type) bool {
	pointer, ok := types.Unalias(t).(*types.Pointer)
	return ok && (IsTextBuffer(pointer.Elem()) || syntax.IsNamed(pointer.Elem(), "bytes.Reader", "strings.Reader"))
}

// IsTotalStringer reports whether t has a String method that never panics.
func IsTotalStringer(t types.Type) bool {
	return syntax.IsNamed(t, "time.Duration", "time.Time", "time.Month", "time.Weekday")
}

// MustNotCopy reports whether a t may stop working when it is copied.
func MustNotCopy(t types.Type) bool {
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() != nil {
		path := named.Obj().Pkg().Path()
		if path == "sync" || path == "sync/atomic" || named.Obj().Name() == "noCopy" || syntax.IsNamed(t, "strings.Builder") {
			return true
		}
	}
	switch under := t.Underlying().(type) {
	case *types.Array:
		return MustNotCopy(under.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(under.Fields()), func(f *types.Var) bool { return MustNotCopy(f.Type()) })
	}
	return syntax.Is[*types.TypeParam](types.Unalias(t))
}

// A Twin is the function that does the same for the other kind of text: strings or bytes.
type Twin struct {
	Name  string
	Texts int // how many of the first arguments change their type
	// YieldsText is set if the result changes its type too.
	YieldsText bool
}

// Twins holds each function's twin.
var Twins = func() map[string]Twin {
	table := map[string]Twin{}
	add := func(forBytes, forString string, texts int, yieldsText bool) {
		table[forBytes], table[forString] = Twin{forString, texts, yieldsText}, Twin{forBytes, texts, yieldsText}
	}
	both := func(texts int, yieldsText bool, names string) {
		for name := range strings.FieldsSeq(names) {
			add("bytes."+name, "strings."+name, texts, yieldsText)
		}
	}
	both(2, false, "Compare Contains Count EqualFold HasPrefix HasSuffix Index LastIndex")
	both(1, false, "ContainsAny ContainsRune IndexAny IndexByte IndexRune LastIndexAny LastIndexByte")
	both(1, true, "ToLower ToUpper Trim TrimLeft TrimRight TrimSpace")
	both(2, true, "TrimPrefix TrimSuffix")
	both(3, true, "Replace ReplaceAll")
	for _, name := range []string{"DecodeRune", "DecodeLastRune", "FullRune", "RuneCount"} {
		add("unicode/utf8."+name, "unicode/utf8."+name+"InString", 1, false)
	}
	add("unicode/utf8.Valid", "unicode/utf8.ValidString", 1, false)
	const re = "(*regexp.Regexp)."
	add(re+"Match", re+"MatchString", 1, false)
	for _, find := range []string{"Find", "FindAll"} {
		add(re+find+"Index", re+find+"StringIndex", 1, false)
		add(re+find+"SubmatchIndex", re+find+"StringSubmatchIndex", 1, false)
	}
	add(re+"Find", re+"FindString", 1, true)
	add(re+"ReplaceAll", re+"ReplaceAllString", 2, true)
	add(re+"ReplaceAllLiteral", re+"ReplaceAllLiteralString", 2, true)
	for _, writer := range []string{"(*bytes.Buffer).", "(*strings.Builder).", "(*os.File).", "(*hash/maphash.Hash)."} {
		add(writer+"Write", writer+"WriteString", 1, false)
	}
	return table
}()

var textIteratorRE = regexp.MustCompile(`^(strings|bytes)\.(Lines|(Split|SplitAfter|Fields|FieldsFunc)Seq)$`)

// IsTextIterator reports whether a function returns a sequence of views of its first argument.
func IsTextIterator(name string) bool { return textIteratorRE.MatchString(name) }
