package cases

import "fmt"

type masked string

func (masked) Format(f fmt.State, _ rune) { fmt.Fprint(f, "***") }

func (p *point) move() int { p.x++; return p.y }

func refused[T ~int](l suit, m masked, err error, n int, p *point, format string, args []any, t T, b []byte) {
	_ = fmt.Sprintf("%v", l)                 // refuse `l` reason `String method`
	_ = fmt.Sprintf("%s", m)                 // refuse `m` reason `Format method`
	_ = fmt.Sprintf("%s", err)               // refuse `err` reason `only at run time`
	_ = fmt.Sprintf("%d", t)                 // refuse `t` reason `only at run time`
	_ = fmt.Errorf("x: %w", err)             // refuse `err` reason `only at run time`
	_ = fmt.Sprintf("%5d", n)                // refuse `n` reason `not a plain verb`
	_ = fmt.Sprintf("%s", n)                 // refuse `n` reason `not a plain verb`
	_ = fmt.Sprintf("%v", b)                 // refuse `b` reason `not a plain verb`
	_ = fmt.Sprintf("%c", n)                 // refuse `n` reason `not a plain verb`
	_ = fmt.Sprintf("%[1]d", n)              // refuse `n` reason `not a plain verb`
	_ = fmt.Sprintf("%d %d", n)              // refuse `n` reason `more verbs`
	_ = fmt.Sprintf("%d", n, n)              // refuse `n` reason `fewer verbs`
	_ = fmt.Sprintf(format, n)               // refuse `n` reason `not a literal`
	_ = fmt.Sprintf("%d", args...)           // refuse `args` reason `not written out`
	_ = fmt.Sprintf("%d %d", p.x, p.move())  // refuse `p.x` reason `could then run before`
	_, _ = fmt.Sprintf("%d", p.x), p.move()  // refuse `p.x` reason `could then run before`
	_ = fmt.Sprintf("%s%d", b, copy(b, "x")) // refuse `b` reason `could then run before`
	_ = fmt.Sprintf("%d", n)                 // refuse `n` reason `is marked` //unheap:ignore
}

func hidden(strconv int) string {
	return fmt.Sprint(strconv) // refuse `strconv` reason `a local name hides it`
}

//unheap:ignore
func wholeFunction(n int) string {
	return fmt.Sprint(n) // refuse `n` reason `is marked`
}

func copies(s, suffix string, n name, p []byte, pr priority) {
	_ = fmt.Sprint(s)                  // refuse `s` reason `no longer be a copy`
	_ = fmt.Sprintf("%s%s", s, suffix) // refuse `s` reason `no longer be a copy`
	_ = fmt.Sprintf("%v%s%x", n, p, p) // refuse `n` reason `no longer be a copy`
	_ = fmt.Sprint(pr)                 // refuse `pr` reason `no longer be a copy`
	_ = fmt.Errorf("%s", s)            // refuse `s` reason `no longer be a copy`
}

func templates(s string) {
	const greeting = "hello %s"
	_ = fmt.Sprintf(greeting, s) // refuse `s` reason `not a literal`
	_ = fmt.Sprintf(`<p>
%s
</p>`, s) // refuse `s` reason `several lines`
}

func inRecursion(next func([]byte) int) string {
	var page [4096]byte
	next(nil)
	return fmt.Sprintf("<%s>", page[:8]) // drop `page[:8]` reason `frame of inRecursion`
}
