package debuginfo

import (
	"debug/dwarf"
	"strings"

	"github.com/unheap/unheap/internal/record/sample"
)

// Fields returns the fields that lead to the place in its variable, and the type
// of the pointer, slice, string or the like that is there.
func (p Place) Fields() (fields []sample.Field, leaf dwarf.Type) {
	for typ, offset := p.Type, p.Offset; ; {
		switch t := under(typ).(type) {
		case *dwarf.ArrayType:
			typ, offset = t.Type, offset%max(t.Type.Size(), 1)
			continue
		case *dwarf.StructType:
			if f := fieldAt(t, offset); f != nil && ElemSize(t) == 0 && t.StructName != "runtime.iface" && t.StructName != "runtime.eface" {
				field := sample.Field{Name: f.Name, Type: TypeName(f.Type)}
				if name, _, _ := strings.Cut(t.StructName, "["); !strings.HasPrefix(name, "struct {") {
					field.Package, field.Owner = name[:max(strings.LastIndexByte(name, '.'), 0)], name
				}
				fields, typ, offset = append(fields, field), f.Type, offset-f.ByteOffset
				continue
			}
		}
		return fields, typ
	}
}

func fieldAt(t *dwarf.StructType, offset int64) *dwarf.StructField {
	for _, f := range t.Field {
		if f.ByteOffset <= offset && offset < f.ByteOffset+f.Type.Size() {
			return f
		}
	}
	return nil
}

func under(t dwarf.Type) dwarf.Type {
	for {
		named, ok := t.(*dwarf.TypedefType)
		if !ok {
			return t
		}
		t = named.Type
	}
}

// ElemSize returns the size of a slice's or a string's elements, and 0 for other types.
func ElemSize(t dwarf.Type) int64 {
	s, ok := under(t).(*dwarf.StructType)
	if !ok || len(s.Field) < 2 || s.Field[1].Name != "len" || s.Field[0].Name != "array" && s.Field[0].Name != "str" {
		return 0
	}
	if elem := Pointee(s.Field[0].Type); elem != nil {
		return max(elem.Size(), 0)
	}
	return 0
}

// Pointee returns what a pointer type points at, and nil for other types, such as a map.
func Pointee(t dwarf.Type) dwarf.Type {
	if name := TypeName(t); !strings.HasPrefix(name, "map[") && !strings.HasPrefix(name, "func(") && !strings.HasPrefix(name, "chan ") {
		if pointer, ok := under(t).(*dwarf.PtrType); ok {
			return pointer.Type
		}
	}
	return nil
}

// TypeName returns a type as Go writes it, with the import paths of its packages.
func TypeName(t dwarf.Type) string {
	switch t := t.(type) {
	case *dwarf.StructType:
		return t.StructName
	case *dwarf.PtrType:
		if _, untyped := t.Type.(*dwarf.VoidType); untyped {
			return "unsafe.Pointer"
		}
		return "*" + TypeName(t.Type)
	case *dwarf.ArrayType:
		return strings.TrimSuffix(t.String(), t.Type.String()) + TypeName(t.Type)
	}
	return t.Common().Name
}
