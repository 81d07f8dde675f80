package gotool

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"golang.org/x/mod/module"
)

// MainModules returns the main modules, or none outside a module.
func (t *Tool) MainModules(ctx context.Context) []Module {
	out, _, err := t.command(ctx, "list", "-m", "-json=Path,Dir").Output()
	if err != nil {
		return nil
	}
	var modules []Module
	for dec := json.NewDecoder(bytes.NewReader(out)); ; {
		var m Module
		if dec.Decode(&m) != nil {
			return modules
		}
		modules = append(modules, m)
	}
}

// ModuleDir returns where a module's source is, or "". It downloads nothing.
func (t *Tool) ModuleDir(main []Module, path, version string) string {
	if path == StdModule {
		return filepath.Join(t.GOROOT, "src")
	}
	for _, m := range main {
		if m.Path == path {
			return m.Dir
		}
	}
	escapedPath, badPath := module.EscapePath(path)
	escapedVersion, badVersion := module.EscapeVersion(version)
	dir := filepath.Join(t.ModCache, filepath.FromSlash(escapedPath+"@"+escapedVersion))
	if _, err := os.Stat(dir); err != nil || badPath != nil || badVersion != nil {
		return ""
	}
	return dir
}
