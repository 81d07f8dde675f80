package digest

import (
	"crypto/sha256"
	"strconv"
)

// Chunked needs no big buffer, and so no pool: a hash takes its input in pieces.
func Chunked(n int) string {
	return spell(hashRepeated(n))
}

func hashRepeated(n int) (sum [sha256.Size]byte) {
	const perChunk, maxDigits = 200, 20 // perChunk divides repeats
	chunk := strconv.AppendInt(make([]byte, 0, perChunk*maxDigits), int64(n), 10)
	digits := len(chunk)
	for range perChunk - 1 {
		chunk = append(chunk, chunk[:digits]...)
	}
	h := sha256.New()
	for range repeats / perChunk {
		h.Write(chunk)
	}
	h.Sum(sum[:0])
	return sum
}

// Append appends the word for n to dst. It allocates nothing if dst has room
// for MaxLen more bytes, and the caller decides how long the word lives.
func Append(dst []byte, n int) []byte {
	sum := hashRepeated(n)
	for i := range int(sum[0]) {
		dst = append(dst, letter(&sum, i))
	}
	return dst
}
