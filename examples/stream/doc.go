// Package stream replaces a pattern in a stream of bytes, in five steps that
// go from two allocations per call to none. README.md walks through them.
//
// Every step gives the same output as [bytes.ReplaceAll], with one exception:
// an empty pattern matches nothing, so the input is copied unchanged.
package stream
