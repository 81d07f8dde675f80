package recorder

import "github.com/unheap/unheap/internal/gotool"

// The stock recorder's names in a program.
const (
	// ProfileSetting, followed by a path, says where the profile goes.
	ProfileSetting = "UNHEAP_PROFILE="
	// ProfileWriter is the function that writes it.
	ProfileWriter = "main.unheapWriteProfile"
)

// PatchMain returns the files that make a program write a stock heap profile
// of every allocation when its main function ends.
func PatchMain(main *gotool.Package, base gotool.Overlay) (gotool.Overlay, error) {
	patch := gotool.Overlay{}
	if err := addHooks(patch, base, main, []hook{{pkg: "main", function: "main", code: "defer unheapWriteProfile()"}}); err != nil {
		return nil, err
	}
	return patch, addFiles(patch, "main", main.Dir)
}
