package result

// A Vet is what unheap vet found.
type Vet struct {
	Header
	// Packages lists the packages that were checked in full.
	Packages []string `json:"packages"`
	Findings []Hazard `json:"findings"`
	Messages
	Code
}

// A Hazard is one unsafe use of pooled or borrowed memory, as unheap vet finds it.
type Hazard struct {
	// Key identifies the finding while lines shift: function, kind and occurrence.
	Key string `json:"key"`
	// Check names the analyzer, and Kind the fault.
	Check string `json:"check"`
	Kind  string `json:"kind"`
	Place
	Function string `json:"function"`
	Message  string `json:"message"`
	// Advice gives the safe form.
	Advice string `json:"advice"`
	// Path is what happens to the memory, in order.
	Path []Step `json:"path"`
}
