package cases

import (
	"fmt"
	"strings"
)

type Screen struct {
	status strings.Builder
	cells  [200][80]rune
}

// Fprintf lets the builder escape, and with it the whole Screen.
func (s *Screen) Status(line int) {
	s.status.WriteString(fmt.Sprintf("%5d", line)) // drop `fmt.Sprintf(…` reason `passes to (*Screen).Status as s`
}

func lineNumber(b *strings.Builder, line int) {
	b.WriteString(fmt.Sprintf("%5d", line)) // drop `fmt.Sprintf(…` reason `goes to the heap in draw`
}

func draw(line int) int {
	var s Screen
	lineNumber(&s.status, line)
	return s.status.Len()
}
