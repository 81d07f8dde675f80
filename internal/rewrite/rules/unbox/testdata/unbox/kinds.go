package cases

import "fmt"

type kind string

func (k kind) String() string { return "<" + string(k) + ">" }

// The linker sets no variable of a named type.
var (
	listKind kind = "list"
	mapKind       = kind("map")
	mostKeys      = 1000
)

func KindOf(keys int) fmt.Stringer {
	if keys > mostKeys {
		return listKind // fix `listKind`
	}
	return mapKind
}
