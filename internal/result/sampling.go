package result

// Sampling describes the heap profiles behind a workload of kind Profile.
type Sampling struct {
	// Sources names the files and addresses, without any credentials.
	Sources []string `json:"sources"`
	// InUse is set if the figures are live memory, and not all that was allocated.
	InUse bool `json:"inuse"`
	// PeriodBytes is the mean number of bytes allocated between samples.
	PeriodBytes int64 `json:"period_bytes"`
	// DurationNs is the time that a delta covers, or 0.
	DurationNs int64 `json:"duration_ns,omitempty"`
	// Lacks is the figure, if any, that the profiles do not tell. It is 0 everywhere.
	Lacks Figure `json:"lacks,omitempty"`
}

// A Figure is one of the two things that are known of allocations.
type Figure string

// The figures.
const (
	Counts Figure = "counts"
	Bytes  Figure = "bytes"
)

// Lacks reports whether a figure of w is unknown.
func (w *Workload) Lacks(f Figure) bool { return w.Sampling != nil && w.Sampling.Lacks == f }
