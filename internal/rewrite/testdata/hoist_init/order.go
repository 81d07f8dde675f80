package cases

import "regexp"

type checker interface{ check(string) bool }

type digits struct{}

// Go does not see that this needs what digits.check needs.
var ready = checker(digits{}).check("1")

func (digits) check(s string) bool {
	return regexp.MustCompile("^[0-9]+$").MatchString(s) // refuse `regexp.MustCompile("^[0-9]+$")` reason `before the new variable is ready`
}

var direct = letters("a")

func letters(s string) bool {
	return regexp.MustCompile("^[a-z]+$").MatchString(s) // fix `regexp.MustCompile("^[a-z]+$")`
}

func Initialised() bool { return ready && direct }
