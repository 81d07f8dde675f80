package pprof

import (
	"bufio"
	"compress/gzip"
	"encoding/binary"
	"io"
	"regexp"
)

// firstStrings is how Result's table of strings starts: the sample types, and
// then the first label of a sample or, without samples, the period's type.
var firstStrings = regexp.MustCompile(`\A\x002\x0d(alloc|inuse)_objects2\x05count2\x0b(alloc|inuse)_space2\x05bytes(2\x0dinuse_objects2\x0binuse_space)?2\x05(cause|space)`)

// IsResult reports whether Result wrote a file. A large profile takes gigabytes
// to parse, so this skips the fields before the strings.
func IsResult(r io.Reader) bool {
	const lengthDelimited, stringTable = 2, 6
	unzipped, err := gzip.NewReader(r)
	if err != nil {
		return false
	}
	in := bufio.NewReader(io.LimitReader(unzipped, 1<<30))
	for {
		tag, err := in.ReadByte()
		if err != nil || tag&7 != lengthDelimited {
			return false
		}
		if tag>>3 == stringTable {
			start, _ := in.Peek(96) // a shorter one does not match
			return firstStrings.Match(start)
		}
		length, err := binary.ReadUvarint(in)
		if err == nil {
			_, err = in.Discard(int(length))
		}
		if err != nil {
			return false
		}
	}
}
