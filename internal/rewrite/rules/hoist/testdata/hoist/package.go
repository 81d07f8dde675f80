package cases

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
)

const alphabet = "abc"

// Valid keeps its doc comment.
func Valid(s string) bool {
	// Letters, then digits.
	re := regexp.MustCompile("^[a-z]+[0-9]*") // fix `regexp.MustCompile(…`
	return re.MatchString(s)
}

func Shout(s string) string {
	pattern := "[a-z]+"
	return regexp.MustCompile(pattern).ReplaceAllStringFunc(s, strings.ToUpper) // fix `regexp.MustCompile(…`
}

func Escape(s string) string {
	return strings.NewReplacer("<", "&lt;", "&", "&amp;").Replace(s) // fix `strings.NewReplacer("<", "&lt;", "&", "&amp;").Replace(s)`
}

func Checked(s string) ([]string, error) {
	words, err := regexp.Compile("[a-z]+") // fix `regexp.Compile(…`
	if err != nil {
		return nil, err
	}
	return words.FindAllString(s, -1), nil
}

func Matches(s string) bool {
	ok, _ := regexp.MatchString("a.", s) // fix `regexp.MatchString(…`
	return ok
}

func Passes(p []byte) (bool, error) {
	return regexp.Match("a.", p) // fix `regexp.Match(…`
}

func Lookup(key string, i uint8) (int, bool) {
	weights := map[string][]int{ // fix `map[string][]int{…`
		"a": {1, 2},
		"b": {3},
	}
	total := 0
	for _, w := range weights[key] {
		total += w
	}
	return total, slices.Contains([]uint8{1, 2, 3}, i) // fix `[]uint8{1, 2, 3}`
}

func Letter(i uint8) byte {
	return strings.Repeat(alphabet, 10)[i] // fix `strings.Repeat(alphabet, 10)`
}

func has(list []string, s string) bool { return len(list) > 0 && list[0] == s }

func Helper(s string, p []byte) bool {
	return has(strings.Fields("a b"), s) || bytes.Contains(p, []byte("key")) // fix `strings.Fields("a b")`
}

func clobber(list []string) { list[0] = "" }

func refused(s string, w io.Writer, n int) (any, []int) {
	re := regexp.MustCompile("a|ab") // refuse `regexp.MustCompile(…` reason `may be kept or changed`
	re.Longest()
	_ = regexp.MustCompile("(").MatchString(s) // refuse `regexp.MustCompile("(")` reason `could panic`
	_, _ = regexp.MatchString("(", s)          // refuse `regexp.MatchString(…` reason `does not compile`
	_, _ = regexp.MatchString(s, s)            // refuse `regexp.MatchString(…` reason `not a constant`
	counts := map[string]int{"a": 1}           // refuse `map[string]int{"a": 1}` reason `is changed by`
	counts[s]++
	nested := [][]int{{1}} // refuse `[][]int{{1}}` reason `is changed by`
	for _, row := range nested {
		row[0] = n
	}
	clobber([]string{"a"})    // refuse `[]string{"a"}` reason `is changed by`
	w.Write([]byte("header")) // refuse `[]byte("header")` reason `may be kept or changed`
	_ = []int{n}[0]           // refuse `[]int{n}`
	_ = errors.New("each")    // refuse `errors.New("each")`
	table := []int{1, 2, 3}   // refuse `[]int{1, 2, 3}` reason `is returned by`
	return nil, table[1:]
}

func IsMail(s string) bool {
	matched, err := regexp.MatchString(".@.", s) // fix `regexp.MatchString(…`
	return err == nil && matched
}

func Initial(s string) bool {
	const capital = "^[A-Z]"                          // ASCII only
	return regexp.MustCompile(capital).MatchString(s) // fix `regexp.MustCompile(…`
}

func Slug(s string) string {
	s = regexp.MustCompile(" +").ReplaceAllString(s, "-")        // fix `regexp.MustCompile(…`
	dashed := regexp.MustCompile("-+").ReplaceAllString(s, "-")  // fix `regexp.MustCompile(…`
	return regexp.MustCompile("^-").ReplaceAllString(dashed, "") // fix `regexp.MustCompile(…`
}

func unchecked(s string) bool {
	//nolint:gocritic
	return regexp.MustCompile("[0-9]").MatchString(s) // refuse `regexp.MustCompile(…` reason `directive`
}

func OnlyDigits(s string) (bool, error) {
	ok, err := regexp.MatchString("^[0-9]+$", s) // fix `regexp.MatchString(…`
	if err != nil {
		return false, err
	}
	return ok, nil
}
