package rewrite

import (
	"go/types"
	"strconv"
)

// A buffer on the stack is part of its function's frame, and is zeroed, whether
// or not the input needs it. These limits keep that cost small for every input.
const (
	// compilerBuffer is how many bytes the compiler reserves by itself.
	compilerBuffer = 32
	// maxStackBuffer takes about as long to zero as a small allocation takes.
	maxStackBuffer = 1024
	// maxRecursiveBuffer is the frames of two or three small functions, so a
	// recursion needs only a small multiple of the stack that it did.
	maxRecursiveBuffer = 256
	// maxImplicitStack is the largest constant make that the compiler puts on the stack.
	maxImplicitStack = 64 << 10
)

// widest has the largest sizes of any platform.
var widest = types.SizesFor("gc", "amd64")

var errElementSize = declinef("the size of an element depends on a type parameter, or on the build")

// sizeOf returns the most bytes that a t takes, if that is known.
func (u unit) sizeOf(t types.Type) (bytes int64, known bool) {
	if u.sizeVaries(t) {
		return 0, false
	}
	bytes = widest.Sizeof(t)
	return bytes, bytes >= 0
}

// stackCapacity returns a capacity for a slice that holds the measured size. It
// is at least the given one, where the frame allows.
func (c *change) stackCapacity(slice types.Type, least int64) (string, error) {
	size, known := c.sizeOf(slice.Underlying().(*types.Slice).Elem())
	if !known {
		return "", errElementSize
	}
	if size == 0 {
		return "", ErrNoMatch
	}
	n, most := int64(1), c.stackAllowance()
	for (n < least || n*size < max(c.site.MaxSize, 2*compilerBuffer)) && 2*n*size <= most {
		n *= 2
	}
	if n*size < c.site.MinSize || size > most {
		return "", tooLargeForStack(max(size, c.site.MinSize), most)
	}
	return strconv.FormatInt(n, 10), nil
}

func tooLargeForStack(bytes, most int64) error {
	if bytes <= maxStackBuffer && most < maxStackBuffer {
		return declinef("it needs %d bytes, too many for a function that may recurse, or be inlined into one that does", bytes)
	}
	return declinef("it needs %d bytes, too many for a buffer on the stack", bytes)
}

// stackAllowance returns how many bytes one buffer may add to the site's frame.
// Code that is inlined becomes part of its caller's frame, and any caller may be
// recursive.
func (t target) stackAllowance() int64 {
	if t.mayBeInlined() || t.mayRecurse() {
		return maxRecursiveBuffer
	}
	return maxStackBuffer
}

// mayBeInlined reports whether the site's code may be compiled more than once. The
// compiler's verdict does not cover a function literal, nor every instance of a
// generic function.
func (t target) mayBeInlined() bool {
	return !t.site.NeverInlined || isGeneric(t.fn) || funcOf(t.at).Node() != t.fn.Decl
}
