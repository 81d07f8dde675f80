package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unsafe"
)

var (
	pieces = []string{"a", "b", "ab", "A", "x", "key", "0", "7", "42", "-", ",", ",", ":", "=", "/", ".", " ", " ", "\t", "\n",
		"%", "\"", "<", "&", "é", "世", "İ", "\u212a", "\u00a0", "\ufffd", "\xff", "\xc3", "\x00"}
	extremes = []int64{math.MinInt64, math.MaxInt64, math.MinInt32, math.MaxInt32, 1 << 62, 1 << 40, -1, 127, 128, 255, 256, 0xd800, 0x10ffff, 0x110000}
	floats   = []float64{0, math.Copysign(0, -1), 1, -1.5, 0.1, 1e-5, 1e-4, 1e6, 1e20, 1e21, 123456789.125, math.Inf(1), math.Inf(-1), math.NaN()}
)

func text(r *rand.Rand) string {
	var b strings.Builder
	for range length(r, 0) {
		b.WriteString(pieces[r.IntN(len(pieces))])
	}
	return b.String()
}

func length(r *rand.Rand, depth int) int {
	switch {
	case depth > 3:
		return 0
	case depth == 0 && r.IntN(12) == 0:
		return r.IntN(300)
	}
	return r.IntN(7)
}

func integer(r *rand.Rand, kind reflect.Kind) int64 {
	switch n := r.IntN(10); {
	case n < 3 && kind != reflect.Int:
		return extremes[r.IntN(len(extremes))]
	case n < 5:
		return r.Int64N(400) - 20
	}
	return r.Int64N(12) - 2
}

// generate fills v, which is addressable, with a random value.
func generate(v reflect.Value, r *rand.Rand, depth int) {
	v = reflect.NewAt(v.Type(), unsafe.Pointer(v.UnsafeAddr())).Elem()
	switch p := v.Addr().Interface().(type) {
	case *bytes.Buffer:
		p.WriteString(text(r))
		return
	case *strings.Builder:
		p.WriteString(text(r))
		return
	case *bytes.Reader:
		p.Reset([]byte(text(r)))
		return
	case *strings.Reader:
		p.Reset(text(r))
		return
	case *[]byte:
		if r.IntN(8) > 0 {
			*p = slices.Clip([]byte(text(r)))
		}
		return
	}
	switch t := v.Type(); {
	case v.CanInt():
		v.SetInt(integer(r, t.Kind()))
	case v.CanUint():
		v.SetUint(uint64(integer(r, t.Kind())))
	case v.CanFloat():
		v.SetFloat(floats[r.IntN(len(floats))])
	case t.Kind() == reflect.Bool:
		v.SetBool(r.IntN(2) == 0)
	case t.Kind() == reflect.String:
		v.SetString(text(r))
	case t.Kind() == reflect.Struct:
		for i := range v.NumField() {
			generate(v.Field(i), r, depth)
		}
	case t.Kind() == reflect.Array:
		for i := range v.Len() {
			generate(v.Index(i), r, depth+1)
		}
	case r.IntN(8) == 0 || depth > 4: // nil
	default:
		generateReference(v, r, depth)
	}
}

func generateReference(v reflect.Value, r *rand.Rand, depth int) {
	switch t := v.Type(); t.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		generate(v.Elem(), r, depth+1)
	case reflect.Slice:
		n := length(r, depth)
		v.Set(reflect.MakeSlice(t, n, n))
		for i := range n {
			generate(v.Index(i), r, depth+1)
		}
	case reflect.Map:
		v.Set(reflect.MakeMap(t))
		for range length(r, depth) {
			key, elem := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
			generate(key, r, depth+1)
			generate(elem, r, depth+1)
			v.SetMapIndex(key, elem)
		}
	case reflect.Interface:
		var fit []any
		for _, x := range []any{r.IntN(1000), text(r), 1.5, true, []byte(text(r)), errors.New(text(r)), io.EOF, time.Second, bytes.NewBufferString(text(r))} {
			if reflect.TypeOf(x).Implements(t) {
				fit = append(fit, x)
			}
		}
		if len(fit) > 0 {
			v.Set(reflect.ValueOf(fit[r.IntN(len(fit))]))
		}
	}
}

// A dumper prints values in a form that does not depend on their package.
type dumper struct {
	capacities []int
	strings    []string
}

func (d *dumper) all(values []reflect.Value) string {
	var parts []string
	for _, v := range values {
		parts = append(parts, d.dump(v, 0))
	}
	return strings.Join(parts, ", ")
}

func (d *dumper) dump(v reflect.Value, depth int) string {
	var parts []string
	switch kind := v.Kind(); {
	case depth > 12:
		return "…"
	case v.Type() == reflect.TypeFor[bytes.Buffer]():
		return fmt.Sprintf("%q", v.FieldByName("buf").Bytes()[v.FieldByName("off").Int():])
	case v.Type() == reflect.TypeFor[strings.Builder]():
		return fmt.Sprintf("%q", v.FieldByName("buf").Bytes())
	case kind == reflect.String:
		d.strings = append(d.strings, v.String())
		return fmt.Sprintf("%q", v.String())
	case kind == reflect.Struct:
		for i := range v.NumField() {
			parts = append(parts, d.dump(v.Field(i), depth+1))
		}
	case v.CanInt(): // much quicker than fmt
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	case kind < reflect.Array:
		return fmt.Sprintf("%#v", v)
	case kind != reflect.Array && v.IsNil():
		return "nil"
	case kind == reflect.Pointer:
		return "&" + d.dump(v.Elem(), depth+1)
	case kind == reflect.Interface:
		return v.Elem().Type().String() + ":" + d.dump(v.Elem(), depth+1)
	case kind == reflect.Map:
		for key, elem := range v.Seq2() {
			parts = append(parts, new(dumper).dump(key, depth+1)+":"+new(dumper).dump(elem, depth+1))
		}
		slices.Sort(parts)
	case kind == reflect.Slice || kind == reflect.Array:
		d.capacities = append(d.capacities, v.Cap())
		if (kind == reflect.Slice || v.CanAddr()) && v.Type().Elem().Kind() == reflect.Uint8 {
			return fmt.Sprintf("%q", v.Bytes())
		}
		for i := range v.Len() {
			parts = append(parts, d.dump(v.Index(i), depth+1))
		}
	}
	return "{" + strings.Join(parts, " ") + "}"
}

// scribble overwrites the slices and maps that a result holds.
func scribble(v reflect.Value, depth int) {
	if depth > 4 || !v.IsValid() || !v.CanInterface() {
		return
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		scribble(v.Elem(), depth+1)
	case reflect.Struct:
		for i := range v.NumField() {
			scribble(v.Field(i), depth+1)
		}
	case reflect.Slice:
		for i := range v.Len() {
			scribble(v.Index(i), depth+1)
		}
		v.Slice(0, v.Cap()).Clear()
	case reflect.Map:
		v.Clear()
	}
}
