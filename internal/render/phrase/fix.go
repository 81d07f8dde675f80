package phrase

import (
	"strconv"
	"strings"

	"github.com/unheap/unheap/internal/result"
)

// Caveats returns what a reviewer must know to take one change: what it assumes, and needs.
func Caveats(r *result.Rewrite) (sentences []string) {
	if r.Assumption != "" {
		sentences = append(sentences, "It assumes that "+r.Assumption+".")
	}
	var numbers []string
	for _, n := range r.Needs {
		numbers = append(numbers, strconv.Itoa(n))
	}
	if len(numbers) == 1 {
		sentences = append(sentences, "It needs change "+numbers[0]+".")
	} else if len(numbers) > 1 {
		sentences = append(sentences, "It needs changes "+strings.Join(numbers, ", ")+".")
	}
	return sentences
}
