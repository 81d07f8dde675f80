package explain

import (
	"cmp"
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/explain/operation"
)

// unknownType stands for a type that neither the runtime nor the source gives.
const unknownType = "unknown"

// libraryType names what a library or the runtime allocated. The runtime's own
// name serves where it is right, since reading a library's source takes time.
func (e *Explainer) libraryType(d *Diagnosis) (name string, elemSize int64) {
	s := d.stack
	known := plainName(s.Type)
	inner := ""
	if n := len(s.runtime); n > 0 {
		inner = s.runtime[n-1].Function
	}
	switch {
	case s.entry == goStatement:
		return "goroutine", 0
	case s.entry == runtimeInternal:
		return cmp.Or(known, "runtime data"), 0
	case s.merged() && s.user != 0:
		if t := e.sourceType(d); t != nil {
			return e.instanceName(s, t), 0
		}
		return "several variables", 0
	case s.merged():
		return "several variables", 0
	case strings.Contains(s.Type, "go.shape.") && s.user > 0 && s.entry != mapWork && e.sourceType(d) != nil:
		if s.entry == makeSlice || s.entry == growSlice {
			elemSize = s.TypeSize
		}
		return e.instanceName(s, e.sourceType(d)), elemSize
	case (s.entry == mapWork || s.entry == runtimeAPI) && genericMap(d.At) != nil:
		return source.TypeName(genericMap(d.At)), 0
	case operation.ClosureType(s.Type):
		return "closure", 0
	case strings.HasPrefix(inner, "runtime.concatstring"), strings.HasPrefix(inner, "runtime.gostring"),
		strings.HasSuffix(inner, "string") && (s.entry == convert || s.entry == box):
		return "string", 0
	case strings.HasSuffix(inner, "MakeNoZero"), inner == "runtime.stringtoslicebyte", inner == "runtime.gobytes":
		return "[]byte", 1
	case known != "" && (s.entry == makeSlice || s.entry == growSlice || strings.HasSuffix(inner, "NewArray") || inner == "reflect.growslice"):
		return "[]" + known, s.TypeSize
	case s.entry == runtimeAPI && known == "":
		return "runtime data", 0
	case s.entry == runtimeAPI, s.entry == newObject && known != "", s.entry == box && strings.Contains(inner, "convTnoptr"), inner == "runtime.convT":
		return cmp.Or(known, unknownType), 0
	}
	if len(d.Candidates) == 0 || s.user > 0 {
		if t := e.sourceType(d); t != nil {
			if source.Is[*types.Slice](t) && s.entry != box && d.At.Exists() {
				elemSize = max(d.At.File.Pkg.Sizeof(source.Elem(t)), 0)
			}
			return e.instanceName(s, t), elemSize
		}
	}
	if s.entry == mapWork {
		return "map", 0
	}
	return cmp.Or(known, unknownType), 0
}

// sourceType reads the type from the innermost frame's source.
func (e *Explainer) sourceType(d *Diagnosis) types.Type {
	ops := e.allocatingOps(d.stack)
	if len(ops) == 0 || ops[0].Allocates == nil {
		return nil
	}
	t := ops[0].Allocates
	for _, op := range ops[1:] {
		if source.TypeName(op.Allocates) != source.TypeName(t) {
			return nil
		}
	}
	// The user's call knows what a generic function's slice is.
	if isGeneric(t) && d.At.Exists() && source.Is[*types.Slice](t) && source.Is[*types.Slice](d.At.Type()) {
		return d.At.Type()
	}
	return t
}

// genericMap returns the type of the map that a call of package maps fills, or nil.
func genericMap(call source.Syntax) types.Type {
	fn := Callee(call)
	if fn == nil || fn.Pkg() == nil || fn.Pkg().Path() != "maps" {
		return nil
	}
	for _, t := range []types.Type{call.Type(), call.Info().TypeOf(call.Node().(*ast.CallExpr).Args[0])} {
		if source.Is[*types.Map](t) {
			return t
		}
	}
	return nil
}

// instanceName names a type, with the arguments of the calls on a stack in place of its
// type parameters. The runtime knows only their shapes. s may be nil.
func (e *Explainer) instanceName(s *stack, t types.Type) string {
	name, generic := source.TypeName(t), isGeneric(t)
	for i := 1; generic && s != nil && i < len(s.frames) && i <= max(s.user, 0)+originReach; i++ {
		if s.frames[i].wrapper {
			continue
		}
		found := e.callsAt(s, i)
		if len(found) != 1 {
			break
		}
		args := typeArguments(found[0].Syntax)
		if len(args) == 0 {
			break
		}
		generic = false
		name = identifier.ReplaceAllStringFunc(name, func(word string) string {
			if args[word] == nil {
				return word
			}
			generic = generic || isGeneric(args[word])
			return source.TypeName(args[word])
		})
	}
	// A shape is as good as its type, unless it stands for a struct or for any pointer.
	if generic && s != nil && s.entry == newObject && syntax.Is[*types.Named](t) && strings.HasSuffix(s.Type, "]") && !strings.ContainsAny(s.Type, "{*/") {
		return plainName(s.Type)
	}
	return name
}

// typeArguments returns those of a call of a generic function or method, by the names of its parameters.
func typeArguments(call source.Syntax) map[string]types.Type {
	fn := Callee(call)
	if fn == nil {
		return nil
	}
	params, args := fn.Origin().Signature().TypeParams(), (*types.TypeList)(nil)
	for c := range call.Find(call.Node().(*ast.CallExpr).Fun).Preorder((*ast.Ident)(nil)) {
		if id := c.Node().(*ast.Ident); id.Name == fn.Name() {
			args = call.Info().Instances[id].TypeArgs
			if method, ok := call.Info().Uses[id].(*types.Func); ok && method.Signature().Recv() != nil {
				if named, ok := types.Unalias(syntax.Pointee(method.Signature().Recv().Type())).(*types.Named); ok {
					params, args = fn.Origin().Signature().RecvTypeParams(), named.TypeArgs()
				}
			}
		}
	}
	byName := map[string]types.Type{}
	for i := range min(params.Len(), args.Len()) {
		byName[params.At(i).Obj().Name()] = args.At(i)
	}
	return byName
}

// isGeneric reports whether a type's name mentions a type parameter.
func isGeneric(t types.Type) bool {
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		return true
	case *types.Named:
		return slices.ContainsFunc(slices.Collect(t.TypeArgs().Types()), isGeneric)
	case *types.Map:
		return isGeneric(t.Key()) || isGeneric(t.Elem())
	case interface{ Elem() types.Type }:
		return isGeneric(t.Elem())
	}
	return false
}

var (
	identifier   = regexp.MustCompile(`[\pL\d_.]+`)
	runtimeWords = strings.NewReplacer("interface {}", "any", "noalg.", "", "map.group[", "map[", "go.shape.", "")
	byteName     = regexp.MustCompile(`\buint8\b`)
)

// plainName turns the runtime's name for a type into the one that people write.
func plainName(name string) string {
	if name == "maps.Map" {
		return "map"
	}
	return byteName.ReplaceAllString(runtimeWords.Replace(source.CNames(name)), "byte")
}
