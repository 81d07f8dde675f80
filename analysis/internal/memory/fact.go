package memory

import (
	"encoding/binary"
	"reflect"
)

// A fact is a [Summary] as it crosses packages. For each package, go vet decodes
// and encodes the facts of all methods below it, though the code calls few of
// them. So a summary stays in bytes until it is asked for.
//
// Only the same executable reads them, so they hold values and no types.
type fact struct{ Encoded []byte }

func (*fact) AFact() {}

func (*fact) String() string { return "summary" }

func newFact(summary *Summary) *fact { return &fact{encode(nil, reflect.ValueOf(summary))} }

func (f *fact) summary() (summary *Summary) {
	(&decoder{f.Encoded}).decode(reflect.ValueOf(&summary).Elem())
	return summary
}

func encode(b []byte, v reflect.Value) []byte {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			b = encode(b, v.Field(i))
		}
		return b
	case reflect.Slice:
		b = binary.AppendUvarint(b, uint64(v.Len()))
		for i := range v.Len() {
			b = encode(b, v.Index(i))
		}
		return b
	case reflect.String:
		return append(binary.AppendUvarint(b, uint64(v.Len())), v.String()...)
	}
	switch {
	case v.IsZero():
		return append(b, 0)
	case v.Kind() == reflect.Pointer:
		return encode(append(b, 1), v.Elem())
	case v.Kind() == reflect.Bool:
		return append(b, 1)
	case v.CanInt():
		return binary.AppendUvarint(b, uint64(v.Int()))
	}
	return binary.AppendUvarint(b, v.Uint())
}

type decoder struct{ rest []byte }

// decode fills v, which is zero.
func (d *decoder) decode(v reflect.Value) {
	if v.Kind() == reflect.Struct {
		for i := range v.NumField() {
			d.decode(v.Field(i))
		}
		return
	}
	n, size := binary.Uvarint(d.rest)
	d.rest = d.rest[size:]
	switch {
	case n == 0:
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), int(n), int(n)))
		for i := range v.Len() {
			d.decode(v.Index(i))
		}
	case v.Kind() == reflect.String:
		v.SetString(string(d.rest[:n]))
		d.rest = d.rest[n:]
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.decode(v.Elem())
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(int64(n))
	default:
		v.SetUint(n)
	}
}
