// Package size has a benchmark of copies against pointers, by the size of the
// value. The README of package sharing reads its results.
package size
