package ops

import (
	"fmt"
	"go/ast"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

const longestPath = 200

// embeds returns the patterns of the go:embed directives in a folder's comments.
func embeds(dir string, docs ...*ast.CommentGroup) (patterns []string) {
	for _, doc := range docs {
		if doc == nil {
			continue
		}
		for _, comment := range doc.List {
			if directive, ok := ast.ParseDirective(comment.Slash, comment.Text); ok && directive.Tool == "go" && directive.Name == "embed" {
				args, _ := directive.ParseArgs() // the compiler has read them
				for _, arg := range args {
					patterns = append(patterns, filepath.Join(dir, strings.TrimPrefix(arg.Arg, "all:")))
				}
			}
		}
	}
	return patterns
}

// relativePath matches a relative path, and byExtension a pattern such as *.json.
var relativePath, byExtension = regexp.MustCompile(`^[\pL\d_.][\pL\d_.@+ /-]*$`), regexp.MustCompile(`^\*\.\w+$`)

// pathsIn returns the patterns of the files that a string may name. Of a format or a pattern, that is its folder.
func pathsIn(text string) []string {
	if strings.Contains(text, "testdata") && !strings.HasPrefix(text, "../") {
		return []string{"testdata"}
	} else if byExtension.MatchString(text) {
		return []string{text}
	} else if i := strings.IndexAny(text, "%*?["); i >= 0 {
		text, _ = path.Split(text[:i])
	}
	if len(text) > longestPath || !relativePath.MatchString(text) || strings.Trim(path.Clean(text), "./") == "" {
		return nil
	}
	return []string{path.Clean(text)}
}

// sizes lists the data files in and below those that match a pattern, which may be relative to dir.
// Outside testdata, Go files and the folders that hold them are code, whose changes must be judged.
func sizes(dir, pattern string) (list []byte) {
	isTestData := strings.Contains(strings.TrimPrefix(pattern, dir), "testdata")
	if !filepath.IsAbs(pattern) {
		pattern = filepath.Join(dir, pattern)
	}
	matches := []string{pattern}
	if _, err := os.Stat(pattern); err != nil {
		matches, _ = filepath.Glob(pattern)
	}
	for _, match := range matches {
		_ = filepath.WalkDir(match, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case entry.IsDir():
				if code, _ := fs.Glob(os.DirFS(name), "*.go"); !isTestData && len(code) > 0 || entry.Name() == ".git" {
					return fs.SkipDir
				}
			case isTestData || filepath.Ext(name) != ".go" && entry.Name() != "unheap.toml":
				if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
					below, _ := filepath.Rel(match, name)
					list = fmt.Appendln(list, filepath.ToSlash(below), info.Size())
				}
			}
			return nil
		})
	}
	return list
}
