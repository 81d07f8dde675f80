package text

import (
	"cmp"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/intern"
	"github.com/unheap/unheap/internal/result"
)

// An Order is a way to rank sites.
type Order struct {
	Name   string
	weight func(*result.Site) int64
}

const bytesOrder = "bytes"

// Orders are the values of -sort. The first is the default.
var Orders = []Order{
	{"allocs", result.ByCount},
	{bytesOrder, func(s *result.Site) int64 { return s.Bytes }},
	{CPUOrder, func(s *result.Site) int64 { return fine(s.Cost.CPUShare()) }},
}

// A Grouping is a way to add sites up.
type Grouping struct {
	Name string
	key  func(*result.Site) groupKey
}

// Groupings are the values of -by. The first is the default.
var Groupings = []Grouping{
	{"site", func(s *result.Site) groupKey { return groupKey{site: s.Group()} }},
	{"function", func(s *result.Site) groupKey { return groupKey{name: s.Function} }},
	{"type", func(s *result.Site) groupKey { return groupKey{name: s.Type} }},
	{"cause", func(s *result.Site) groupKey { return groupKey{name: string(s.Cause)} }},
	{LifeGrouping, lifeKey},
}

// byInnermost splits a library call by what it allocates, and where.
var byInnermost = Grouping{key: func(s *result.Site) groupKey {
	name := clip(s.Type, 30)
	if n := len(s.Via); n > 0 {
		name += " in " + result.ShortName(s.Via[n-1].Function)
	}
	return groupKey{name: name}
}}

type groupKey struct {
	name string
	site result.SiteGroup
}

// A group is sites that are shown as one, the weightiest first.
type group struct {
	key                  groupKey
	sites                []*result.Site
	count, bytes, weight int64
}

func (g *group) lead() *result.Site { return g.sites[0] }

func (g *group) add(s *result.Site) {
	g.sites, g.count, g.bytes = append(g.sites, s), g.count+s.Count, g.bytes+s.Bytes
}

// types names what the group allocates.
func (g *group) types() string {
	var names []string
	for _, s := range g.sites {
		if len(names) <= 2 && !slices.Contains(names, s.Type) {
			names = append(names, s.Type)
		}
	}
	if len(names) > 2 {
		names = append(names[:2], "…")
	}
	return clip(strings.Join(names, ", "), 40)
}

func groupSites(sites []*result.Site, by Grouping, order Order) []*group {
	sites = slices.Clone(sites)
	slices.SortStableFunc(sites, func(a, b *result.Site) int { return cmp.Compare(order.weight(b), order.weight(a)) })
	var groups []*group
	byKey := map[groupKey]int{}
	for _, s := range sites {
		i := intern.Index(byKey, by.key(s), &groups, &group{key: by.key(s)})
		g := groups[i]
		g.add(s)
		g.weight += order.weight(s)
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(b.weight, a.weight) })
	return groups
}

// callers adds up the callers of the group's sites.
func (g *group) callers() []result.Caller {
	var all []result.Caller
	index := map[result.Frame]int{}
	for _, s := range g.sites {
		for _, c := range s.Callers {
			i := intern.Index(index, c.Frame, &all, result.Caller{Frame: c.Frame})
			all[i].Count += c.Count
		}
	}
	slices.SortStableFunc(all, func(a, b result.Caller) int { return cmp.Compare(b.Count, a.Count) })
	return all
}
