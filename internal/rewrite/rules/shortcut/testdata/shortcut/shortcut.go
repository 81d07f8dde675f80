package shortcut

import (
	"fmt"
	"log/slog"
	"regexp"
	"time"
)

func show[T any](value T) string {
	return "<" + fmt.Sprintf("%v", value) + ">" // fix `fmt.Sprintf(…`
}

func Show(s string, n int, big int64, b bool, f float64) string {
	return show(s) + show(n) + show(big) + show(b) + show(f) + show(time.Duration(big)) + show[any](nil) + show[any](n)
}

var spaces = regexp.MustCompile(`\s+`)

func Dashed(s string) string {
	return "<" + spaces.ReplaceAllString(s, "-") // fix `spaces.ReplaceAllString(…`
}

func Log(n int) {
	// Say how many.
	slog.Debug(fmt.Sprint("n=", n)) // fix `fmt.Sprint(…`
}

func count(n *int) int {
	*n++
	return *n
}

func counted(logger *slog.Logger, n *int) {
	logger.Debug("counted", "n", count(n)) // refuse `count(n)` reason `changes something`
	logger.Error(fmt.Sprint("n=", n))      // refuse `fmt.Sprint(…`
}
