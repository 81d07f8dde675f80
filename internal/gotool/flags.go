package gotool

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Flags are the build flags in force, each in the form -name or -name=value.
type Flags struct {
	fromEnv []string // GOFLAGS, which the go command reads for itself
	given   []string
}

// All returns GOFLAGS, then the flags from the command line.
func (f Flags) All() []string { return slices.Concat(f.fromEnv, f.given) }

// Given returns the flags from the command line.
func (f Flags) Given() []string { return f.given }

// Values returns every value given for the flag, in order.
func (f Flags) Values(name string) []string {
	var values []string
	for _, flag := range f.All() {
		key, value, hasValue := cutFlag(flag)
		if key != name {
			continue
		}
		if !hasValue {
			value = "true"
		}
		values = append(values, value)
	}
	return values
}

// cutFlag takes -test.short for -short, as go test does.
func cutFlag(flag string) (name, value string, hasValue bool) {
	return strings.Cut(strings.TrimPrefix(strings.TrimLeft(flag, "-"), "test."), "=")
}

// forBuilds returns the setting of GOFLAGS, without coverage, whose counters
// change what is inlined, and without profiles, which go into the user's folders.
func (f Flags) forBuilds() string {
	// Without the space, an empty value would bring back that of go env -w.
	return "GOFLAGS= " + JoinCommand(slices.DeleteFunc(slices.Clone(f.fromEnv), func(flag string) bool {
		name, _, _ := cutFlag(flag)
		return strings.HasPrefix(name, "cover") || strings.HasSuffix(name, "profile") || name == "trace"
	}))
}

// passed returns the flags for the go command's own command line.
func (f Flags) passed() []string {
	if f.IsSet("buildvcs") {
		return slices.Clone(f.given)
	}
	// Like go test and go run, ask git for a stamp only if told to: it may refuse.
	return append(slices.Clone(f.given), "-buildvcs=false")
}

// Value returns the last value given for the flag, or "".
func (f Flags) Value(name string) string {
	values := f.Values(name)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// IsSet reports whether a boolean flag is on.
func (f Flags) IsSet(name string) bool {
	on, _ := strconv.ParseBool(f.Value(name))
	return on
}

// Unoptimized reports whether -gcflags turns off optimisation or inlining.
func (f Flags) Unoptimized() bool {
	for _, value := range f.Values("gcflags") {
		if !strings.HasPrefix(value, "-") {
			_, value, _ = strings.Cut(value, "=")
		}
		args := SplitCommand(value)
		if slices.Contains(args, "-N") || slices.Contains(args, "-l") {
			return true
		}
	}
	return false
}

// extend returns flags that add args to a per-package flag such as -gcflags.
// For each package only the last matching flag counts, so the user's own are
// repeated with args added.
func (f Flags) extend(name, args string) []string {
	flags := []string{"-" + name + "=all=" + args}
	for _, value := range f.Values(name) {
		flags = append(flags, "-"+name+"="+strings.TrimSpace(value+" "+args))
	}
	return flags
}

// gcflagsOf returns the user's flags for a package, as far as they are for all packages, the named ones, or that one.
func (f Flags) gcflagsOf(p *Package) (args string) {
	for _, value := range f.Values("gcflags") {
		if pattern, rest, _ := strings.Cut(value, "="); strings.HasPrefix(value, "-") && !p.DepOnly {
			args = value
		} else if pattern == "all" || pattern == p.ImportPath() {
			args = rest
		}
	}
	return args
}

// SplitCommand splits the value of a flag such as -exec at spaces, as the go
// command does: a field may be in single or double quotes, and nothing is escaped.
func SplitCommand(s string) []string {
	var fields []string
	for {
		s = strings.TrimLeft(s, " \t\r\n")
		if s == "" {
			return fields
		}
		ends := " \t\r\n"
		if s[0] == '"' || s[0] == '\'' {
			ends, s = s[:1], s[1:]
		}
		end := strings.IndexAny(s, ends)
		if end < 0 {
			return append(fields, s)
		}
		fields = append(fields, s[:end])
		s = s[end+1:]
	}
}

// JoinCommand undoes SplitCommand. The go command knows no escapes, so a
// word takes the quotes that it lacks. One with both kinds was written bare.
func JoinCommand(words []string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !strings.Contains(word, "'") {
			quoted[i] = "'" + word + "'"
		} else if !strings.Contains(word, `"`) {
			quoted[i] = `"` + word + `"`
		}
	}
	return strings.Join(quoted, " ")
}

// Within returns a path as a command that was told to change to dir would open it.
func Within(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Below returns a path from dir, and reports whether it stays inside dir.
func Below(dir, path string) (string, bool) {
	rel, err := filepath.Rel(dir, path)
	return rel, err == nil && filepath.IsLocal(rel)
}

// NamesFile reports whether the go command, in dir, takes a pattern for a Go
// file. An import path or a folder may end in .go too.
func NamesFile(dir, pattern string) bool {
	info, err := os.Stat(Within(dir, pattern))
	return strings.HasSuffix(pattern, ".go") && err == nil && !info.IsDir()
}
