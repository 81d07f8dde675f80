package source

import (
	"bytes"
	"cmp"
	"slices"
)

// An Insert is text to add at a byte offset.
type Insert struct {
	Offset int
	Text   string
}

// Splice returns src with the inserts. Those at one offset keep their order.
func Splice(src []byte, inserts []Insert) []byte {
	slices.SortStableFunc(inserts, func(a, b Insert) int { return cmp.Compare(a.Offset, b.Offset) })
	var out bytes.Buffer
	done := 0
	for _, insert := range inserts {
		out.Write(src[done:insert.Offset])
		out.WriteString(insert.Text)
		done = insert.Offset
	}
	out.Write(src[done:])
	return out.Bytes()
}
