//go:build !dos

package cases

const newline = "\n"
