package slab

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

// A holder is what a slab lives in: an owner, or else a variable before a loop.
type holder struct {
	facts.Owner
	loop syntax.Cursor
}

func holderAt(c *rewrite.Change, k cut) (holder, error) {
	owner, ok, err := c.OwnerAt(k.at, func(o facts.Owner) bool {
		return rewrite.Editable(c.FileOf(o.Decl.Node().Pos())) == nil && (k.elem == nil || !types.Identical(syntax.Pointee(k.elem), o.Type)) &&
			(k.constructor != nil || !types.IsInterface(o.Var.Type()))
	})
	loops := syntax.LoopsAround(k.at)
	switch {
	case ok:
		return holder{Owner: owner}, nil
	case len(loops) > 0:
		return holder{loop: loops[len(loops)-1]}, nil
	case err != nil:
		return holder{}, err
	}
	return holder{}, rewrite.Declinef("no parser, context or loop is at hand to hold the chunks")
}

func (h holder) reaches(c *rewrite.Change, at syntax.Cursor) bool {
	if h.Var == nil {
		return slices.Contains(syntax.LoopsAround(at), h.loop)
	}
	return c.RunsWithin(at) && c.Lookup(h.Var.Name(), at.Node().Pos()) == h.Var
}

// declare makes sure that the holder has a slab for a cut, and returns its name, after
// the selectors that lead to it.
func (h holder) declare(c *rewrite.Change, k cut) (path, name string) {
	name, what := "text", "strings"
	if k.elem != nil {
		what = c.ShortType(k.elem) + " values"
		if name = rewrite.Camel(rewrite.TypeWord(k.elem)); !strings.HasSuffix(name, "s") {
			name += "s"
		}
	}
	if h.Var == nil {
		c.Describef("cut the %s from chunks", what)
		name = c.Fresh(name+"Slab", "slab")
		comment := c.Assumef("the %s of this loop are dropped together, since one that survives keeps its chunk alive", what)
		c.InsertBefore(h.loop, rewrite.CommentLines(comment)+"var "+name+" "+slabType(c, k))
		return "", name
	}
	c.Describef("cut the %s from chunks that the %s holds", what, h.Name())
	comment := c.Assumef("one goroutine at a time uses the %s, and no copy of it, and that what it makes of one input is dropped together", h.Name()) +
		" An object that survives keeps its chunk alive."
	// The new declarations go to the owner's file.
	file := c.File
	c.File = c.FileOf(h.Decl.Node().Pos())
	defer func() { c.File = file }()

	typ, group := slabType(c, k), rewrite.Camel(h.Name(), "slabs")
	if field := h.field(c, "slabs"); field == nil {
		c.AddField(h.Struct(), "slabs "+c.FreshGlobal(group))
		c.DeclareBelow(h.Decl.Parent().Node().(ast.Decl), group+" holds the chunks of one "+h.Name()+". "+comment, "type "+group+" struct {\n"+name+" "+typ+"\n}")
	} else if named, ok := field.Type().(*types.Named); !ok || named.Obj().Name() != group {
		c.Fail(rewrite.Declinef("the %s has something else called slabs", h.Name()))
	} else {
		name = addSlab(c, c.Definition(named.Obj()).Parent().Node().(*ast.TypeSpec).Type.(*ast.StructType), name, typ)
	}
	// A chunk without pointers keeps no other alive.
	if k.elem != nil && source.HasPointers(k.elem) {
		h.resetForEachInput(c, group)
	}
	return h.Var.Name() + ".slabs.", name
}

// wrap has a new function call a constructor and move its result into a slab, and reports
// whether it could. The object is then built in that function's frame, not in the parser's.
func (h holder) wrap(c *rewrite.Change, k cut, slab string) bool {
	if h.Var == nil || k.constructor == nil {
		return false
	}
	call, sig := k.at.Node().(*ast.CallExpr), k.constructor.Signature()
	probe, owner, fun := &rewrite.Change{Target: c.Target}, h.Var.Name(), c.Text(call.Fun)
	var params, args []string
	for v := range sig.Params().Variables() {
		if slices.Contains([]string{"", "_", "ok", "slabs", owner}, v.Name()) || syntax.Mentions([]byte(fun), v.Name()) {
			return false
		}
		params, args = append(params, v.Name()+" "+probe.GlobalType(v.Type())), append(args, v.Name())
	}
	result := probe.GlobalType(sig.Results().At(0).Type())
	if sig.Recv() != nil || sig.Variadic() || sig.TypeParams().Len() > 0 || len(call.Args) != len(args) || probe.Failed() {
		return false
	}
	name, made := rewrite.Camel(k.constructor.Name()), fun+"("+strings.Join(args, ", ")+")"
	if !types.IsInterface(h.Var.Type()) {
		c.Support(name+" is "+fun+", from a chunk.", fmt.Sprintf("func (slabs *NAME) %s(%s) %s {\nreturn slabs.%s.new(*%s)\n}",
			name, strings.Join(params, ", "), result, slab, made), rewrite.Camel(h.Name(), "slabs"))
		c.Replace(call.Fun, owner+".slabs."+name)
		return true
	}
	// Where an input begins cannot be seen through an interface.
	assumption := c.Assumef("each %s serves one goroutine and one input, whose objects are dropped together", h.Name())
	name = c.Support("NAME is "+fun+", from a chunk if "+owner+" has them. "+assumption, fmt.Sprintf(`func NAME(%s %s, %s) %s {
		if %[1]s, ok := %[1]s.(*%[5]s); ok {
			return %[1]s.slabs.%[6]s.new(*%[7]s)
		}
		return %[7]s
	}`, owner, c.GlobalType(h.Var.Type()), strings.Join(params, ", "), result, h.Name(), slab, made), name, name+"In")
	c.ReplaceRange(call.Pos(), call.Lparen+1, name+"("+owner+", ")
	return true
}

func (h holder) field(c *rewrite.Change, name string) types.Object {
	obj, _, _ := types.LookupFieldOrMethod(h.Type, true, c.Pkg.Types, name)
	return obj
}

// addSlab returns the name of a group's field of some type, which it adds if need be.
func addSlab(c *rewrite.Change, group *ast.StructType, name, typ string) string {
	for _, field := range group.Fields.List {
		if c.Text(field.Type) == typ {
			return field.Names[0].Name
		}
	}
	for _, name := range []string{name, strings.TrimSuffix(name, "s") + "Lists"} {
		if !slices.ContainsFunc(group.Fields.List, func(f *ast.Field) bool { return f.Names[0].Name == name }) {
			c.AddField(group, name+" "+typ)
			return name
		}
	}
	c.Fail(rewrite.Declinef("the new code needs a name such as %s, and that is taken", name))
	return name
}
