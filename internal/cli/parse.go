package cli

import (
	"flag"
	"fmt"
	"io"
	"strings"
)

// arguments are what is left of a command line without its flags.
type arguments struct {
	words []string
	// rest follows "--", if dashed is set.
	rest   []string
	dashed bool
}

// flags returns the command's flags, and what runs once they are parsed.
func (c *command) flags() (*flag.FlagSet, action) {
	flags := flag.NewFlagSet("unheap", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return flags, c.setup(flags)
}

// parse takes flags from anywhere before "--", as go test does.
func parse(cmd *command, flags *flag.FlagSet, args []string) (arguments, error) {
	var parsed arguments
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		if arg == "--" {
			parsed.rest, parsed.dashed = args, true
			break
		}
		if len(arg) < 2 || arg[0] != '-' {
			parsed.words = append(parsed.words, arg)
			continue
		}
		name, value, hasValue := strings.Cut(strings.TrimPrefix(arg[1:], "-"), "=")
		f := flags.Lookup(name)
		switch {
		case f == nil && (name == "h" || name == "help"):
			return parsed, flag.ErrHelp
		case f == nil:
			return parsed, unknownFlag(cmd, flags, name)
		case hasValue:
		case isSwitch(f):
			value = "true"
		case len(args) == 0:
			return parsed, fmt.Errorf("-%s needs a value; see `unheap help %s`", name, cmd.name)
		default:
			value, args = args[0], args[1:]
		}
		if err := flags.Set(name, value); err != nil {
			return parsed, fmt.Errorf("invalid value %q for -%s: %w; see `unheap help %s`", value, name, err, cmd.name)
		}
	}
	return parsed, nil
}

func isSwitch(f *flag.Flag) bool {
	b, ok := f.Value.(interface{ IsBoolFlag() bool })
	return ok && b.IsBoolFlag()
}

func isGiven(flags *flag.FlagSet, name string) (given bool) {
	flags.Visit(func(f *flag.Flag) { given = given || f.Name == name })
	return given
}

func unknownFlag(cmd *command, flags *flag.FlagSet, name string) error {
	var names []string
	flags.VisitAll(func(f *flag.Flag) { names = append(names, f.Name) })
	hint := ""
	switch near := nearest(name, names); {
	case name == "benchmem" || name == "count":
		hint = "leave it out, since allocations are always counted, and exactly; "
	case near != "":
		hint = "did you mean -" + near + "? "
	case cmd == runCommand:
		hint = "put the program's own flags after --, or "
	}
	return fmt.Errorf("unknown flag -%s; %ssee `unheap help %s`", name, hint, cmd.name)
}

// nearest returns the name that word is a slip for, or "".
func nearest(word string, names []string) string {
	best, least := "", min(len(word)/3+1, 3)
	for _, name := range names {
		if d := distance(strings.ToLower(word), strings.ToLower(name)); d < least || d == 1 && best == "" && len(word) > 2 {
			best, least = name, d
		}
	}
	return best
}

// distance counts the letters to add, drop, change or swap to get from a to b.
func distance(a, b string) int {
	var older, old []int
	for i := range len(a) + 1 {
		row := make([]int, len(b)+1)
		for j := range row {
			switch {
			case i == 0 || j == 0:
				row[j] = i + j
			case a[i-1] == b[j-1]:
				row[j] = old[j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				row[j] = 1 + min(old[j], row[j-1], older[j-2])
			default:
				row[j] = 1 + min(old[j], row[j-1], old[j-1])
			}
		}
		older, old = old, row
	}
	return old[len(b)]
}
