package cases

func Symbols(r rune, b byte) (string, string) {
	first := string(r)      // fix `string(r)`
	return first, string(b) // fix `string(b)`
}
