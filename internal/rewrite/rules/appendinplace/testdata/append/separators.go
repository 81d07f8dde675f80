package cases

import (
	"os"
	"strings"
)

func JoinedBySystem(names []string, suffix string) string {
	var parts []string
	for _, name := range names {
		if name != "." {
			parts = append(parts, name+suffix) // refuse `name+suffix` reason `could not be told from none`
		}
	}
	return strings.Join(parts, string(os.PathSeparator))
}
