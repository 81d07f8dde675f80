//go:build dos

package cases

const newline = "\r\n"

const hex = "0123456789abcdef"

func handle() uint16 { return 3 }

var drive = letters("c")
