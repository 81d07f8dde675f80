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
}
