package cases

import "strings"

func DeclaredAgain(s string) (all string) {
	parts := strings.Split(s, ",") // fix `strings.Split(s, ",")`
	rounds := 0
again:
	rounds++
	head := parts[0]
	head += "!"
	all += head
	if rounds < 2 {
		goto again
	}
	return all
}
