// Words spells -n words and counts their letters. It is a whole program to
// try unheap run -cost on.
package main

import (
	"flag"
	"fmt"

	"github.com/unheap/unheap/examples/digest"
)

func main() {
	count := flag.Int("n", 300, "how many words to spell")
	lean := flag.Bool("append", false, "use the last step of the lesson, not the first")
	flag.Parse()

	const first = 10_000 // Itoa has a table for small numbers
	letters := 0
	buf := make([]byte, 0, digest.MaxLen)
	for n := first; n < first+*count; n++ {
		if *lean {
			letters += len(digest.Append(buf, n))
		} else {
			letters += len(digest.Naive(n))
		}
	}
	fmt.Println(*count, "words,", letters, "letters")
}
