package advice

import (
	"cmp"
	"fmt"
	"go/ast"
	"path"
	"regexp"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
)

var (
	generator     = regexp.MustCompile(`(?m)^// Code generated (.*?)[.,;]?\s*DO NOT EDIT\.\r?$`)
	sourceComment = regexp.MustCompile(`(?mi)^//\s*source: (\S+)`)
)

// markGenerated warns that a change to the site's file would be overwritten.
func markGenerated(d *diagnosis, a advice) advice {
	if !d.At.Exists() || !ast.IsGenerated(d.At.File.AST) {
		return a
	}
	d.Generated = true
	file := d.At.File
	header, how := file.Src[:file.Token.Offset(file.AST.Package)], ""
	if m := generator.FindSubmatch(header); m != nil && len(m[1]) > 0 {
		how = " " + string(m[1])
	}
	from := ""
	if at := file.Token.PositionFor(d.At.Node().Pos(), true); path.Ext(at.Filename) != ".go" {
		from = fmt.Sprintf("%s:%d", path.Base(at.Filename), at.Line)
	} else if m := sourceComment.FindSubmatch(header); m != nil {
		from = string(m[1])
	}
	mark := fmt.Sprintf("%s is generated%s, so an edit there is lost: change %s.", path.Base(file.Name), how,
		cmp.Or(from, generateDirective(file, how), "its generator or that one's input"))
	if !a.changes() {
		note(d, "%s", mark)
	}
	return a.warn(mark)
}

// generateDirective cites the go:generate line that names a file or its generator.
func generateDirective(generated *source.File, how string) string {
	tool, _, _ := strings.Cut(strings.Trim(strings.TrimPrefix(how, " by "), `"'`), " ")
	for _, file := range generated.Pkg.Files() {
		for _, group := range file.AST.Comments {
			for _, c := range group.List {
				if strings.HasPrefix(c.Text, "//go:generate ") && (strings.Contains(c.Text, path.Base(generated.Name)) || tool != "" && strings.Contains(c.Text, tool)) {
					return "what the go:generate line at " + citeOwn(file.Place(c)) + " runs or reads"
				}
			}
		}
	}
	return ""
}
