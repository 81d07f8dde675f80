package inputs

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	"github.com/unheap/unheap/internal/verify/same/agent"
)

func TestVariants(t *testing.T) {
	for text, want := range map[string]string{
		"n = 0x1_ff":        `^n = 0x1_FF$`,
		"size":              `^ſİze$`,
		`{"a":"\n","b":[]}`: `^{"a":\["\\n","1\\n"\],"b":\[\]}$`,
		"a='\\\\\n'\n":      `^a=\['\\\\\n','1\\\\\n'\]\n$`,
	} {
		g := &Generator{Rand: rand.New(rand.NewPCG(1, 1)), swept: map[string]bool{}}
		p := Program{{Args: []agent.Value{{Form: agent.Text, Text: text}}}}
		var got []string
		for _, variant := range g.Variants(p) {
			got = append(got, variant[0].Args[0].Text)
		}
		if !slices.ContainsFunc(got, regexp.MustCompile(want).MatchString) {
			t.Errorf("the variants of %q are %q, and none matches %s", text, got, want)
		}
		if again := g.Variants(p); again != nil {
			t.Errorf("%q was varied twice", text)
		}
	}
}
