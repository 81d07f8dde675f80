package correct

import "unsafe"

func exposed(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

func viewed(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func copiedOnFirstChange(s string) []byte {
	b, copied := exposed(s), false
	for i, c := range b {
		if c == ' ' {
			if !copied {
				b, copied = []byte(s), true
			}
			b[i] = '_'
		}
	}
	return b
}

func thereAndBack(own []byte) byte {
	b := exposed(viewed(own))
	b[0] = 1
	return b[0]
}

type lexeme struct{ raw string }

func capitalize(s string) { exposed(s)[0] &^= ' ' }

func (l *lexeme) finish() { capitalize(l.raw) }

func blank(s string) { clear(exposed(s)) }

func blankOwn(b []byte) { blank(viewed(b)) }

func detach(b []byte, lifetime int) string {
	if lifetime > 2 {
		return viewed(b)
	}
	return string(b)
}

func detachedAsNeeded(b []byte, lifetime int) string {
	s := detach(b, lifetime)
	b[0] = 1
	return s
}
