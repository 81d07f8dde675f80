package cases

import "regexp"

func Explained(s string) bool {
	// One or more digits.
	const pattern = `\d+` // ASCII only
	// It is not anchored.
	re, err := regexp.Compile(pattern) // fix `regexp.Compile(pattern)`
	if err != nil {
		// The pattern is constant.
		return false
	}
	return re.MatchString(s)
}

func DaysIn(month int) int {
	// Leap years are ignored.
	table := map[int]int{ // fix `map[int]int{…`
		1: 31,
		2: 28,
	}
	if month < 0 {
		return -1
	}
	return table[month]
}

// Go sees that this needs the new variable, and makes it wait.
var direct = letters("a")

func letters(s string) bool {
	return regexp.MustCompile("^[a-z]+$").MatchString(s) // fix `regexp.MustCompile("^[a-z]+$")`
}

func Initialised() bool { return direct }

func Spaced(s string) bool {
	// blanks matches any white space.
	blanks := regexp.MustCompile(`\s`) // fix `regexp.MustCompile(…`
	found := blanks.MatchString(s)
	return found
}

//nolint:gocritic
func excused(s string) bool {
	return regexp.MustCompile("[0-9]").MatchString(s) // refuse `regexp.MustCompile(…` reason `directive`
}
