package inputs

import (
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/verify/same/agent"
)

// Variants returns programs that differ from p by one edit of one text. Mutate can
// make these too, but seldom makes just one, and at the one place where it shows.
// A text is varied only once.
func (g *Generator) Variants(p Program) (programs []Program) {
	const longest, most = 2 << 10, 16
	for i, s := range p {
		for j, v := range s.Args {
			if v.Form != agent.Text || len(v.Text) > longest || g.swept[v.Text] || len(programs) > 2*most {
				continue
			}
			original := v.Text
			g.swept[original] = true
			for _, texts := range [][]string{recased(original), g.doubled(original)} {
				slices.Sort(texts)
				texts = slices.DeleteFunc(slices.Compact(texts), func(text string) bool { return text == original })
				for _, k := range g.Perm(len(texts))[:min(len(texts), most)] {
					v.Text = texts[k]
					programs = append(programs, with(p, i, Step{s.Func, s.ID, with(s.Args, j, v)}))
				}
			}
		}
	}
	return programs
}

var letters = regexp.MustCompile(`\pL+`)

// recased returns a text with each of its words in other cases.
func recased(s string) (texts []string) {
	for _, at := range letters.FindAllStringIndex(s, 64) {
		for _, word := range cases(s[at[0]:at[1]]) {
			texts = append(texts, s[:at[0]]+word+s[at[1]:])
		}
	}
	return texts
}

func cases(s string) []string {
	return []string{strings.ToUpper(s), strings.ToLower(s), folds.Replace(s)}
}

// doubled returns a text with each value that follows a key made into a list of two.
func (g *Generator) doubled(s string) (texts []string) {
	for i, c := range s {
		if (c == '=' || c == ':') && len(texts) < 128 {
			for _, ends := range valueEnds {
				texts = append(texts, g.double(s, i+1, ends, brackets))
			}
		}
	}
	return texts
}

var (
	// valueEnds holds the sets of characters that may end a value.
	valueEnds = []string{"", "\n", ",)]}"}
	brackets  = [3]string{"[", ",", "]"}
)

// twice doubles some value of a text.
func (g *Generator) twice(s string) string {
	from := strings.LastIndexAny(s[:g.IntN(len(s)+1)], pick(g, []string{"=:", "=:", "[({,", " \n"})) + 1
	return g.double(s, from, pick(g, valueEnds), pick(g, [][3]string{brackets, brackets, {"", ",", ""}, {"", " ", ""}, {"", "\n", ""}, {"", g.word(), ""}}))
}

// double returns a text in which a value has become a list of two that are not quite
// the same, since a parser that reuses a buffer then lets one overwrite the other.
func (g *Generator) double(s string, from int, ends string, list [3]string) string {
	value := strings.TrimRight(s[from:], "\r\n")
	if n := strings.IndexAny(value, ends); n >= 0 {
		value = value[:n]
	}
	other := []byte(value)
	for i, c := range other {
		if ('a' <= c && c < 'z' || '0' <= c && c < '9') && (i == 0 || other[i-1] != '\\') && g.oneIn(2) {
			other[i]++
		}
	}
	if string(other) == value { // a digit fits in a string, a name and a number
		other = slices.Insert(other, len(value)-len(strings.TrimLeft(value, " \"'`")), '1')
	}
	return s[:from] + list[0] + value + list[1] + string(other) + list[2] + s[from+len(value):]
}

// Holding returns p with calls of the receiver's getters before its last call of the
// entry point, so that their slices and maps are held across it.
func (g *Generator) Holding(p Program) Program {
	const most = 6
	for i, s := range slices.Backward(p) {
		if s.Unit != g.entry.Unit || !s.method {
			continue
		}
		g.resume(p[:i])
		funcs := g.followers(s.Args[0])
		for _, k := range g.Perm(len(funcs)) {
			if f := funcs[k]; len(f.Params) == 1 && len(f.Results) > 0 && len(g.steps) < i+most && (source.Is[*types.Slice](f.Results[0]) || source.Is[*types.Map](f.Results[0])) {
				g.call(f, 0, s.Args[0])
			}
		}
		return append(g.steps, p[i:]...).tidy()
	}
	return p
}
