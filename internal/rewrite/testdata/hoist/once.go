package cases

import (
	"fmt"
	"regexp"
)

const word = "[a-z]+"

var suffixPattern = "[0-9]$"

func Composed(s string) bool {
	re := regexp.MustCompile(fmt.Sprintf("^%s-?", word))                         // fix `regexp.MustCompile(…`
	return re.MatchString(s) || regexp.MustCompile(suffixPattern).MatchString(s) // fix `regexp.MustCompile(…`
}

func squares(n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = i * i
	}
	return list
}

func Square(i int) int {
	if i < 0 {
		return squares(-1)[0] // fix `squares(-1)`
	}
	return squares(16)[i] // fix `squares(16)`
}

func OwnSquares(i int) []int {
	return squares(4)[i:] // refuse `squares(4)` reason `is returned`
}

func BitCount(b byte) int {
	counts := make([]int, 256) // fix `make([]int, 256)`
	for i := 1; i < len(counts); i++ {
		counts[i] = counts[i/2] + i%2
	}
	return counts[b]
}
