// Package store allocates in ways that the tests look for.
package store

// A Page is large, so that a heap profile soon samples it.
type Page struct{ Data [8192]byte }

var kept [][]byte

// NewPage is the hot function.
//
//go:noinline
func NewPage(fill byte) *Page {
	page := &Page{}
	page.Data[0] = fill
	return page
}

// Warm allocates once, and keeps it.
//
//go:noinline
func Warm() {
	for range 16 {
		block := make([]byte, 1<<20)
		kept = append(kept, block)
	}
}
