package cases

import "slices"

func Backwards(ids []int) []int {
	var path []int
	for _, id := range ids {
		path = append(path, id) // fix `append(path, id)`
	}
	slices.Reverse(path)
	path = slices.Clip(path)
	return path
}
