package inputs

import (
	"go/constant"
	"go/types"
	"math"
	"strconv"
	"strings"

	"github.com/unheap/unheap/internal/verify/same/agent"
)

// oddTexts are what rewrites of text handling get wrong: white space beyond ASCII,
// letters whose case changes their length or folds oddly, and invalid UTF-8.
var oddTexts = [][]string{
	{" ", "\t", "\n", "\r\n", "\r", "\v", "\f", "\x00", "\x1f", "\x7f"},
	{"\u0085", "\u00a0", "\u2003", "\u2028", "\ufeff"},
	{"é", "É", "ß", "ſ", "K", "İ", "ı", "Σ", "ς", "ǅ", "Ⱥ", "世", "😀", "٣", "e\u0301", "\ufffd"},
	{"\xff", "\x80", "\xc3", "\xe4\xb8", "\xed\xa0\x80"},
	{",", ".", ":", ";", "/", "\\", "-", "_", "=", "&", "%", "+", "\"", "'", "<", ">", "[", "]", "{", "}", "(", ")", "#", "*", "@", "`", "$", "|", "?", "~"},
	{"%s", "%d", "..", "0", "1", "9", "00", "-1", "+1", "1.5", "1e3", "0x1f", "1_0", "a", "z", "A", "Z", "Ab", "true"},
}

var oddFloats = []float64{
	0, math.Copysign(0, -1), 1, -1, 0.1, 0.5, 1.5, 2.5, -0.5, 0.005, 1.005, 99.999, 1.0 / 3, 1e-4, 1e-5, 1e-7, 1e6, 1e15, 1e20, 1e21, 123456789.125,
	1 << 53, 1 << 63, math.MaxFloat32, math.MaxFloat64, math.SmallestNonzeroFloat64, math.NaN(), math.Inf(1), math.Inf(-1),
}

func (g *Generator) scalar(t *types.Basic, r *recipe) agent.Value {
	v := agent.Value{Form: agent.Number}
	var declared constant.Value
	if len(r.constants) > 0 && !g.oneIn(4) {
		declared = pick(g, r.constants).Val()
	}
	switch info := t.Info(); {
	case info&types.IsString != 0 && declared != nil:
		return agent.Value{Form: agent.Text, Text: constant.StringVal(declared)}
	case info&types.IsString != 0:
		return agent.Value{Form: agent.Text, Text: g.text()}
	case info&types.IsBoolean != 0:
		v.Bits = uint64(g.IntN(2))
	case info&types.IsInteger != 0 && declared != nil:
		n, _ := constant.Int64Val(declared)
		if g.oneIn(4) {
			n += g.Int64N(3) * max(n, 1) / 2 // flags go together, and durations have parts
		}
		v.Bits = g.wrap(n, t)
	case t.Name() == "rune" && g.oneIn(2), t.Name() == "byte" && g.oneIn(2):
		v.Bits = g.wrap(int64([]rune(g.word() + "a")[0]), t)
	case info&types.IsInteger != 0:
		v.Bits = g.wrap(g.integer(), t)
	default:
		v.Bits = floatBits(g.float(), t)
	}
	return v
}

// wrap returns the bits of n once it has been converted to an integer type.
func (g *Generator) wrap(n int64, t *types.Basic) uint64 {
	shift := 64 - 8*g.Host.Sizeof(t)
	if t.Info()&types.IsUnsigned != 0 {
		return uint64(n) << shift >> shift
	}
	return uint64(n << shift >> shift)
}

func floatBits(f float64, t *types.Basic) uint64 {
	if t.Kind() == types.Float32 || t.Kind() == types.Complex64 {
		f = float64(float32(f))
	}
	return math.Float64bits(f)
}

// knownInt returns one of the code's integer constants, most often one near the change.
func (g *Generator) knownInt() int64 {
	switch near, all := g.entry.near.Ints, g.entry.all.Ints; {
	case len(near) > 0 && !g.oneIn(4):
		return pick(g, near)
	case len(all) > 0:
		return pick(g, all)
	}
	return 1 << g.IntN(8)
}

func (g *Generator) integer() (n int64) {
	switch g.IntN(10) {
	case 0, 1, 2, 3:
		return g.Int64N(12) - 2
	case 4:
		return g.Int64N(300) - 40
	case 5, 6:
		n = g.knownInt() + g.Int64N(3) - 1
	case 7:
		n = int64(math.Pow10(g.IntN(19))) - g.Int64N(2)
	case 8:
		n = 1<<pick(g, []int{7, 8, 15, 16, 31, 32, 53, 62, 63, 63}) - g.Int64N(2)
	default:
		n = g.Int64() >> g.IntN(63)
	}
	if g.oneIn(4) {
		n = -n
	}
	if g.Tame && n > 1<<12 {
		return n % (1 << 10)
	}
	return n
}

