//go:build dos

package cases

import "os"

const newline = "\r\n"

const hex = "0123456789abcdef"

func handle() uint16 { return 3 }

var drive = letters("c")

type descriptor = int64

func device(path string) (int32, bool) { return -1, true }

func groups() []int32 { return nil }

var console = os.Stdout

func release() string { return "" }
