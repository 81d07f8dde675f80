package main

type T struct{ a, b int }

var sink *T

//go:noinline
func slow() int { return 1 }

// build is over the inliner's usual budget.
func build() *T { return &T{slow(), slow()} }

func main() {
	sink = build()
}
