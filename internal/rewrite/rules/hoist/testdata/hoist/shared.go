package cases

import "regexp"

type statusError struct{ code int }

func (e *statusError) Error() string { return "status" }

// Each caller gets an error of its own, which it may change or compare.
func ErrorFromTable(code int) error {
	table := map[int]error{1: &statusError{1}, 2: &statusError{2}} // refuse `map[int]error{…` reason `may be kept or changed`
	if err, ok := table[code]; ok {
		return err
	}
	return nil
}

type (
	userName string
	portName string
)

func (u userName) valid() bool {
	return regexp.MustCompile("^[a-z]+$").MatchString(string(u)) // fix `regexp.MustCompile(…`
}

func (p *portName) valid() bool {
	re := regexp.MustCompile("^[0-9]+$") // fix `regexp.MustCompile(…`
	return re.MatchString(string(*p))
}

func ValidNames(s string) (bool, bool) { return userName(s).valid(), new(portName(s)).valid() }
