package digest

import (
	"bytes"
	"crypto/sha256"
	"strconv"
	"strings"
)

// Hoisted is Naive with the call of Itoa moved out of the loop.
func Hoisted(n int) string {
	digits := strconv.Itoa(n)
	var buf bytes.Buffer
	for range repeats {
		buf.WriteString(digits)
	}
	sum := sha256.Sum256(buf.Bytes())

	var word []byte
	for i := range int(sum[0]) {
		word = append(word, strings.Repeat(alphabet, 10)[sum[(7*i+1)%32]^sum[(5*i+3)%32]])
	}
	return string(word)
}

// Modulo is Hoisted without the repeated alphabet.
func Modulo(n int) string {
	digits := strconv.Itoa(n)
	var buf bytes.Buffer
	for range repeats {
		buf.WriteString(digits)
	}
	sum := sha256.Sum256(buf.Bytes())

	var word []byte
	for i := range int(sum[0]) {
		word = append(word, letter(&sum, i))
	}
	return string(word)
}

func letter(sum *[sha256.Size]byte, i int) byte {
	return alphabet[(sum[(7*i+1)%32]^sum[(5*i+3)%32])%26]
}

// Preallocated is Modulo with room for the longest word from the start.
func Preallocated(n int) string {
	digits := strconv.Itoa(n)
	var buf bytes.Buffer
	for range repeats {
		buf.WriteString(digits)
	}
	return spell(sha256.Sum256(buf.Bytes()))
}

func spell(sum [sha256.Size]byte) string {
	word := make([]byte, 0, MaxLen) // a constant size, so it is on the stack
	for i := range int(sum[0]) {
		word = append(word, letter(&sum, i))
	}
	return string(word)
}

// Sized is Preallocated with a buffer that is made once, at its full size.
func Sized(n int) string {
	digits := strconv.Itoa(n)
	var buf bytes.Buffer
	buf.Grow(repeats * len(digits))
	for range repeats {
		buf.WriteString(digits)
	}
	return spell(sha256.Sum256(buf.Bytes()))
}
