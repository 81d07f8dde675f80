package cases

import "regexp"

type checker interface{ check(string) bool }

type digits struct{}

// Go does not see that this needs what digits.check needs.
var ready = checker(digits{}).check("1")

func (digits) check(s string) bool {
	return regexp.MustCompile("^[0-9]+$").MatchString(s) // refuse `regexp.MustCompile("^[0-9]+$")` reason `before the new variable is ready`
}

func Initialised() bool { return ready }
