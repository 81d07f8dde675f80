package cases

import "regexp"

var lowerRE = regexp.MustCompile(`^[a-z]+$`)

// Match lets its bytes escape, and with them the whole array that they are part of.
func IsLower(b []byte) bool {
	return lowerRE.MatchString(string(b)) // refuse `string(b)` reason `on the stack of a caller of IsLower`
}

func lowerEnd(b []byte) []int {
	text := string(b) // refuse `string(b)` reason `could move to the heap in frameEnd`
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

func lowerByValue(b []byte) bool {
	return lowerRE.MatchString(string(b)) // refuse `string(b)` reason `a caller of lowerByValue`
}

func lowerInLiteral(b []byte) bool {
	return lowerRE.MatchString(string(b)) // refuse `string(b)` reason `a caller of lowerInLiteral`
}

var lowerChecks = []func([]byte) bool{lowerByValue, func(b []byte) bool { return lowerInLiteral(b) }}
