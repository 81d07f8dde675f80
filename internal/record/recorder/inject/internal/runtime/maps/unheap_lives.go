//go:build ignore

// This file is added to package internal/runtime/maps.

package maps

// UnheapGrows, which the runtime sets while it follows lives, hears that the
// next arrays of groups will replace the one at old.
var UnheapGrows func(old uintptr, arrays int)

func unheapGrows(old uintptr, arrays int) {
	if UnheapGrows != nil {
		UnheapGrows(old, arrays)
	}
}
