package inputs

import (
	"cmp"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/verify/same/change"
)

// An Entry is a function that both versions have, and that may reach changed code.
type Entry struct {
	*change.Unit
	// Funcs holds its instances whose arguments can be made. If there is none,
	// Lacks names a type that cannot.
	Funcs []*Func
	Lacks string

	near, all change.Constants
}

// Find returns the named packages that have entry points.
//
// A helper's contract may change together with its callers, so the entry points
// are what other modules can call. Only for a change that none of those reaches
// are they what the module's own packages, or the tests, can call.
func Find(c *change.Change) []*API {
	u := findUsage(c)
	var apis []*API
	for _, listed := range c.New.Graph.Named {
		pkg := c.New.Named(listed.ID)
		if pkg != nil && c.Old.Named(listed.ID) != nil && slices.ContainsFunc(c.New.Units, func(u *change.Unit) bool { return u.File.Pkg == pkg && len(u.Reaches) > 0 }) {
			apis = append(apis, newAPI(c, pkg, u))
		}
	}
	covered := map[int]bool{}
	for _, wanted := range []func(*API, *Func) bool{(*API).isPublic, (*API).isOutermost} {
		var added []*Entry
		for _, a := range apis {
			added = append(added, a.addEntries(func(f *Func) bool {
				return slices.ContainsFunc(f.Unit.Reaches, func(s int) bool { return !covered[s] }) && wanted(a, f)
			})...)
		}
		for _, e := range added {
			for _, s := range e.Reaches {
				covered[s] = covered[s] || len(e.Funcs) > 0
			}
		}
	}
	return slices.DeleteFunc(apis, func(a *API) bool { return len(a.Entries) == 0 })
}

func (a *API) isPublic(f *Func) bool {
	return a.Host.Types.Name() != "main" && !strings.Contains("/"+a.Host.Types.Path()+"/", "/internal/") && a.isExported(f)
}

// isExported reports whether another package can call a function. For a method
// of a private type, it also settles where the receiver has to come from.
func (a *API) isExported(f *Func) bool {
	if !f.public || !f.method || namedOf(f.Params[0]).Obj().Exported() {
		return f.public
	}
	receiver := f.Params[0]
	if direct := slices.DeleteFunc(a.producers(receiver), func(p producer) bool { return !p.public || p.method && namedOf(p.Params[0]) == namedOf(receiver) }); len(direct) > 0 {
		f.receivers = direct
		return true
	}
	for _, maker := range a.universe {
		if !maker.public || maker.Unit == nil || maker.method && !namedOf(maker.Params[0]).Obj().Exported() {
			continue
		}
		for j, t := range maker.Results {
			m, _, _ := types.LookupFieldOrMethod(t, false, nil, f.Unit.Func.Name())
			if m != nil && types.IsInterface(t) && types.AssignableTo(receiver, t) && a.New.Mentions(maker.Unit, namedOf(receiver).Obj(), 2) {
				f.receivers = append(f.receivers, producer{maker, j})
			}
		}
	}
	return f.receivers != nil
}

func (a *API) isOutermost(f *Func) bool {
	called := slices.ContainsFunc(f.Unit.Callers, func(u *change.Unit) bool {
		return u.Func != nil && u.Func.Name() != "main" && u.Func.Name() != "init"
	})
	mentions := func(test string) bool { return strings.Contains(test, f.Unit.Func.Name()+"(") }
	return a.isExported(f) || !called || slices.ContainsFunc(slices.Collect(maps.Values(TestFiles(a.Host.Listed.Dir))), mentions)
}

// TestFiles returns the text of a package's test files, by name.
func TestFiles(dir string) map[string]string {
	files := map[string]string{}
	entries, _ := os.ReadDir(dir) // it was just compiled
	for _, e := range entries {
		if strings.HasSuffix(e.Name(), "_test.go") {
			src, _ := os.ReadFile(filepath.Join(dir, e.Name()))
			files[e.Name()] = string(src)
		}
	}
	return files
}

func (a *API) addEntries(wanted func(*Func) bool) (added []*Entry) {
	for _, f := range a.universe {
		if f.Unit == nil || len(f.Unit.Reaches) == 0 || !a.isHosts(f) || a.entry(f.Unit) != nil && !slices.Contains(added, a.entry(f.Unit)) || !wanted(f) {
			continue
		}
		e := a.entry(f.Unit)
		if e == nil {
			e = &Entry{Unit: f.Unit}
			a.Entries, added = append(a.Entries, e), append(added, e)
		}
		e.Funcs = append(e.Funcs, f)
		a.use(f)
	}
	a.settle()
	for _, e := range added {
		if i := slices.IndexFunc(e.Funcs[0].Params, func(t types.Type) bool { return a.recipe(t).cost == never }); i >= 0 {
			e.Lacks = source.TypeName(e.Funcs[0].Params[i])
		}
		e.Funcs = slices.DeleteFunc(e.Funcs, func(f *Func) bool { return f.cost == never })
		e.near, e.all = a.Constants(e.Unit)
	}
	slices.SortStableFunc(a.Entries, func(e, f *Entry) int { return cmp.Compare(e.Distance, f.Distance) })
	return added
}

// isHosts reports whether a function is the host's, if only through embedding.
func (a *API) isHosts(f *Func) bool {
	if f.method {
		return namedOf(f.Params[0]).Obj().Pkg() == a.Host.Types
	}
	return f.Unit.File.Pkg == a.Host
}

func (a *API) entry(u *change.Unit) *Entry {
	if i := slices.IndexFunc(a.Entries, func(e *Entry) bool { return e.Unit == u }); i >= 0 {
		return a.Entries[i]
	}
	return nil
}

// Recorded returns the keys of the functions whose calls are worth recording.
func (a *API) Recorded() (keys []string) {
	for _, f := range a.used {
		if f.Unit != nil {
			keys = append(keys, f.Unit.Key())
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
