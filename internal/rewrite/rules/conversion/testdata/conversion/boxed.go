package cases

// To compare with an interface, string(b) would be copied in each round.
func among(b []byte, values []any, seen map[string]bool) {
	key := string(b) // refuse `string(b)`
	for _, v := range values {
		if v == key {
			return
		}
	}
	seen[key] = true
}
