package cases

import (
	"os"
	"strings"
)

func JoinedBySystem(names [][]byte) string {
	var parts []string
	for _, name := range names {
		if len(name) != 1 {
			parts = append(parts, string(name)) // refuse `string(name)` reason `could not be told from none`
		}
	}
	return strings.Join(parts, string(os.PathSeparator))
}
