package advice

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/result"
)

// sentences joins those that are not empty.
func sentences(first, second string) string { return strings.TrimSpace(first + " " + second) }

// cite names a place in a sentence.
func cite(p result.Place) string {
	file := p.File
	if p.Module != "" && p.Module != "std" {
		file = p.Module + "/" + file
	}
	return fmt.Sprintf("%s:%d", file, p.Line)
}

// measuredSizes gives the measured sizes after lead, or nothing.
func measuredSizes(d *diagnosis, lead string) string {
	switch {
	case d.MaxSize == 0:
		return ""
	case d.MinSize == d.MaxSize:
		return lead + result.Size(d.MaxSize)
	}
	d.ReasonHasSizes = true
	return lead + result.Size(d.MinSize) + " to " + result.Size(d.MaxSize)
}

// localType writes the site's type as code in the site's own package would.
func localType(d *diagnosis) string {
	if !d.At.Exists() {
		return d.Type
	}
	return regexp.MustCompile(`\b`+regexp.QuoteMeta(d.At.File.Pkg.Listed.Name)+`\.`).ReplaceAllString(d.Type, "")
}

func appendExample(d *diagnosis) string {
	element := localType(d)
	if !strings.HasPrefix(element, "[]") {
		element = "[]byte"
	}
	name := explain.BaseName(d.Function)
	return fmt.Sprintf("func Append%s(dst %s, ...) %[2]s {\n\t// Append to dst; never keep it.\n\treturn append(dst, ...)\n}\n\n"+
		"buf = Append%[1]s(buf[:0], ...) // the caller reuses buf", strings.ToUpper(name[:1])+name[1:], element)
}

// poolExample writes the safe use of a pool. limit is the largest capacity to
// keep, for a slice.
func poolExample(typeName string, limit int64) string {
	start := fmt.Sprintf("var pool = sync.Pool{New: func() any { return new(%s) }}\n\nv := pool.Get().(*%[1]s)\n", typeName)
	if !strings.HasPrefix(typeName, "[]") {
		return start + "defer func() {\n\t*v = " + typeName + "{} // reset, so that nothing leaks to the next user\n\tpool.Put(v) // nothing may refer to v after this\n}()"
	}
	if limit == 0 {
		limit = 1 << 20
	}
	return start + fmt.Sprintf("*v = (*v)[:0] // reset\ndefer func() {\n\tif cap(*v) <= %d { // do not keep a rare giant\n\t\tpool.Put(v) // nothing may refer to *v after this\n\t}\n}()", limit)
}
