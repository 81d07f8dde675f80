package cases

type prefixed struct{}

// A new variable here would wait for prefix, and so be passed by greeted.
func (prefixed) check(s string) bool {
	words := []string{prefix, "b"} // refuse `[]string{prefix, "b"}` reason `before the new variable is ready`
	return len(words) > 0 && words[0] == s
}

var greeted = checker(prefixed{}).check("a")

var prefix = "a"

func Greeted() bool { return greeted }
