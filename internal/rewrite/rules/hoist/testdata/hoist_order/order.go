package cases

import "strings"

var registered []string

var (
	first  = register("a b")
	second = note("c")
)

func note(name string) bool {
	registered = append(registered, name)
	return true
}

// A new variable here would make first wait, and second would pass it.
func register(name string) bool {
	return note(strings.NewReplacer(" ", "-").Replace(name)) // refuse `strings.NewReplacer(" ", "-")` reason `in another order`
}

func Registered() string { return strings.Join(registered, ",") }
