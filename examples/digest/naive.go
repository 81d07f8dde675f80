package digest

import (
	"bytes"
	"crypto/sha256"
	"strconv"
	"strings"
)

// Naive hashes the digits of n, repeated 100,000 times, and spells a word
// from the hash. The first byte of the hash is the word's length.
func Naive(n int) string {
	var buf bytes.Buffer
	for range repeats {
		buf.WriteString(strconv.Itoa(n))
	}
	sum := sha256.Sum256(buf.Bytes())

	var word []byte
	for i := range int(sum[0]) {
		letter := strings.Repeat(alphabet, 10)[sum[(7*i+1)%32]^sum[(5*i+3)%32]]
		word = append(word, letter)
	}
	return string(word)
}
