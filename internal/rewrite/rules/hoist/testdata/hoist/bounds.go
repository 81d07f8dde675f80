package cases

import (
	"fmt"
	"strconv"
	"strings"
)

func guardedPrecision(rows []string, price float64, precision int) (n int) {
	for _, row := range rows {
		if precision < 20 && row == strconv.FormatFloat(price, 'f', precision, 64) { // refuse `strconv.FormatFloat(…` reason `must wait`
			n++
		}
	}
	return n
}

func guardedWidth(rows []string, id, width int) (n int) {
	for _, row := range rows {
		if width < 20 && row == fmt.Sprintf("%0*d", width, id) { // refuse `fmt.Sprintf(…` reason `must wait`
			n++
		}
	}
	return n
}

func idleLoop(lines <-chan string, fill string, width int) (n int) {
	for line := range lines {
		rule := strings.Repeat(fill, width) // refuse `strings.Repeat(…` reason `may wait`
		n += strings.Count(rule, line)
	}
	return n
}
