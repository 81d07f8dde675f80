package cases

import "fmt"

type level int

const info level = 1

// Nothing here mentions the type or its method, which fmt calls.
var usage = fmt.Sprint("default ", info)

func (l level) String() string { return levelName(l) }

func levelName(l level) string {
	names := map[level]string{0: "debug", 1: "info"} // refuse `map[level]string{…` reason `initialisation of usage`
	return names[l]
}
