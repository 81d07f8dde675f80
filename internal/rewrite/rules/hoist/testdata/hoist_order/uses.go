package cases

import (
	"fmt"
	"sort"
)

var (
	banner   = note(describe(1))
	ranked   = note(rank(nil))
	between  = note("between")
	spelling = map[tone]string{1: fmt.Sprint(note("spelling"))}
)

type tone int

func (t tone) String() string { return spelling[t] }

// A direct call of String would make banner wait for spelling.
func describe(t tone) string {
	return fmt.Sprintf("tone %v", t) // refuse `t` rule `format` reason `another order`
}

type bySpelling []tone

func (s bySpelling) Len() int           { return len(s) }
func (s bySpelling) Swap(i, j int)      { s[i], s[j] = s[j], s[i] }
func (s bySpelling) Less(i, j int) bool { return spelling[s[i]] < spelling[s[j]] }

func rank(tones []tone) string {
	sort.Sort(bySpelling(tones)) // refuse `bySpelling(tones)` rule `generic` reason `another order`
	return ""
}

var (
	early  = note(fmt.Sprint(depth)) && limitOf() != nil
	passed = note("passed")
	depth  = 1000
)

// As a constant, depth would no longer hold early back.
func limitOf() any {
	return depth // refuse `depth` rule `unbox` reason `another order`
}
