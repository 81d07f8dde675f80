// Package helper is in the main module, and so the user's code.
package helper

import "io"

//go:noinline
func Emit(w io.Writer, p []byte) { emit(w, p) }

//go:noinline
func emit(w io.Writer, p []byte) {
	w.Write(p) // @emit
}

//go:noinline
func Last[T any](items []T) *T {
	last := items[len(items)-1] // site last | cases.T | returned @last
	return &last                // @last
}
