package cases

import (
	"encoding/binary"
	"slices"
)

type step struct{ n int }

func Prepended(xs []int) []step {
	var steps []step
	for _, x := range xs {
		if x < 0 {
			return nil
		}
		steps = append([]step{{x + len(steps)}}, steps...) // fix `append([]step{…`
	}
	return steps
}

func PrependedAndRead(xs []int) (out []int) {
	for _, x := range xs {
		if slices.Index(out, x) != 0 {
			out = append([]int{x}, out...) // refuse `[]int{x}` reason `could see the order`
		}
	}
	return out
}

func PrependedToInput(xs, out []int) []int {
	for _, x := range xs {
		out = append([]int{x}, out...) // refuse `[]int{x}` reason `may not start empty`
	}
	return out
}

func Listed(a, b string) []string {
	var names []string
	for _, name := range []string{a, b, a + b} {
		names = append(names, name+".go") // fix `append(names…`
	}
	return names
}

func Framed(kind byte, payload []byte) []byte {
	var frame []byte
	frame = append(frame, kind)
	frame = binary.BigEndian.AppendUint32(frame, uint32(len(payload)))
	frame = append(frame, payload...) // fix `append(frame, payload...)`
	return frame
}

func PrependedToRoom(xs []int) []int {
	out := make([]int, 0, 4)
	for _, x := range xs {
		out = append([]int{x}, out...) // refuse `append([]int{x}, out...)` reason `already has a capacity`
	}
	return out[:1]
}
