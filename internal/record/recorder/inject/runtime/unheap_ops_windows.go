//go:build ignore

package runtime

// unheapControlInit has no named pipe to listen to here.
func unheapControlInit() {}
