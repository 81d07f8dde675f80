package faulty

import (
	"reflect"
	"unsafe"
)

func direct(s string) []byte {
	return *(*[]byte)(unsafe.Pointer(&s)) // want "string header is cast to a slice header"
}

type (
	name string
	raw  []byte
)

func namedInSteps(s *name) raw {
	p := unsafe.Pointer(s)
	return *(*raw)(p) // want "string header is cast"
}

func generic[S ~string](s S) []byte {
	return *(*[]byte)(unsafe.Pointer(&s)) // want "string header is cast"
}

func throughStringHeader(s string) []byte {
	h := (*reflect.StringHeader)(unsafe.Pointer(&s))
	return *(*[]byte)(unsafe.Pointer(h)) // want "string header is cast"
}

func capacityRead(s string) int {
	return (*reflect.SliceHeader)(unsafe.Pointer(&s)).Cap // want "string header is cast"
}

func headerCopied(s string) []byte {
	h := *(*reflect.SliceHeader)(unsafe.Pointer(&s)) // want "string header is cast"
	return *(*[]byte)(unsafe.Pointer(&h))
}

func field(user *struct{ first, last string }) []byte {
	return *(*[]byte)(unsafe.Pointer(&user.first)) // want "string header is cast"
}

func asArray(s string) []byte {
	words := (*[3]uintptr)(unsafe.Pointer(&s)) // want "string header is cast"
	h := [3]uintptr{words[0], words[1], words[2]}
	return *(*[]byte)(unsafe.Pointer(&h))
}

func twoWordArray(s string) []byte {
	h := *(*[2]uintptr)(unsafe.Pointer(&s))
	return *(*[]byte)(unsafe.Pointer(&h)) // want "string header is cast"
}

var (
	greeting      = "hello"
	greetingBytes = *(*[]byte)(unsafe.Pointer(&greeting)) // want "string header is cast"
)

func assignedOver(s string) (b []byte) {
	*(*string)(unsafe.Pointer(&b)) = s // want "capacity is left below the length"
	return b
}

func fieldsCopied(s string) (b []byte) {
	from, to := (*reflect.StringHeader)(unsafe.Pointer(&s)), (*reflect.SliceHeader)(unsafe.Pointer(&b))
	to.Data = from.Data // want "capacity is left below the length"
	to.Len = from.Len
	return
}

func literalWithoutCapacity(s string) []byte {
	from := (*reflect.StringHeader)(unsafe.Pointer(&s))
	to := reflect.SliceHeader{Data: from.Data, Len: from.Len} // want "capacity is left below the length"
	return *(*[]byte)(unsafe.Pointer(&to))
}
