package cases

import (
	"fmt"

	"cases.test/cold-copy_frames/page"
)

// Each check keeps a large buffer on the heap, and so out of the frames of a recursion.

type node interface{ valid() bool }

func checkHead(head []byte) error {
	if head[0] == '#' { // drop `head` because `fmt.Errorf(…@head` inlined `never` reason `frame of sizeInVariable`
		return fmt.Errorf("bad %q", head)
	}
	return nil
}

func sizeInVariable(depth int) bool {
	size := 16 << 10
	return depth == 0 || checkHead(make([]byte, size)) == nil && sizeInVariable(depth-1)
}

func checkBody(body []byte) error {
	if body[0] == '#' { // drop `body` because `fmt.Errorf(…@body` inlined `never` reason `frame of sizeInArgument`
		return fmt.Errorf("bad %q", body)
	}
	return nil
}

func zeros(n int) []byte { return make([]byte, n) }

func sizeInArgument(depth int) bool {
	return depth == 0 || checkBody(zeros(8)) == nil && checkBody(zeros(16<<10)) == nil && sizeInArgument(depth-1)
}

func checkMagic(magic []byte) error {
	if magic[0] == '#' { // drop `magic` because `fmt.Errorf(…@magic` inlined `never` reason `frame of init.func1`
		return fmt.Errorf("bad %q", magic)
	}
	return nil
}

var inLiteral = func(next node) bool {
	var buf [16 << 10]byte
	return checkMagic(buf[:]) == nil && next.valid()
}

func checkTag(tag []byte) error {
	if tag[0] == '#' { // drop `tag` because `fmt.Errorf(…@tag` inlined `never` reason `frame of fromHelper`
		return fmt.Errorf("bad %q", tag)
	}
	return nil
}

func newBlock() []byte { return make([]byte, 16<<10) }

func fromHelper(next node) bool { return checkTag(newBlock()) == nil && next.valid() }

func checkSeal(seal []byte) error {
	if seal[0] == '#' { // drop `seal` because `fmt.Errorf(…@seal` inlined `never` reason `frame of fromOtherPackage`
		return fmt.Errorf("bad %q", seal)
	}
	return nil
}

func fromOtherPackage(depth int) bool {
	return depth == 0 || checkSeal(page.New()) == nil && fromOtherPackage(depth-1)
}

func checkKey(key []byte) error {
	if key[0] == '#' { // drop `key` because `fmt.Errorf(…@key` inlined `never` reason `frame of inlined`
		return fmt.Errorf("bad %q", key)
	}
	return nil
}

func inlined() error {
	var buf [16 << 10]byte
	return checkKey(buf[:])
}

func inlines(next node) bool { return inlined() == nil && next.valid() }

func checkPad(pad []byte) error {
	if pad[0] == '#' { // drop `pad` because `fmt.Errorf(…@pad` inlined `never` reason `frame of sizeFromCaller`
		return fmt.Errorf("bad %q", pad)
	}
	return nil
}

func padded(n int) error { return checkPad(make([]byte, n)) }

func sizeFromCaller(depth int) bool {
	return depth == 0 || padded(16<<10) == nil && sizeFromCaller(depth-1)
}
