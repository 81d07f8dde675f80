package cases

import (
	"crypto/sha256"
	"fmt"
)

type (
	id    uint64
	name  string
	level int8
	point struct{ x, y int }
)

func (l level) String() string { return "level" }

func Address(host string, port int) string {
	return fmt.Sprintf("%s:%d", host, port) // fix `port`
}

func Integers(a int8, b uint8, c int64, d id, e uintptr, f int32) []string {
	return []string{
		fmt.Sprintf("%d %v %x", a, b, c),    // fix `fmt.Sprintf(…`
		fmt.Sprintf("%d %v", d, e),          // fix `fmt.Sprintf(…`
		fmt.Sprintf("%b|%o", f, b),          // fix `fmt.Sprintf(…`
		fmt.Sprintf("%d%d%d%d", a, a, a, a), // refuse `fmt.Sprintf(…` reason `harder to read`
	}
}

func Floats(a float64, b float32) []string {
	return []string{
		fmt.Sprintf("%v %v", a, b),     // fix `fmt.Sprintf(…`
		fmt.Sprintf("%f %.2f", a, b),   // fix `fmt.Sprintf(…`
		fmt.Sprintf("%e %g", a, b),     // fix `fmt.Sprintf(…`
		fmt.Sprintf("%.3g %.0f", a, a), // fix `fmt.Sprintf(…`
		fmt.Sprintf("%G", a),           // fix `fmt.Sprintf(…`
	}
}

func Texts(s string, n name, p []byte, ok bool) (quoted, encoded string) {
	quoted = fmt.Sprintf("%q=%v, \"%s\" %q", s, n, p, p)   // fix `fmt.Sprintf(…`
	return quoted, fmt.Sprintf("%x %x 100%% %t", s, p, ok) // fix `fmt.Sprintf(…`
}

func Runes(r rune, b byte) string {
	return fmt.Sprintf("%c%c", r, b) // fix `r`
}

func Digest(p []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(p)) // fix `sha256.Sum256(p)`
}

// The verb %d does not call String.
func Level(l level) string {
	return fmt.Sprintf("L%d", l) // fix `l`
}

func Spaces(a, b int, s string, n name) string {
	return fmt.Sprint(a, b, s, n, true) // fix `fmt.Sprint(…`
}

func Line(a int, s string) string {
	return fmt.Sprintln(s, a) // fix `a`
}

func Indexed(a, b string) byte {
	return fmt.Sprintf("%s-%s", a, b)[1] // fix `a`
}

func InSum(a, b string) string {
	return a + fmt.Sprintf("[%s]", b) // fix `b`
}

func Missing(key string) error {
	return fmt.Errorf("no key %q", key) // fix `key`
}

func (p *point) sum() int { return p.x + p.y }

func PureCall(p *point) string {
	return fmt.Sprintf("%d %d", p.x, p.sum()) // fix `p.x`
}

func Commented(a string, b int) string {
	return fmt.Sprintf("%s/%d", // refuse `fmt.Sprintf(…` reason `lose its place`
		a, // the folder
		b)
}
