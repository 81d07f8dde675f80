// Package conv converts without copying, in the new way and the old ones.
package conv

import (
	"reflect"
	"unsafe"
)

func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

func String(b []byte) string {
	if len(b) == 0 {
		return ""
	}
	return unsafe.String(&b[0], len(b))
}

func CastString(b []byte) string { return *(*string)(unsafe.Pointer(&b)) }

func CastBytes(s string) []byte {
	return *(*[]byte)(unsafe.Pointer(&struct {
		string
		capacity int
	}{s, len(s)}))
}

func HeaderBytes(s string) (b []byte) {
	from, to := (*reflect.StringHeader)(unsafe.Pointer(&s)), (*reflect.SliceHeader)(unsafe.Pointer(&b))
	to.Data, to.Len, to.Cap = from.Data, from.Len, from.Len
	return b
}

func Upper(b []byte) {
	for i := range b {
		b[i] &^= ' '
	}
}
