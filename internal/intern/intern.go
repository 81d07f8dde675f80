// Package intern keeps one item for each key, in the order of first appearance.
package intern

// Index returns where key's item is in list, and appends fresh if it has none.
func Index[K comparable, V any](index map[K]int, key K, list *[]V, fresh V) int {
	i, ok := index[key]
	if !ok {
		i, *list = len(*list), append(*list, fresh)
		index[key] = i
	}
	return i
}
