package gotool

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// aliasRoot gives a toolchain in the module cache a second name, because the
// go command refuses overlays there. A stable name keeps the build cache warm.
func (t *Tool) aliasRoot() (err error) {
	if !t.InModCache(t.GOROOT) {
		return nil
	}
	name := fmt.Sprintf("%s-%.6x", t.Release(), sha256.Sum256([]byte(t.GOROOT)))
	folders := []string{t.Scratch}
	if cache, err := os.UserCacheDir(); err == nil {
		folders = []string{filepath.Join(cache, "unheap"), t.Scratch}
	}
	for _, folder := range folders {
		t.root = filepath.Join(folder, name)
		if err = linkOrCopy(t.GOROOT, t.root); err == nil {
			return nil
		}
	}
	return fmt.Errorf("cannot link to the toolchain in the module cache, nor copy it; install %s outside it: %w", t.Version, err)
}

// linkOrCopy makes alias show a folder that never changes. An ordinary user of Windows may not
// make a symbolic link. Another unheap may be making the same alias, so only the outcome counts.
func linkOrCopy(folder, alias string) error {
	exists := func() bool { _, err := os.Stat(alias); return err == nil }
	if err := os.MkdirAll(filepath.Dir(alias), 0o777); err != nil {
		return err
	}
	if _ = os.Symlink(folder, alias); exists() {
		return nil
	}
	partial, err := os.MkdirTemp(filepath.Dir(alias), "partial-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(partial) }() // it is gone if all went well
	if err := os.CopyFS(partial, os.DirFS(folder)); err != nil {
		return err
	}
	if err := os.Rename(partial, alias); !exists() {
		return err
	}
	return nil
}
