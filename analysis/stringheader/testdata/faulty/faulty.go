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
