package agent

import "embed"

// Source holds this package's files. This one is left out of the user's binary.
//
//go:embed *.go
var Source embed.FS

// Path is the package's import path in the user's binary.
const Path = "unheap/agent"
