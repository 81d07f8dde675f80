package cases

import "regexp"

var lowerRE = regexp.MustCompile(`^[a-z]+$`)

// Match lets its bytes escape, and with them the whole array that they are part of.
func IsLower(b []byte) bool {
	return lowerRE.MatchString(string(b)) // drop `string(b)` reason `passes to IsLower as b`
}

func lowerEnd(b []byte) []int {
	text := string(b) // drop `string(b)` reason `goes to the heap in frameEnd`
	return lowerRE.FindStringIndex(text)
}

func frameEnd(s string) []int {
	var frame [32 << 10]byte
	return lowerEnd(frame[:copy(frame[:], s)])
}

func LowerTwice(s string) bool {
	b := append([]byte(s), s...)
	return lowerRE.MatchString(string(b)) // fix `string(b)`
}

func lowerInLiteral(b []byte) bool {
	return lowerRE.MatchString(string(b)) // drop `string(b)` reason `goes to the heap in init.func1`
}

var lowerCheck = func(s string) bool {
	var small [64]byte
	return lowerInLiteral(small[:copy(small[:], s)])
}
