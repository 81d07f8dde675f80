package lives

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/record/lives/debuginfo"
	"github.com/unheap/unheap/internal/record/sample"
	"github.com/unheap/unheap/internal/result"
)

// maxHolders is how many ways to a site's objects are named.
const maxHolders = 5

// holdings returns the ways to the aged objects, or if there are none, to the younger.
func holdings(c *sample.Checkpoint, origins []*sample.Origin) (found []sample.Holding) {
	for _, o := range origins {
		found = append(found, c.Holdings[o]...)
	}
	if slices.ContainsFunc(found, func(h sample.Holding) bool { return h.Aged }) {
		return slices.DeleteFunc(found, func(h sample.Holding) bool { return !h.Aged })
	}
	return found
}

// mostlyHeld reports whether most of the bytes lie on ways with a step that satisfies f.
func mostlyHeld(c *sample.Checkpoint, origins []*sample.Origin, f func(*sample.Way) bool) bool {
	var balance int64
	for _, h := range holdings(c, origins) {
		if slices.ContainsFunc(steps(h.Way), f) {
			balance += h.Bytes
		} else {
			balance -= h.Bytes
		}
	}
	return balance > 0
}

// steps returns a way from its root. The limit is for a damaged report.
func steps(way *sample.Way) (all []*sample.Way) {
	for ; way != nil && len(all) < 64; way = way.Parent {
		all = append(all, way)
	}
	slices.Reverse(all)
	return all
}

// inPool is true of objects that cannot pile up, since collections empty a pool. They also
// empty the list of all pools, which until then holds whatever has a pool inside it.
func (s *study) inPool(c *sample.Checkpoint, origins []*sample.Origin) bool {
	return mostlyHeld(c, origins, func(way *sample.Way) bool {
		if way.Kind != sample.InGlobal {
			return isPool(way)
		}
		place, _ := s.place(way)
		return place.Name == "sync.allPools" || place.Name == "sync.oldPools"
	})
}

func isPool(way *sample.Way) bool { return way.Kind == sample.InPool }

// collectedByTest reports whether the objects lie right in a variable of a test, as in a map of the results that it has seen.
func (s *study) collectedByTest(c *sample.Checkpoint, origins []*sample.Origin) bool {
	var balance int64
	for _, h := range holdings(c, origins) {
		all := steps(h.Way)
		inTest := len(all) > 0 && all[0].Kind == sample.InFrame && len(all[0].Frames) > 0 && strings.HasSuffix(all[0].Frames[0].File, "_test.go")
		if balance -= h.Bytes; inTest && !slices.ContainsFunc(s.path(h.Way), func(l result.Link) bool { return l.Kind == result.LinkField || l.Kind == result.LinkClosure }) {
			balance += 2 * h.Bytes
		}
	}
	return balance > 0
}

func isMains(way *sample.Way) bool {
	return way.Kind == sample.InFrame && len(way.Frames) > 0 && way.Frames[len(way.Frames)-1].Function == "main.main"
}

func (s *study) inMain(c *sample.Checkpoint, origins []*sample.Origin) bool {
	return mostlyHeld(c, origins, isMains)
}

// outlasts tells what a program keeps from the work that it has in hand.
func (s *study) outlasts(c *sample.Checkpoint, origins []*sample.Origin) bool {
	return mostlyHeld(c, origins, func(way *sample.Way) bool {
		return way.Kind == sample.InGlobal || way.Kind == sample.InTimer || isMains(way)
	})
}

// holders names the ways to the origins' objects, or only those given.
func (s *study) holders(c *sample.Checkpoint, origins []*sample.Origin, only ...*sample.Way) (holders []result.Holder) {
	byName := map[string]int{}
	for _, h := range holdings(c, origins) {
		if len(only) > 0 && !slices.Contains(only, h.Way) {
			continue
		}
		holder := result.Holder{Path: s.path(h.Way)}
		i, seen := byName[holder.String()]
		if !seen {
			i, byName[holder.String()], holders = len(holders), len(holders), append(holders, holder)
		}
		holders[i].Objects, holders[i].Bytes = holders[i].Objects+h.Objects, holders[i].Bytes+h.Bytes
	}
	slices.SortFunc(holders, func(a, b result.Holder) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.String(), b.String()))
	})
	return holders[:min(len(holders), maxHolders)]
}

