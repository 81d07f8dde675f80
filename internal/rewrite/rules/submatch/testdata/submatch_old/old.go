package cases

// go 1.21

import "regexp"

var ruleRE = regexp.MustCompile(`^(\w+)=(\w+)$`)

// The rounds share rule, and each has its own m.
func Keys(s string) (all string) {
	var reads []func() string
	for _, rule := range []string{"a=b", "key=value", s} {
		m := ruleRE.FindStringSubmatch(rule) // fix `ruleRE.FindStringSubmatch(rule)`
		if m != nil {
			reads = append(reads, func() string { return m[1] })
		}
	}
	for _, read := range reads {
		all += read()
	}
	return all
}
