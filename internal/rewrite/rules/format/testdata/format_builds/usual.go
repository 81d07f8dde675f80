//go:build !dos

package cases

const newline = "\n"

func handle() int { return 3 }
