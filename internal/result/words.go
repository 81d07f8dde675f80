package result

import (
	"fmt"
	"strconv"
	"strings"
)

// Size writes a number of bytes for people: exactly below 10,000, and in
// binary units to three digits from there.
func Size(bytes int64) string {
	if -10_000 < bytes && bytes < 10_000 {
		return strconv.FormatInt(bytes, 10) + " B"
	}
	value, units := float64(bytes)/1024, []string{"KiB", "MiB", "GiB", "TiB"}
	for (value >= 1000 || value <= -1000) && len(units) > 1 {
		value, units = value/1024, units[1:]
	}
	digits := strconv.FormatFloat(value, 'f', 0, 64)
	if len(strings.TrimPrefix(digits, "-")) < 3 {
		digits = strings.TrimSuffix(strconv.FormatFloat(value, 'f', 1, 64), ".0")
	}
	return digits + " " + units[0]
}

// Some lists the first few of items.
func Some(items []string) string {
	const few = 3
	if len(items) <= few+1 {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:few], ", "), len(items)-few)
}
