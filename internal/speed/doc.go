// Package speed holds the benchmarks behind docs/figures.md. Each runs unheap
// beside the stock tools, and reports ratios, which carry over between machines.
//
//	go test ./internal/speed -run '^$' -bench . -benchtime 3x
package speed
