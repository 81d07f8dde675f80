// Package digest derives a short word from a number, in steps that go from a
// hundred thousand allocations per call to none. README.md walks through them.
package digest

const (
	alphabet = "abcdefghijklmnopqrstuvwxyz"
	repeats  = 100_000 // times that the number is hashed
)

// MaxLen is the length of the longest word.
const MaxLen = 255
