package result

import (
	"fmt"
	"strings"
)

// Repeat returns the name of a workload whose top-level test or benchmark has
// come up n times before in one process, as when a package and its external
// tests share a name. Like package testing for subtests, it adds #01, #02...
func Repeat(name string, n int) string {
	if n == 0 {
		return name
	}
	top, _, _ := strings.Cut(name, "/")
	return fmt.Sprintf("%s#%02d%s", top, n, name[len(top):])
}

// TestingName undoes Repeat: it returns the name that package testing knows.
func TestingName(name string) string {
	top, _, _ := strings.Cut(name, "/")
	plain, _, _ := strings.Cut(top, "#")
	return plain + name[len(top):]
}
