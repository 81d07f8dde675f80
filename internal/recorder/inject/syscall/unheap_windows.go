//go:build ignore

package syscall

// unheapEnv is spelled out in UTF-16, since converting a string would allocate.
var unheapEnv = [...]uint16{'U', 'N', 'H', 'E', 'A', 'P', '_', 'R', 'E', 'C', 'O', 'R', 'D', 'E', 'R', 0}

// A binary that runs itself again must not write into its parent's report.
func init() { _ = SetEnvironmentVariable(&unheapEnv[0], nil) }
