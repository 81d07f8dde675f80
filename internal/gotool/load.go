package gotool

import (
	"context"
	"go/version"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// LoadFiles lists the packages that the patterns name, their tests and all that
// they import, with the files that a type checker needs, cgo's output included.
// Errors in a package are left in it.
func (t *Tool) LoadFiles(ctx context.Context, patterns []string) ([]*packages.Package, error) {
	env := slices.Concat(os.Environ(), []string{"GOPACKAGESDRIVER=off", "GOTMPDIR=" + t.Scratch, t.Flags.forBuilds()}, t.env)
	// go/packages starts whichever go is first on the path. That is the one
	// that Open asked, so it can switch to this toolchain again.
	if version.IsValid(t.Version) && !strings.ContainsAny(t.Version, " -") {
		env = append(env, "GOTOOLCHAIN="+t.Version)
	}
	overlay := map[string][]byte{}
	for path, content := range t.overlay {
		if overlay[path] = content; content == nil {
			overlay[path] = []byte("//go:build ignore\n\npackage hidden\n") // go/packages cannot hide a file
		}
	}
	flags := slices.DeleteFunc(t.Flags.passed(), func(flag string) bool { return strings.HasPrefix(flag, "-overlay=") })
	loaded, err := packages.Load(&packages.Config{
		Context: ctx, Dir: t.Dir, Env: env, BuildFlags: flags, Overlay: overlay,
		Mode: packages.LoadImports | packages.NeedDeps | packages.NeedTypesSizes | packages.NeedModule, Tests: true,
	}, patterns...)
	if err != nil {
		return nil, failure(ctx, "go list", err, "")
	}
	return loaded, nil
}
