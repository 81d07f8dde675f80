//go:build ignore

package syscall

// These are spelled out in UTF-16, since converting a string would allocate.
var (
	unheapReportEnv = [...]uint16{'U', 'N', 'H', 'E', 'A', 'P', '_', 'R', 'E', 'C', 'O', 'R', 'D', 'E', 'R', 0}
	unheapTraceEnv  = [...]uint16{'U', 'N', 'H', 'E', 'A', 'P', '_', 'T', 'R', 'A', 'C', 'E', 0}
)

// A binary that runs itself again must not write into its parent's files.
func init() {
	_ = SetEnvironmentVariable(&unheapReportEnv[0], nil)
	_ = SetEnvironmentVariable(&unheapTraceEnv[0], nil)
}
