package stdlib

import (
	"go/types"
	"regexp"
	"slices"

	"github.com/unheap/unheap/internal/code/syntax"
)

var borrowers = regexp.MustCompile(`^(` +
	`fmt\.\w+|log\.(Print|Fatal)\w*|\(\*log\.Logger\)\.(Print|Fatal)\w*|strconv\.\w+|sort\.\w+|slices\.Sort\w*|errors\.(As|Is)|` +
	`io\.(Read(Full|AtLeast|All)|WriteString|Copy\w*)|encoding/binary\.(Read\w*|Write)|crypto/rand\.Read|` +
	`encoding/(json|xml)\.(Unmarshal|Marshal\w*)|\(\*encoding/(json|xml|gob)\.(De|En)coder\)\.(De|En)code|` +
	`\(\*(text|html)/template\.Template\)\.Execute\w*|\(\*math/big\.\w+\)\.\w+|\(\*regexp\.Regexp\)\.\w+|hash/crc(32|64)\.\w+|` +
	`\(\*(bufio\.\w+|bytes\.(Buffer|Reader)|strings\.(Builder|Reader)|os\.File|compress/\w+\.\w+)\)\.(Read|Write|Flush|Close|Scan|Peek|Discard)\w*|` +
	`\(\*time\.Timer\)\.\w+|\(hash\.Hash\w*\)\.\w+|\(\*sync\.WaitGroup\)\.(Add|Done|Wait))$`)

// Borrows reports whether a function is done with its operands when it returns, except
// for what its result refers to. That goes for every Read and Write in the manner of package io.
func Borrows(fn *types.Func) bool {
	if fn == nil {
		return false
	}
	sig := fn.Signature()
	if sig.Recv() != nil && slices.Contains([]string{"Read", "Write", "ReadAt", "WriteAt"}, fn.Name()) &&
		sig.Params().Len() > 0 && sig.Params().At(0).Type().String() == "[]byte" && sig.Results().Len() == 2 {
		return true
	}
	_, listed := ContractOf(fn.Origin().FullName())
	return listed || borrowers.MatchString(fn.Origin().FullName())
}

// Synchronizes reports whether a struct has a field of package sync or sync/atomic,
// or a pointer to one, and so is likely to be shared by goroutines.
func Synchronizes(t types.Type) bool {
	fields, ok := t.Underlying().(*types.Struct)
	return ok && slices.ContainsFunc(slices.Collect(fields.Fields()), func(f *types.Var) bool {
		t := types.Unalias(f.Type())
		if pointer, ok := t.(*types.Pointer); ok {
			t = pointer.Elem()
		}
		named, ok := t.(*types.Named)
		return ok && named.Obj().Pkg() != nil && slices.Contains([]string{"sync", "sync/atomic"}, named.Obj().Pkg().Path()) || Synchronizes(f.Type())
	})
}

var wrappers = regexp.MustCompile(`^(bytes|bufio|encoding/\w+|compress/\w+|text/tabwriter)\.New\w+$`)

// Wraps reports whether a function keeps its operands in its result, and nowhere else.
func Wraps(fn *types.Func) bool { return fn != nil && wrappers.MatchString(fn.FullName()) }

// IsStream reports whether the methods of a t change it, without a lock.
func IsStream(t types.Type) bool {
	return IsTextBuffer(t) || syntax.IsNamed(t, "bytes.Reader", "strings.Reader", "bufio.Reader", "bufio.Writer", "bufio.Scanner", "text/scanner.Scanner")
}
