//go:build !dos

package cases

import "bytes"

const newline = "\n"

func handle() int { return 3 }

type descriptor = uint32

func device(path string) (uint64, bool) { return 1, true }

func groups() []uint32 { return nil }

var console = new(bytes.Buffer)

func release() []byte { return nil }
