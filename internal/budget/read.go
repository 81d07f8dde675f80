package budget

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/textfile"
)

// SizeLimit bounds a budget's bytes.
const SizeLimit = 16 << 20

// mostProcs and mostOps stop a slip of the keyboard from hanging the machine.
const (
	mostProcs = 1 << 10
	mostOps   = 1_000_000_000
)

// keyTypes says what each key must hold.
var keyTypes = map[string]string{
	"format": "a whole number", "go": "a string", "platform": "a string", "build_flags": "a string",
	"workload": "a list of tables, each headed [[workload]]",
	"package":  "a string", "name": "a string", "procs": "a whole number", "ops": "a whole number",
	"allocs": "a number", "bytes": "a number", "max_allocs": "a number", "max_bytes": "a number",
	"tolerance": `allocations per op, such as 0.5, or a percentage in quotes, such as "10%"`,
	"skip":      "true or false", "sites": "a table of numbers",
	"retained": "a number", "growing": "a table of holders in quotes", "kept": "a table of numbers", "allow_growth": "true or false",
	"op": "a string", "tests": "a table of strings",
}

// Load reads a budget. If there is no such file, the error is fs.ErrNotExist.
func Load(file string) (*Budget, error) {
	data, err := read(file)
	if err != nil {
		return nil, err
	}
	return parseFile(file, data)
}

func read(file string) ([]byte, error) {
	data, err := textfile.Read(file, SizeLimit)
	if errors.Is(err, textfile.ErrTooLarge) {
		return nil, fmt.Errorf("%s is over the limit of %s, far more than a budget takes; restore it, or delete it and run `unheap check -update`", file, result.Size(SizeLimit))
	}
	return data, err
}

func parseFile(file string, data []byte) (*Budget, error) {
	b, err := parse(data)
	if at, ok := errors.AsType[*lineError](err); ok {
		return nil, fmt.Errorf("%s:%d: %s", file, at.line, at.text)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return b, nil
}

type lineError struct {
	line int
	text string
}

func (e *lineError) Error() string { return fmt.Sprintf("line %d: %s", e.line, e.text) }

func parse(data []byte) (*Budget, error) {
	b := &Budget{crlf: bytes.Contains(data, []byte("\r\n"))}

	l, err := layoutOf(data)
	if err != nil {
		return nil, err
	}
	// A newer format may have any keys, so its number is read first.
	var version struct{ Format int }
	if err := toml.Unmarshal(data, &version); err != nil {
		return nil, explain(err, data)
	}
	if version.Format > Format {
		return nil, fmt.Errorf("it has format %d, and this unheap reads up to format %d; upgrade unheap", version.Format, Format)
	}
	if err := toml.NewDecoder(bytes.NewReader(l.decimal())).DisallowUnknownFields().Decode(b); err != nil {
		return nil, explain(err, data)
	}
	if err := b.validate(l); err != nil {
		return nil, err
	}
	l.attachComments(b)
	slices.SortStableFunc(b.Entries, compareEntries)
	return b, nil
}

// explain puts the decoder's errors in the file's terms, not Go's.
func explain(err error, data []byte) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		key := unknown.Errors[0].Key()
		known := "format, go, platform, build_flags, tolerance and [[workload]]"
		if len(key) > 1 && key[0] == "workload" {
			known = "package, name, op, procs, ops, allocs, bytes, retained, sites, growing, kept, tests, max_allocs, max_bytes, tolerance, allow_growth and skip"
		}
		return &lineError{line, fmt.Sprintf("unknown key %q; the keys here are %s", key[len(key)-1], known)}
	}
	bad, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return err
	}
	line, _ := bad.Position()
	text := strings.TrimPrefix(bad.Error(), "toml: ")
	if lines := bytes.Split(data, []byte("\n")); line <= len(lines) && bytes.HasPrefix(lines[line-1], []byte("<<<<<<<")) {
		return &lineError{line, "a merge conflict is not resolved; keep either side, then run `unheap check -update`"}
	}
	if key := bad.Key(); len(key) > 0 && strings.HasPrefix(text, "cannot ") {
		last := key[len(key)-1]
		if len(key) > 2 && key[1] == "sites" {
			return &lineError{line, "a site's allocations per op must be a number"}
		}
		if len(key) > 2 && (key[1] == "growing" || key[1] == "kept" || key[1] == "tests") {
			last = key[1]
		}
		if meaning := keyTypes[last]; meaning != "" {
			return &lineError{line, last + " must be " + meaning}
		}
	}
	return &lineError{line, text}
}

