// Package lib is another module, and so a library.
package lib

type Thing struct{ A, B int }

var kept *Thing

func NewThing() *Thing { return &Thing{} }

//go:noinline
func Make() *Thing { return &Thing{} }

//go:noinline
func Keep(t *Thing) { keep(t) }

//go:noinline
func keep(t *Thing) { kept = t }

func Render(t Thing) []byte { return RenderTo(make([]byte, 0, t.A+64), t) }

func RenderTo(dst []byte, t Thing) []byte { return append(dst, byte(t.A)) }
