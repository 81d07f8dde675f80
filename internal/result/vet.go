package result

import "slices"

// A Vet is what unheap vet found.
type Vet struct {
	Header
	// Packages lists the packages that were checked in full.
	Packages []string `json:"packages"`
	Findings []Hazard `json:"findings"`
	Messages
	Code
}

// Since returns the findings of v that before did not have.
func (v *Vet) Since(before *Vet) []Hazard {
	return slices.DeleteFunc(slices.Clone(v.Findings), func(h Hazard) bool {
		return slices.ContainsFunc(before.Findings, func(old Hazard) bool { return old.Key == h.Key })
	})
}
