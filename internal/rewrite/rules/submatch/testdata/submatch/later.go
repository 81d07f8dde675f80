package cases

func ReadLater(s string) (all string) {
	var reads []func() string
	for _, m := range namedRE.FindAllStringSubmatch(s, -1) { // fix `namedRE.FindAllStringSubmatch(s, -1)`
		reads = append(reads, func() string { return m[1] })
	}
	s = "another"
	for _, read := range reads {
		all += read()
	}
	return all + s
}