func (b *Budget) validate(l *layout) error {
	if b.Format < 1 {
		return &lineError{l.line(keyPath{entry: top, key: "format"}), fmt.Sprintf("the file must start with `format = %d`; or delete it, and run `unheap check -update`", Format)}
	}
	if b.Tolerance != nil {
		if err := l.checkAmount(keyPath{entry: top, key: "tolerance"}, &b.Tolerance.amount, math.MaxFloat64); err != nil {
			return err
		}
	}
	first := map[[3]string]int{}
	for i, e := range b.Entries {
		line := l.line(keyPath{entry: i})
		if e.Package == "" || e.Name == "" {
			return &lineError{line, "a workload needs a package and a name"}
		}
		id := [3]string{e.Package, e.Name, fmt.Sprint(e.Procs)}
		if earlier, ok := first[id]; ok {
			return &lineError{line, fmt.Sprintf("%s is at line %d too; keep one of the two", e.Name, earlier)}
		}
		first[id] = line
		e.line = cmp.Or(l.lines[keyPath{entry: i, key: "max_allocs"}], l.lines[keyPath{entry: i, key: "max_bytes"}])
		if err := e.validate(l, i); err != nil {
			return err
		}
	}
	return nil
}

func (e *Entry) validate(l *layout, i int) error {
	amounts := map[string]*float64{"allocs": e.Allocs, "bytes": e.Bytes, "retained": e.Retained, "max_allocs": e.MaxAllocs, "max_bytes": e.MaxBytes}
	if e.Tolerance != nil {
		amounts["tolerance"] = &e.Tolerance.amount
	}
	errs := []error{
		l.checkAmount(keyPath{entry: i, key: "procs"}, new(float64(e.Procs)), mostProcs),
		l.checkAmount(keyPath{entry: i, key: "ops"}, new(float64(e.Ops)), mostOps),
	}
	for _, key := range slices.Sorted(maps.Keys(amounts)) {
		errs = append(errs, l.checkAmount(keyPath{entry: i, key: key}, amounts[key], math.MaxFloat64))
	}
	for _, name := range slices.Sorted(maps.Keys(e.Tests)) {
		if parseTest(name, e.Tests[name]) == nil {
			errs = append(errs, &lineError{l.line(keyPath{entry: i, key: "tests", site: name}), "the figures of " + name + " are damaged; delete the line, and run `unheap check -update`"})
		}
	}
	return errors.Join(slices.Concat(errs, l.checkSites(i, "sites", e.Sites), l.checkSites(i, "kept", e.Kept))...)
}

func (l *layout) checkSites(entry int, table string, sites map[string]float64) (errs []error) {
	for _, key := range slices.Sorted(maps.Keys(sites)) {
		at := keyPath{entry: entry, key: table, site: key}
		if keyTypes[key] != "" {
			errs = append(errs, &lineError{l.line(at), fmt.Sprintf("%s is in the table of %s, where it has no effect; move it above [workload.%[2]s]", key, table)})
		}
		errs = append(errs, l.checkAmount(at, new(sites[key]), math.MaxFloat64))
	}
	return errs
}

func (l *layout) checkAmount(at keyPath, amount *float64, most float64) error {
	name := at.key
	if at.key == "sites" {
		name = "a site's count"
	}
	switch {
	case amount == nil:
	case *amount < 0:
		return &lineError{l.line(at), fmt.Sprintf("%s is negative (%s); give 0 or more", name, number(*amount))}
	case math.IsNaN(*amount) && at.key == "tolerance":
		return &lineError{l.line(at), "tolerance must be " + keyTypes["tolerance"]}
	case math.IsNaN(*amount) || math.IsInf(*amount, 0):
		return &lineError{l.line(at), name + " must be a finite number; for no limit, remove the line"}
	case *amount > most:
		return &lineError{l.line(at), fmt.Sprintf("%s must be at most %s", name, number(most))}
	}
	return nil
}