func (g *Generator) float() (f float64) {
	switch g.IntN(6) {
	case 0:
		f = float64(g.integer())
	case 1:
		f = float64(g.IntN(100_000)) / math.Pow10(g.IntN(6))
	case 2:
		f = g.Float64() * math.Pow10(g.IntN(60)-30)
	case 3:
		if f = g.Float64(); len(g.entry.near.Floats) > 0 {
			f = pick(g, g.entry.near.Floats)
		}
	default:
		return pick(g, oddFloats)
	}
	if g.oneIn(4) {
		return -f
	}
	return f
}

// length returns one around the size of a buffer, or such that a few times as much is.
func (g *Generator) length() int {
	most := int64(1 << 17)
	if g.Tame {
		most = 1 << 10
	}
	n := g.knownInt()
	if n < 4 || n > most || g.oneIn(4) {
		n = 4 << g.IntN(8)
	}
	switch g.IntN(8) {
	case 0:
		n = n/(2+g.Int64N(5)) + g.Int64N(2)
	case 1:
		n -= g.Int64N(min(n, 24))
	case 2:
		n += g.Int64N(n + 1)
	default:
		n += g.Int64N(3) - 1
	}
	return int(n)
}

// word returns a short piece of text.
func (g *Generator) word() string {
	switch near, all := g.entry.near.Strings, g.entry.all.Strings; g.IntN(10) {
	case 0, 1:
		if len(near) > 0 {
			return g.recase(pick(g, near), 16)
		}
	case 2, 3:
		if len(all) > 0 {
			return g.recase(pick(g, all), 16)
		}
	case 4, 5, 6:
		return pick(g, pick(g, oddTexts))
	case 7:
		if g.oneIn(4) { // a length in a binary format
			return pick(g, []string{"\xff\xff", "\x7f\xff\xff\xff", "\xff\xff\xff\x7f", "\x00\x01", "\x00\x00\x00\x01"})
		}
		return strconv.FormatInt(g.integer(), 10)
	}
	letters := make([]byte, 1+g.IntN(4))
	for i := range letters {
		letters[i] = "abcxyzABZ019"[g.IntN(12)]
	}
	return string(letters)
}

// folds replaces letters by others that only some ways to ignore case take for the same.
var folds = strings.NewReplacer("k", "K", "K", "K", "s", "ſ", "S", "ſ", "i", "İ", "I", "ı")

// twins returns two texts that differ in the case of one letter. Most are the same
// to only some of case folding, lowering and raising.
func (g *Generator) twins() (a, b string) {
	pair := pick(g, [][2]string{{"a", "A"}, {"é", "É"}, {"s", "ſ"}, {"σ", "ς"}, {"i", "İ"}, {"I", "ı"}, {"k", "\u212a"}})
	word, first := g.word(), g.IntN(2)
	return word + pair[first], word + pair[1-first]
}

// recase changes the case of a text, three times in n.
func (g *Generator) recase(s string, n int) string {
	switch g.IntN(n) {
	case 0:
		return strings.ToUpper(s)
	case 1:
		return strings.ToLower(s)
	case 2:
		return folds.Replace(s)
	}
	return s
}

func (g *Generator) text() string {
	switch g.IntN(12) {
	case 0:
		return ""
	case 1:
		return g.fill(g.length())
	case 2, 3:
		if len(g.texts) > 0 {
			return pick(g, g.texts)
		}
	case 5:
		if g.oneIn(3) {
			return g.varied(g.word()+"a"+pick(g, []string{"\n", " ", g.word()}), g.length()*(1+g.IntN(3)))
		}
	case 6:
		if near := g.entry.near.Strings; len(near) > 0 {
			return g.recase(pick(g, near), 4)
		}
	case 4:
		raw := make([]byte, g.IntN(12))
		for i := range raw {
			raw[i] = byte(g.Uint32() >> g.IntN(32))
		}
		return string(raw)
	}
	var text strings.Builder
	separator := pick(g, []string{"", "", " ", g.word()})
	for n := g.IntN(5); n >= 0; n-- {
		if text.WriteString(g.word()); n > 0 {
			text.WriteString(separator)
		}
	}
	return text.String()
}

// fill returns n bytes of text, or a unit n times.
func (g *Generator) fill(n int) string {
	unit := pick(g, []string{"a", "a", g.word(), g.word() + "a"})
	if text := strings.Repeat(unit, n/len(unit)+1); g.oneIn(2) || n*len(unit) > 1<<18 {
		return text[:n]
	}
	return strings.Repeat(unit, n)
}

// varied returns about n bytes of copies of a text, each with other letters and
// digits, so that one which takes another's place is seen.
func (g *Generator) varied(text string, n int) string {
	out := make([]byte, 0, n+len(text))
	for len(out) < n {
		for _, c := range []byte(text) {
			if 'a' <= c && c <= 'z' && len(out) >= len(text) {
				c = 'a' + byte(g.IntN(26))
			} else if '1' <= c && c <= '9' {
				c = '1' + byte(g.IntN(9))
			}
			out = append(out, c)
		}
	}
	return string(out)
}
