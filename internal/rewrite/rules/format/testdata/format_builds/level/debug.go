//go:build debug

package level

func (Level) String() string { return "warn" }
