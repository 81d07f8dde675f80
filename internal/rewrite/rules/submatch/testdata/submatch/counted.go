package cases

import "regexp"

var namedRE = regexp.MustCompile(`(?P<letters>[a-z]+)(?P<digits>\d+)?`)

func ByName(s string) map[string]string {
	m := namedRE.FindStringSubmatch(s) // fix `namedRE.FindStringSubmatch(s)`
	groups := map[string]string{}
	for i, name := range namedRE.SubexpNames() {
		groups[name] = m[i]
	}
	for i := 1; i < len(m); i++ {
		groups["all"] += m[i]
	}
	return groups
}

func Digits(s string) string {
	return namedRE.FindStringSubmatch(s)[2] // fix `namedRE.FindStringSubmatch(s)`
}
