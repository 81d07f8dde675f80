package memory

import (
	"go/types"
	"strconv"

	"golang.org/x/tools/go/ssa"

	"github.com/unheap/unheap/analysis/internal/header"
	"github.com/unheap/unheap/internal/code/syntax"
)

// A leaf is a part of a type that is worth following: a pointer of any sort,
// or a boolean, which may decide whether something is put back.
type leaf struct {
	at    string
	typ   types.Type
	field *types.Var // the field that holds it, if any
}

const maxLeaves = 64

func (an *analyzer) leaves(t types.Type) []leaf {
	if leaves, ok := an.shapes[t]; ok {
		return leaves
	}
	var leaves []leaf
	add := func(step string, part types.Type, field *types.Var) {
		for _, l := range an.leaves(part) {
			if l.at == "" && l.field == nil {
				l.field = field
			}
			l.at = step + l.at
			leaves = append(leaves, l)
		}
	}
	switch under := t.Underlying().(type) {
	case *types.Struct:
		for i := range under.NumFields() {
			add(fieldStep(under, i), under.Field(i).Type(), under.Field(i))
		}
	case *types.Tuple:
		for i := range under.Len() {
			add(resultStep(i), under.At(i).Type(), nil)
		}
	case *types.Array:
		if isHeaderArray(t) {
			add("", under.Elem(), nil)
		} else {
			add("/"+anyElement, under.Elem(), nil)
		}
	case *types.Basic:
		if isString(t) || isBool(t) || isAddress(t) {
			leaves = []leaf{{typ: t}}
		}
	default:
		leaves = []leaf{{typ: t}}
	}
	leaves = leaves[:min(len(leaves), maxLeaves)]
	an.shapes[t] = leaves
	return leaves
}

func resultStep(i int) string { return "/#" + strconv.Itoa(i) }

// fieldStep returns the step to a field. The data word of a struct that is
// laid out like a string or a slice needs none, so that casts between the
// three keep their meaning.
func fieldStep(s *types.Struct, i int) string {
	if i == 0 && header.Words(s) > 0 {
		return ""
	}
	return "/." + s.Field(i).Name()
}

// isHeaderCast reports whether conv views some memory as a string.
func isHeaderCast(conv *ssa.Convert) bool {
	to := elem(conv.Type())
	if to == nil || !isKind(conv.X.Type(), types.UnsafePointer) {
		return false
	}
	return isString(to) || header.Words(to) > 0
}

// isDataOfString reports whether addr is the data word of a string variable,
// seen through a header.
func isDataOfString(addr ssa.Value) bool {
	field, ok := addr.(*ssa.FieldAddr)
	if !ok || field.Field != 0 {
		return false
	}
	v := field.X
	for conv, ok := v.(*ssa.Convert); ok; conv, ok = v.(*ssa.Convert) {
		v = conv.X
	}
	t := elem(v.Type())
	return t != nil && isString(t)
}

// isHeaderArray reports whether t is a header that is spelled as an array.
func isHeaderArray(t types.Type) bool { return t != nil && is[*types.Array](t) && header.Words(t) > 0 }

// core returns the underlying type, looking through a constraint such as ~[]E.
func core(t types.Type) types.Type {
	if _, ok := types.Unalias(t).(*types.TypeParam); ok {
		if c := t.Underlying().(*types.Interface); c.NumEmbeddeds() == 1 {
			if terms, ok := c.EmbeddedType(0).(*types.Union); ok && terms.Len() == 1 {
				return terms.Term(0).Type().Underlying()
			}
		}
	}
	return t.Underlying()
}

// elem returns what a pointer, slice, array, map or channel holds, or nil.
func elem(t types.Type) types.Type {
	if container, ok := core(t).(interface{ Elem() types.Type }); ok {
		return container.Elem()
	}
	return nil
}

// fieldOf returns the struct that addr selects from and the field, or nils.
func fieldOf(addr ssa.Value) (*types.Struct, *types.Var) {
	if sel, ok := addr.(*ssa.FieldAddr); ok {
		if t := elem(sel.X.Type()); t != nil {
			if s, ok := core(t).(*types.Struct); ok {
				return s, s.Field(sel.Field).Origin()
			}
		}
	}
	return nil, nil
}

func is[T types.Type](t types.Type) bool { return syntax.Is[T](core(t)) }

func hasInfo(t types.Type, info types.BasicInfo) bool { return syntax.IsBasic(core(t), info) }

func isKind(t types.Type, kind types.BasicKind) bool { return header.IsBasic(core(t), kind) }

func isString(t types.Type) bool { return hasInfo(t, types.IsString) }
func isBool(t types.Type) bool   { return hasInfo(t, types.IsBoolean) }
func isNumber(t types.Type) bool { return hasInfo(t, types.IsInteger) && !isAddress(t) }

func isAddress(t types.Type) bool {
	return isKind(t, types.UnsafePointer) || isKind(t, types.Uintptr)
}

func isAggregate(t types.Type) bool { return is[*types.Struct](t) || is[*types.Array](t) }

// typeName returns "path.Name" for a named type or a pointer to one, or "".
func typeName(t types.Type) string {
	if ptr, ok := types.Unalias(t).(*types.Pointer); ok {
		t = ptr.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() != nil {
		return named.Obj().Pkg().Path() + "." + named.Obj().Name()
	}
	return ""
}

// method returns the signature of t's exported method, or nil.
func method(t types.Type, name string) *types.Signature {
	if fn := syntax.Method(t, nil, name); fn != nil {
		return fn.Signature()
	}
	return nil
}
