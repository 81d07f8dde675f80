// Package rules lists the rules of unheap fix. Each is a package beneath it.
package rules

import (
	"slices"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/rewrite"
	"github.com/unheap/unheap/internal/rewrite/rules/appendinplace"
	"github.com/unheap/unheap/internal/rewrite/rules/byvalue"
	"github.com/unheap/unheap/internal/rewrite/rules/coldcopy"
	"github.com/unheap/unheap/internal/rewrite/rules/concrete"
	"github.com/unheap/unheap/internal/rewrite/rules/conversion"
	"github.com/unheap/unheap/internal/rewrite/rules/format"
	"github.com/unheap/unheap/internal/rewrite/rules/generic"
	"github.com/unheap/unheap/internal/rewrite/rules/hoist"
	"github.com/unheap/unheap/internal/rewrite/rules/lazy"
	"github.com/unheap/unheap/internal/rewrite/rules/preallocate"
	"github.com/unheap/unheap/internal/rewrite/rules/reserve"
	"github.com/unheap/unheap/internal/rewrite/rules/reuse"
	"github.com/unheap/unheap/internal/rewrite/rules/scratch"
	"github.com/unheap/unheap/internal/rewrite/rules/share"
	"github.com/unheap/unheap/internal/rewrite/rules/shortcut"
	"github.com/unheap/unheap/internal/rewrite/rules/slab"
	"github.com/unheap/unheap/internal/rewrite/rules/split"
	"github.com/unheap/unheap/internal/rewrite/rules/stackbuffer"
	"github.com/unheap/unheap/internal/rewrite/rules/submatch"
	"github.com/unheap/unheap/internal/rewrite/rules/twin"
	"github.com/unheap/unheap/internal/rewrite/rules/unbox"
)

// The rules are tried on a site in this order. Those that remove an allocation
// come before those that only make it rarer, and those that leave the site's
// own text alone come before those that they may be combined with.
var all = []*rewrite.Rule{
	hoist.Rule,
	appendinplace.Rule,
	format.Rule,
	concrete.Rule,
	split.Rule,
	submatch.Rule,
	conversion.Rule,
	generic.Rule,
	unbox.Rule,
	byvalue.Rule,
	coldcopy.Rule,
	reuse.Rule,
	preallocate.Rule,
	stackbuffer.Rule,
	twin.Rule,
	lazy.Rule,

	// These need -suggest.
	share.Rule,
	shortcut.Rule,
	scratch.Field,
	scratch.Pool,
	reserve.Filter,
	slab.Rule,
	reserve.Measured,
}

// All returns every rule, in the order in which they are tried on a site.
func All() []*rewrite.Rule { return slices.Clone(all) }

// Safe returns the rules that need no assumption.
func Safe() []*rewrite.Rule { return slices.DeleteFunc(All(), (*rewrite.Rule).Suggests) }

// Lookup returns the rule with the given name, or nil.
func Lookup(name string) *rewrite.Rule {
	if i := slices.IndexFunc(all, func(r *rewrite.Rule) bool { return r.Name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

// Applicable returns the name of the first safe rule that can rewrite a site, or "".
func Applicable(program *source.Program, site *result.Site) string {
	draft := rewrite.NewDraft(program)
	for _, rule := range Safe() {
		if _, _, err := draft.Apply(rule, site); err == nil {
			return rule.Name
		}
	}
	return ""
}
