package inputs

import (
	"go/types"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/verify/same/agent"
)

var (
	stringType = types.Typ[types.String]
	byteType   = types.Universe.Lookup("byte").Type()
	bytesType  = types.NewSlice(byteType)
	errorType  = types.Universe.Lookup("error").Type()
	anyType    = types.Universe.Lookup("any").Type()
	// libraryType stands for the result of a function in library.
	libraryType = types.Typ[types.Invalid]
)

func libraryFunc(path, name, methods string, params ...types.Type) *Func {
	return &Func{
		Name: agent.Qualify(path, name), Params: params, Results: []types.Type{libraryType},
		provides: strings.Fields(methods), faulty: strings.HasPrefix(name, "Broken"), public: true, cost: 1,
	}
}

// library holds the makers of values for the standard library's interfaces. The
// first that fits takes a recorded reader's text.
var library = []*Func{
	libraryFunc("strings", "NewReader", "Read ReadAt ReadByte ReadRune UnreadByte UnreadRune Seek WriteTo Len", stringType),
	libraryFunc(agent.Path, "NewStreamReader", "Read", stringType, byteType, types.Typ[types.Bool]),
	libraryFunc(agent.Path, "BrokenStreamReader", "Read", stringType),
	libraryFunc(agent.Path, "NewStreamWriter", "Write"),
	libraryFunc(agent.Path, "BrokenStreamWriter", "Write", byteType),
	libraryFunc("bytes", "NewBufferString", "Write WriteByte WriteRune WriteString ReadFrom Bytes String", stringType),
	libraryFunc("errors", "New", "Error", stringType),
	libraryFunc("context", "Background", "Deadline Done Err Value"),
	libraryFunc("hash/fnv", "New64a", "Sum Sum64 Write Reset Size BlockSize"),
	libraryFunc("net/http/httptest", "NewRecorder", "Header Write WriteHeader"),
}

// implements reports whether a library function's result suits an interface. It
// must be wanted for its first method, or for Write, so that a hash is no writer.
func (f *Func) implements(t types.Type) bool {
	iface, ok := t.Underlying().(*types.Interface)
	if !ok || iface.Empty() {
		return false
	}
	leads := false
	for m := range iface.Methods() {
		if !slices.Contains(f.provides, m.Name()) {
			return false
		}
		leads = leads || strings.HasPrefix(m.Name(), f.provides[0])
	}
	return leads
}

// drain stands in for a Read method.
func drain(receiver types.Type) *Func {
	return &Func{
		Name: agent.Qualify(agent.Path, "DrainStream"), Params: []types.Type{receiver, byteType},
		Results: []types.Type{stringType, errorType}, method: true, cost: never,
	}
}

// constructors names the standard library's functions that make a value and
// nothing else, by package.
var constructors = map[string]string{
	"bufio": "NewReader NewWriter NewScanner", "bytes": "NewBufferString NewReader", "strings": "NewReader",
	"time": "Unix Date FixedZone", "math/big": "NewInt NewFloat NewRat", "regexp": "Compile", "container/list": "New",
	"net/url": "Parse ParseQuery", "net/netip": "ParseAddr AddrFrom4 AddrFrom16 ParsePrefix", "net/http": "NewRequest",
	"encoding/json": "NewDecoder NewEncoder", "encoding/csv": "NewReader NewWriter", "math/rand": "New NewSource",
}

// foreignMakers returns the functions that may make a type of a package that is not the user's.
func (a *API) foreignMakers(pkg *types.Package) (funcs []*Func) {
	names := strings.Fields(constructors[pkg.Path()])
	if listed := a.New.Listed(pkg.Path()); listed != nil && !listed.Standard && a.canImport(pkg.Path()) {
		names = slices.DeleteFunc(pkg.Scope().Names(), func(name string) bool {
			return !strings.HasPrefix(name, "New") && !strings.HasPrefix(name, "Parse")
		})
	}
	for _, name := range names {
		if fn, ok := pkg.Scope().Lookup(name).(*types.Func); ok && fn.Signature().TypeParams().Len() == 0 {
			f := newFunc(agent.Function, agent.Qualify(pkg.Path(), name), nil, fn.Signature())
			f.public, funcs = true, append(funcs, f)
		}
	}
	return funcs
}

// zeroReady holds the standard library's types whose zero value is meant for use.
var zeroReady = []string{"bytes.Buffer", "strings.Builder", "time.Time", "math/big.Int", "net/url.URL", "net/url.Values"}

// dynamicTypes are what an empty interface may hold, besides those that the code asks for.
var dynamicTypes = []types.Type{
	stringType, types.Typ[types.Int], types.Typ[types.Float64], types.Typ[types.Bool], bytesType,
	types.Typ[types.Int64], types.Typ[types.Uint64], types.Typ[types.Float32], byteType, types.Typ[types.Int32],
	types.NewSlice(stringType), types.NewSlice(anyType), types.NewMap(stringType, anyType),
	types.NewPointer(anyType), types.NewPointer(types.NewMap(stringType, anyType)),
}