func (s *study) path(way *sample.Way) []result.Link {
	path, known := s.paths[way]
	if !known {
		for _, step := range steps(way) {
			path = append(path, s.links(step)...)
		}
		if len(path) == 0 {
			path = append(path, result.Link{Kind: result.LinkRuntime, Name: "an unknown holder"})
		}
		s.paths[way] = path
	}
	return path
}

// links names one step. What the debug tables do not tell is left out.
func (s *study) links(way *sample.Way) (links []result.Link) {
	switch way.Kind {
	case sample.InTimer:
		return []result.Link{{Kind: result.LinkRuntime, Name: "a pending timer"}}
	case sample.InCleanup:
		return []result.Link{{Kind: result.LinkRuntime, Name: "a finalizer or cleanup"}}
	case sample.InPool:
		return []result.Link{{Kind: result.LinkPool, Name: "sync.Pool"}}
	case sample.InField:
		return s.fieldLinks(way.Fields)
	case sample.InClosure:
		links = append(links, result.Link{Kind: result.LinkClosure, Name: "closure " + functionName(way.Frames)})
	case sample.InFrame, sample.InGoroutine, sample.InVariable:
		frames := way.Frames
		if len(frames) == 0 || inRuntime(frames[len(frames)-1]) {
			relation := "goroutine of "
			if len(way.Start) == 1 && way.Start[0].Wrapper {
				relation = "goroutine started in "
			}
			return []result.Link{{Kind: result.LinkGoroutine, Name: relation + functionName(way.Start)}}
		}
		links = append(links, result.Link{Kind: result.LinkGoroutine, Name: "goroutine in " + functionName(frames)})
	}
	if way.Kind == sample.InVariable && len(way.Fields) > 0 {
		return append(links, result.Link{Kind: result.LinkVariable, Name: way.Fields[0].Name, Type: way.Fields[0].Type})
	}
	place, ok := s.place(way)
	if !ok && way.Kind == sample.InGlobal {
		return []result.Link{{Kind: result.LinkGlobal, Name: "a global without a name"}}
	} else if !ok {
		return links
	}
	variable := result.Link{Kind: result.LinkVariable, Name: place.Name, Type: withoutFolders(debuginfo.TypeName(place.Type))}
	if name, moved := strings.CutPrefix(place.Name, "&"); moved {
		variable.Name, variable.Type = name, strings.TrimPrefix(variable.Type, "*")
	} else if name, split := strings.CutSuffix(place.Name, ".ptr"); split && way.Kind == sample.InFrame {
		variable.Name, variable.Type = name, "" // the compiler has taken a slice or a string apart
	}
	if way.Kind == sample.InGlobal {
		variable.Kind, variable.Name = result.LinkGlobal, result.ShortName((&sample.Frame{Function: place.Name}).Name())
	}
	if way.Kind != sample.InPointee {
		links = append(links, variable)
	}
	fields, _ := place.Fields()
	return append(links, s.fieldLinks(fields)...)
}

// place looks a step up in the debug tables.
func (s *study) place(way *sample.Way) (debuginfo.Place, bool) {
	tables := s.Tables()
	switch {
	case tables == nil:
	case way.Kind == sample.InGlobal:
		return tables.Global(tables.Linked(way.Offset, way.Anchor))
	case way.Kind == sample.InFrame:
		// Until a call returns, the tables place its caller's variables in registers.
		// The offset is as wide as a pointer, and counts down.
		return tables.Local(tables.Linked(way.PC, way.Anchor), -int64(int32(way.Offset)))
	case way.Kind == sample.InClosure:
		return tables.Captured(tables.Linked(way.PC, way.Anchor), int64(way.Offset))
	case way.Kind == sample.InPointee && len(steps(way)) > 1 && steps(way)[0].Parent == nil:
		if pointer, ok := s.place(way.Parent); ok {
			_, leaf := pointer.Fields()
			typ := debuginfo.Pointee(leaf)
			return debuginfo.Place{Type: typ, Offset: int64(way.Offset)}, typ != nil && int64(way.Offset) < typ.Size()
		}
	}
	return debuginfo.Place{}, false
}

