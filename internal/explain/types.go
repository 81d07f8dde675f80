package explain

import (
	"cmp"
	"go/types"
	"regexp"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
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
	case s.merged():
		return "several variables", 0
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
			return source.TypeName(t), elemSize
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
	if _, generic := t.(*types.TypeParam); generic && d.At.Exists() && source.Is[*types.Slice](t) && source.Is[*types.Slice](d.At.Type()) {
		return d.At.Type()
	}
	return t
}

var (
	runtimeWords = strings.NewReplacer("interface {}", "any", "noalg.", "", "go.shape.", "")
	byteName     = regexp.MustCompile(`\buint8\b`)
)

// plainName turns the runtime's name for a type into the one that people write.
func plainName(name string) string {
	return byteName.ReplaceAllString(runtimeWords.Replace(source.CNames(name)), "byte")
}
