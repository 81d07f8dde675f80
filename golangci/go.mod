module github.com/unheap/unheap/golangci

go 1.26.0

require (
	github.com/golangci/plugin-module-register v0.1.2
	github.com/unheap/unheap v0.0.0-20261225164440-f0c5d941b8d0
	golang.org/x/tools v0.54.0
)

replace github.com/unheap/unheap => ../