// fieldLinks names the fields down to the library's plumbing, as "Server.stats.names".
func (s *study) fieldLinks(fields []sample.Field) []result.Link {
	link := result.Link{Kind: result.LinkField}
	for i, f := range fields {
		if isPlumbing(f.Package) {
			break
		}
		if i == 0 && f.Owner != "" {
			if link.Name, _, _ = strings.Cut(withoutFolders(f.Owner), "["); s.IsUsers(f.Package) {
				link.Name = link.Name[strings.LastIndexByte(link.Name, '.')+1:]
			}
		}
		link.Name, link.Type = strings.TrimPrefix(link.Name+"."+f.Name, "."), withoutFolders(f.Type)
	}
	if link.Name == "" {
		return nil
	}
	return []result.Link{link}
}

func isPlumbing(pkg string) bool {
	return pkg == "runtime" || pkg == "sync" || pkg == "sync/atomic" || strings.HasPrefix(pkg, "internal/")
}

var folders = regexp.MustCompile(`[\w.~%-]+/`)

func withoutFolders(typeName string) string { return folders.ReplaceAllString(typeName, "") }

var wrapperSuffix = regexp.MustCompile(`\.(go|defer)wrap\d+$|-fm$`)

// functionName names the function whose machine code the frames are in.
func functionName(frames []*sample.Frame) string {
	if len(frames) == 0 {
		return "an unknown function"
	}
	if len(frames) > 1 && frames[len(frames)-1].Wrapper {
		frames = frames[:len(frames)-1]
	}
	return wrapperSuffix.ReplaceAllString(result.ShortName(frames[len(frames)-1].Name()), "")
}

// pinned estimates, from some of the objects, the share of the bytes that no slice or
// string covers. Any other pointer, and one of unknown type, covers its whole object.
func (s *study) pinned(c *sample.Checkpoint, origins []*sample.Origin) *float64 {
	var uncovered, all float64
	for _, o := range origins {
		byObject := map[uint64][]sample.Reference{}
		for _, r := range c.References[o] {
			byObject[r.Object] = append(byObject[r.Object], s.resolve(r))
		}
		var size, covered int64
		for _, references := range byObject {
			slices.SortFunc(references, func(a, b sample.Reference) int { return cmp.Compare(a.Offset, b.Offset) })
			var end int64
			for _, r := range references {
				next := max(end, min(r.Offset+r.Length, r.Size))
				covered, end = covered+next-min(max(end, r.Offset), next), next
			}
			size += references[0].Size
		}
		bytes := float64(c.Alive[o].Bytes)
		if all += bytes; size > 0 {
			uncovered += bytes * ratio(size-covered, size)
		}
	}
	if all == 0 {
		return nil
	}
	return new(uncovered / all)
}

// lengthFollows reports whether the next word belongs to the same slice or string. In a
// frame the compiler may keep their parts anywhere.
func (s *study) lengthFollows(root *sample.Way, place debuginfo.Place) bool {
	if root.Kind != sample.InFrame {
		return true
	}
	word, next := s.Tables().WordSize(), *root
	next.Offset -= uint64(word)
	after, ok := s.place(&next)
	return ok && after.Name == place.Name && after.Offset == place.Offset+word
}

func (s *study) resolve(r sample.Reference) sample.Reference {
	if r.Root == nil {
		return r
	}
	if place, ok := s.place(r.Root); ok {
		if _, leaf := place.Fields(); debuginfo.ElemSize(leaf) > 0 && s.lengthFollows(r.Root, place) {
			r.Length *= debuginfo.ElemSize(leaf)
			return r
		}
	}
	r.Offset, r.Length = 0, r.Size
	return r
}
