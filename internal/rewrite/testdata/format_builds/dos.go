//go:build dos

package cases

const newline = "\r\n"

const hex = "0123456789abcdef"
