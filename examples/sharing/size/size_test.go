package size

import (
	"fmt"
	"testing"
	"unsafe"
)

// A block stands for a struct of some size.
type block interface {
	[2]int64 | [8]int64 | [32]int64 | [128]int64 | [1024]int64 | [8192]int64
}

//go:noinline
func upByCopy[B block](n int64) (b B) {
	b[0] = n
	return b
}

//go:noinline
func upByPointer[B block](n int64) *B {
	b := new(B)
	(*b)[0] = n
	return b
}

//go:noinline
func downByCopy[B block](b B) int64 { return b[0] }

//go:noinline
func downByPointer[B block](b *B) int64 { return (*b)[0] }

var total int64

// BenchmarkSize finds the size at which a pointer beats a copy, each way.
func BenchmarkSize(b *testing.B) {
	compare[[2]int64](b)
	compare[[8]int64](b)
	compare[[32]int64](b)
	compare[[128]int64](b)
	compare[[1024]int64](b)
	compare[[8192]int64](b)
}

func compare[B block](b *testing.B) {
	var value B
	size := fmt.Sprint(unsafe.Sizeof(value), "B")
	b.Run(size+"/up/copy", func(b *testing.B) {
		for range b.N {
			total += upByCopy[B](1)[0]
		}
	})
	b.Run(size+"/up/pointer", func(b *testing.B) {
		for range b.N {
			total += (*upByPointer[B](1))[0]
		}
	})
	b.Run(size+"/down/copy", func(b *testing.B) {
		for range b.N {
			total += downByCopy(value)
		}
	})
	b.Run(size+"/down/pointer", func(b *testing.B) {
		for range b.N {
			total += downByPointer(&value)
		}
	})
}
