package cases

import "sort"

type shortestFirst []string

func (s shortestFirst) Len() int           { return len(s) }
func (s shortestFirst) Swap(i, j int)      { s[i], s[j] = s[j], s[i] }
func (s shortestFirst) Less(i, j int) bool { return len(s[i]) < len(s[j]) } // in bytes

func IsByLength(words []string) bool {
	return sort.IsSorted(shortestFirst(words)) // fix `shortestFirst(words)`
}

func Ranked(scores []float64) {
	sort.Slice(scores, func(i, j int) bool { // fix `scores`
		return scores[i] > scores[j] // best first
	})
}
