package cases

import "fmt"

type priority int8

func (p priority) String() string {
	switch p {
	case 0:
		return "low"
	case 1:
		return "high"
	}
	return "unknown"
}

type suit int8

func (s suit) String() string { return [...]string{"clubs", "hearts"}[s] }

type colour int8

var colours = map[colour]string{0: "red"}

func (c colour) String() string { return colours[c] }

func rename(name string) string {
	colours[0] = name
	return name
}

func OwnMethods(p priority, s suit, c colour, text string) []string {
	return []string{
		fmt.Sprintf("%s %s", c, rename(text)), // refuse `c` reason `String method`
		fmt.Sprintf("%s of %s", text, s),      // refuse `s` reason `String method`
		fmt.Sprintf("[%s] %v", p, c),          // fix `p`
	}
}
