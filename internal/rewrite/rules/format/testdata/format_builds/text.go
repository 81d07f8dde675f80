package cases

import "fmt"

const lineFormat = "%s" + newline

func Line(s string) string {
	return fmt.Sprintf(lineFormat, s) // refuse `s` reason `not a literal`
}

func Digest(p []byte) string {
	return fmt.Sprintf("%x", p) // refuse `p` reason `another meaning`
}

func Handle() string {
	h := handle()
	return fmt.Sprintf("#%d", h) // refuse `h` reason `another type in another build`
}
