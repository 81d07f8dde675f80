// Unheapvet runs the checks of unheap vet under go vet, which caches their
// results:
//
//	go install github.com/unheap/unheap/cmd/unheapvet@latest
//	go vet -vettool="$(command -v unheapvet)" ./...
package main

import (
	"golang.org/x/tools/go/analysis/unitchecker"

	"github.com/unheap/unheap/analysis/suite"
)

func main() { unitchecker.Main(suite.Analyzers()...) }
