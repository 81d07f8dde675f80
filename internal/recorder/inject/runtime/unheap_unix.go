//go:build ignore && unix

package runtime

import "internal/stringslite"

// unheapHideFromChildren keeps a binary that runs itself again from writing
// into its parent's report.
func unheapHideFromChildren(fd uintptr) {
	closeonexec(int32(fd))
	for i, setting := range envs {
		if stringslite.HasPrefix(setting, unheapEnv+"=") {
			envs = append(envs[:i], envs[i+1:]...)
			return
		}
	}
}

func unheapDie(sig uint32) { dieFromSignal(sig) }
