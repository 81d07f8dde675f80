package baseline

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"

	"github.com/unheap/unheap/internal/gotool"
)

// redirect returns what a path in a go.mod or go.work must be in the copy,
// given the folder that it was relative to at home: a module in the repository
// is the old one, and any other is where it always was.
func (b *Baseline) redirect(home, path string) string { return b.inCopy(gotool.Within(home, path)) }

// redirectReplaces calls the AddReplace of a go.mod or a go.work.
func (b *Baseline) redirectReplaces(add func(oldPath, oldVersion, newPath, newVersion string) error, home string, replaces []*modfile.Replace) error {
	for _, r := range slices.Clone(replaces) {
		if modfile.IsDirectoryPath(r.New.Path) {
			if err := add(r.Old.Path, r.Old.Version, b.redirect(home, r.New.Path), ""); err != nil {
				return err
			}
		}
	}
	return nil
}

// vendored reports whether dir has a vendor folder, which records the paths in
// its go.mod or go.work letter for letter, and makes them needless.
func vendored(dir string) bool { return exists(filepath.Join(dir, "vendor", "modules.txt")) }

// redirectModules mends the replace lines that would lead astray in the copy.
func (b *Baseline) redirectModules() error {
	return filepath.WalkDir(b.root, func(path string, d fs.DirEntry, err error) error {
		dir := filepath.Dir(path)
		// Writing through a link could change a file of the user's.
		if err != nil || d.Name() != "go.mod" || !d.Type().IsRegular() || vendored(dir) {
			return err
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		rel, _ := gotool.Below(b.root, dir)
		home := filepath.Join(b.repo.Root, rel)
		// If a build needs a go.mod that does not parse, the go command says so.
		file, _ := modfile.Parse(path, data, nil)
		if file == nil {
			return nil
		}
		stale := slices.DeleteFunc(slices.Clone(file.Replace), func(r *modfile.Replace) bool {
			return !modfile.IsDirectoryPath(r.New.Path) || gotool.Within(dir, r.New.Path) == b.redirect(home, r.New.Path)
		})
		if len(stale) == 0 {
			return nil
		}
		if err := b.redirectReplaces(file.AddReplace, home, stale); err != nil {
			return err
		}
		file.Cleanup()
		return os.WriteFile(path, modfile.Format(file.Syntax), 0o600)
	})
}

// copyWorkspace returns a go.work for the copy: the revision's own, or else the
// one in force, which is often untracked or above the repository.
func (b *Baseline) copyWorkspace(current string) (string, error) {
	if current == "" {
		return "", nil
	}
	source := b.inCopy(current)
	if !exists(source) {
		source = current
	} else if source != current && vendored(filepath.Dir(source)) {
		return source, nil
	}
	data, err := os.ReadFile(source)
	if err != nil {
		return "", err
	}
	file, err := modfile.ParseWork(source, data, nil)
	if err != nil {
		return "", err
	}
	home := filepath.Dir(current)
	var uses []*modfile.Use
	for _, use := range file.Use {
		if dir := b.redirect(home, use.Path); exists(filepath.Join(dir, "go.mod")) {
			uses = append(uses, &modfile.Use{Path: dir})
		}
	}
	file.SetUse(uses)
	if err := b.redirectReplaces(file.AddReplace, home, file.Replace); err != nil {
		return "", err
	}
	file.Cleanup()
	target := filepath.Join(filepath.Dir(b.root), "go.work")
	if err := copyFile(source+".sum", target+".sum"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return target, os.WriteFile(target, modfile.Format(file.Syntax), 0o600)
}
