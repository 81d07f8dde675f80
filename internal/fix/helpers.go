package fix

import (
	"slices"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/result"
)

// functionName returns what a site calls a function.
func functionName(fn *source.Func) string {
	if fn.File.Pkg.Listed.Name == "main" {
		return "main." + fn.Name()
	}
	return fn.FullName()
}

// funcAt returns the declared function that holds a line, or nil.
func funcAt(program *source.Program, place result.Place) *source.Func {
	if f := program.File(program.LocatePlace(place)); f != nil {
		for _, fn := range f.Funcs() {
			if f.Line(fn.Decl.Pos()) <= place.Line && place.Line <= f.Line(fn.Decl.End()) {
				return fn
			}
		}
	}
	return nil
}

// inHelper reports whether a line is in a function that the patch adds.
func (e *engine) inHelper(v *version, place result.Place) bool {
	location := v.Program.LocatePlace(place)
	if location == nil || v.overlay[location.Path] == nil {
		return false
	}
	fn, old := funcAt(v.Program, place), e.original.Program
	return fn != nil && old.File(old.LocatePath(location.Path)).Pkg.Func(fn.Name()) == nil
}

// chargeCallers returns a version's result, with what each helper allocates booked to
// the functions that call it. Many changes share a helper, and each answers for its own calls.
func (e *engine) chargeCallers(v *version) *result.Result {
	charged := *v.Result
	charged.Workloads = nil
	for _, w := range v.Workloads {
		part := *w
		part.Sites = nil
		for _, s := range w.Sites {
			if !e.inHelper(v, s.Place) || len(s.Stacks) == 0 {
				part.Sites = append(part.Sites, s)
				continue
			}
			byCaller := map[string]*result.Site{}
			for _, stack := range s.Stacks {
				name := e.callerOf(v, s, stack)
				if byCaller[name] == nil {
					byCaller[name] = &result.Site{Function: name, Steady: s.Steady, Explanation: s.Explanation}
					part.Sites = append(part.Sites, byCaller[name])
				}
				byCaller[name].Count += stack.Count
				byCaller[name].Bytes += stack.Bytes
			}
			for _, share := range byCaller {
				count, bytes := float64(share.Count)/float64(s.Count), float64(share.Bytes)/float64(max(s.Bytes, 1))
				share.SteadyCount, share.SteadyBytes = int64(count*float64(s.SteadyCount)+0.5), int64(bytes*float64(s.SteadyBytes)+0.5)
				share.AllocsPerOp, share.BytesPerOp = count*s.AllocsPerOp, bytes*s.BytesPerOp
			}
		}
		charged.Workloads = append(charged.Workloads, &part)
	}
	return &charged
}

func (e *engine) callerOf(v *version, s *result.Site, stack result.StackCount) string {
	frames := v.Stack(stack.Stack)
	own := slices.IndexFunc(frames, func(f result.Frame) bool { return f.File == s.File && f.Module == s.Module })
	for _, frame := range frames[max(own, 0):] {
		if fn := funcAt(v.Program, frame.Place()); fn != nil && !e.inHelper(v, frame.Place()) {
			return functionName(fn)
		}
	}
	return s.Function
}
