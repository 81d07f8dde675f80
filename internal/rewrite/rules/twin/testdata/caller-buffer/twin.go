package twin

func letters(s string) []byte {
	var buf []byte
	for i := range len(s) {
		if s[i] >= 'A' {
			buf = append(buf, s[i]) // fix `append(…` size `40`
		}
	}
	return buf
}

func Letters(s string) string { return string(letters(s)) }

func Kept(s string) []byte { return letters(s) }

func IsNil(s string) bool { return letters(s) == nil }

func tested(s string) []int {
	var list []int
	for i := range s {
		if list == nil {
			i++
		}
		list = append(list, i) // refuse `append(…` reason `could tell a lent buffer from nil`
	}
	return list
}

func Tested(s string) int { return len(tested(s)) }
