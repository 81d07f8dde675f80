package cases

import (
	"fmt"
	"strconv"
	"time"
)

func Version(major, minor int64, pre string) string {
	return fmt.Sprintf("v%d.%d-%s", major, minor, pre) // fix `minor`
}

func Position(x, y int) string {
	return "(" + strconv.Itoa(x) + ", " + strconv.Itoa(y) + ")" // fix `strconv.Itoa(y)`
}

func Zeros(a int64, b int8, c uint8, d uint64) string {
	return fmt.Sprintf("%04d-%02d %02x %016x %020b %03o", a, b, c, d, a, b) // fix `fmt.Sprintf(…`
}

func OutOfRange(n, limit int32) error {
	if n > limit {
		return fmt.Errorf("%d is over %03d", n, limit) // fix `n`
	}
	return nil
}

// The numbers are formatted only if the first operand holds.
func Guarded(p *point, want string) bool {
	return p != nil && fmt.Sprintf("%d,%d", p.x, p.y) == want // fix `p.x`
}

func Took(d time.Duration, m time.Month) string {
	return fmt.Sprintf("took %s in %v", d*2, m) // fix `m`
}

func refusedNumbers(p *point, d *time.Duration, f float64) {
	_ = p != nil && fmt.Sprintf("%02d", p.x) == "" // refuse `p.x` reason `do not fit here`
	_ = fmt.Sprintf("%02d%02d", p.x, p.move())     // refuse `p.x` reason `could then run before`
	_ = fmt.Sprintf("%s", d)                       // refuse `d` reason `String method`
	_ = fmt.Sprintf("%05.1f", f)                   // refuse `f` reason `not a plain verb`
	_ = fmt.Sprintf("%d", p.y)                     // refuse `p.y` reason `is marked` // unheap:ignore
}

func Capitals(a int64, b uint8, c uint64) string {
	return fmt.Sprintf("#%02X %04X %X %X", b, a, c, a) // fix `fmt.Sprintf(…`
}
