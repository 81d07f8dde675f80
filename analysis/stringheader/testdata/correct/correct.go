package correct

import (
	"reflect"
	"unsafe"
)

func modern(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

func sliceToString(b []byte) string { return *(*string)(unsafe.Pointer(&b)) }

func withCapacity(s string) []byte {
	return *(*[]byte)(unsafe.Pointer(&struct {
		string
		capacity int
	}{s, len(s)}))
}

func fieldByField(s string) (b []byte) {
	from, to := (*reflect.StringHeader)(unsafe.Pointer(&s)), (*reflect.SliceHeader)(unsafe.Pointer(&b))
	to.Data, to.Len, to.Cap = from.Data, from.Len, from.Len
	return b
}

func repaired(s string) []byte {
	b := *(*[]byte)(unsafe.Pointer(&s))
	(*reflect.SliceHeader)(unsafe.Pointer(&b)).Cap = len(s)
	return b
}

func onlyTwoWords(s string) (uintptr, int) {
	h := (*reflect.SliceHeader)(unsafe.Pointer(&s))
	return h.Data, h.Len
}

func intoSlice(s string) (b []byte) {
	*(*string)(unsafe.Pointer(&b)) = s
	(*reflect.SliceHeader)(unsafe.Pointer(&b)).Cap = len(s)
	return b
}

func asArrays(s string) []byte {
	words := (*[2]uintptr)(unsafe.Pointer(&s))
	h := [3]uintptr{words[0], words[1], words[1]}
	return *(*[]byte)(unsafe.Pointer(&h))
}

func capacityByOffset(s string) (b []byte) {
	*(*string)(unsafe.Pointer(&b)) = s
	*(*int)(unsafe.Add(unsafe.Pointer(&b), 2*unsafe.Sizeof(0))) = len(s)
	return b
}

func capacityInWrapper(s string) (b []byte) {
	h := (*struct {
		text     string
		capacity int
	})(unsafe.Pointer(&b))
	h.text, h.capacity = s, len(s)
	return b
}
