package cases

import (
	"fmt"
	"time"
)

func Version(major, minor int64, pre string) string {
	return fmt.Sprintf("v%d.%d-%s", major, minor, pre) // fix `minor`
}

// The numbers are formatted only if the first operand holds.
func Guarded(p *point, want string) bool {
	return p != nil && fmt.Sprintf("%d,%d", p.x, p.y) == want // fix `p.x`
}

func Took(d time.Duration, m time.Month) string {
	return fmt.Sprintf("took %s in %v", d*2, m) // fix `m`
}

func refusedNumbers(p *point, d *time.Duration, f float64) {
	_ = fmt.Sprintf("%02d:%02d", p.x, p.y) // refuse `p.x` reason `not a plain verb`
	_ = fmt.Sprintf("%s", d)               // refuse `d` reason `String method`
	_ = fmt.Sprintf("%05.1f", f)           // refuse `f` reason `not a plain verb`
	_ = fmt.Sprintf("%d", p.y)             // refuse `p.y` reason `is marked` // unheap:ignore
}
