// Unheap counts every heap allocation of Go code, by line and type, and explains
// it in plain words. Run "unheap help" for its commands.
package main

import (
	"os"

	"github.com/unheap/unheap/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
