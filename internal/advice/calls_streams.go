package advice

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/result"
)

func adviseRecord(d *diagnosis, call source.Syntax) advice {
	if d.Type != "[]string" {
		return noneKnown("%s makes one string for the fields of each record, and buffers that last as long as the reader", called(call))
	}
	return viewing("The next Read overwrites the slice.", "Set the reader's ReuseRecord.")(d, call)
}

func adviseCopy(d *diagnosis, call source.Syntax) advice {
	if len(d.Via) == 0 || d.Via[len(d.Via)-1].Function != "io.copyBuffer" || slices.ContainsFunc(d.Via, func(f result.Frame) bool { return !strings.HasPrefix(f.Function, "io.") }) {
		return advice{}
	}
	return adviseReuse(d, scratch{call, byteSlice, "pass it to io.CopyBuffer (at a length of 32 KiB)"}, outcome{})
}

func adviseWriteString(d *diagnosis, call source.Syntax) advice {
	if len(d.Via) != 1 {
		return advice{}
	}
	return adviseReuse(d, scratch{call, byteSlice, "append the text to its [:0] and pass that to Write (this writer has no WriteString)"}, outcome{})
}

func adviseMarshal(d *diagnosis, call source.Syntax) advice {
	// From Go 1.27 on, the result is a clone that version 2 of the package makes.
	toResult := []string{"encoding/json.Marshal", "encoding/json/v2.Marshal", "bytes.Clone"}
	if len(d.Via) == 0 || slices.ContainsFunc(d.Via, func(f result.Frame) bool { return !slices.Contains(toResult, f.Function) }) {
		return noneKnown("%s allocates this as it reflects on the value, as it does for maps and for types with their own MarshalJSON", called(call))
	}
	return intoBuffer("An Encoder ends each value with a newline.", "call its Reset and encode into it with a json.Encoder")(d, call)
}

func adviseDecoder(d *diagnosis, call source.Syntax) advice {
	if fullName(argument(call, 0)) != "bytes.NewReader" || len(d.Uses(call)) != 1 || methodCalled(d.Uses(call)[0]) != "Decode" || len(d.Uses(call)[0].Loops()) > len(call.Loops()) {
		return advice{}
	}
	return instead("", "Anything after the first value is then an error, and input that ends early gives a SyntaxError in place of io.EOF or io.ErrUnexpectedEOF.", "The input is in memory, so pass it to json.Unmarshal, which needs no Decoder and no copy.")(d, call)
}

func adviseDecoding(d *diagnosis, call source.Syntax) advice {
	args := arguments(call)
	if t := syntax.Pointee(args[len(args)-1].Type()); source.Is[*types.Map](t) && source.IsInterface(source.Elem(t)) {
		note(d, "Decoding into a struct makes fewer objects than into a map of interfaces, where the fields are known.")
	}
	return noneKnown("%s makes new memory for each string, slice and map that it decodes, and may make its own state on each call. Reusing the target saves none of the state", called(call))
}

func isInterfaceSum(call source.Syntax) bool {
	return strings.HasPrefix(fullName(call), "(hash.Hash") && explain.Callee(call).Name() == "Sum"
}

// adviseSum is for the result of Sum, or for the array that is passed to it.
func adviseSum(d *diagnosis, call source.Syntax) advice {
	hash, o := receiver(call), outcomeOfValue(d, call)
	made := initialValue(hash)
	switch fn := explain.Callee(made); {
	case !o.temporary():
		return cmp.Or(adviseAppendAPI(d, o, "[]byte"), noneKnown("the sum %s", o))
	case inPackage(fn, "crypto/sha256", "crypto/sha512", "crypto/sha1", "crypto/md5") && made.Function() == call.Function() && writtenOnce(d, hash):
		return cheaperCall.on(within(made, nameOf(made)), fmt.Sprintf("Use the Sum function of package %s, which returns an array.", fn.Pkg().Name()))
	case made.Exists() && made.Function() == call.Function() && len(made.Loops()) == len(call.Loops()):
		return adviseReuse(d, scratch{call, types.NewArray(byteSlice.Elem(), 64), "pass its [:0] to Sum (one on the stack would escape through the interface)"}, o)
	}
	return sumBeside.on(within(call, hash.Brief()), hash.Brief())
}

func writtenOnce(d *diagnosis, hash source.Syntax) bool {
	uses := d.Mentions(hash)
	return len(uses) == 2 && methodCalled(uses[0]) == "Write" && len(uses[0].Loops()) == len(uses[1].Loops())
}
