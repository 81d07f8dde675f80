package recorder

// An order is what a Control asks of the recorder in a running program.
type order byte

const (
	reportOrder    order = 'r'
	restartOrder   order = 'c'
	terminateOrder order = 't'
)

// Report has the recorder report the run so far, as a workload inside the program's.
func (c *Control) Report() { c.send(reportOrder) }

// Restart has the recorder forget the run so far.
func (c *Control) Restart() { c.send(restartOrder) }

// Terminate asks the program to end, with SIGTERM.
func (c *Control) Terminate() { c.send(terminateOrder) }
