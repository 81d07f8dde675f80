//go:build ignore && unix

package runtime

import "internal/stringslite"

func unheapUnset(variable string) {
	for i, setting := range envs {
		if rest, ok := stringslite.CutPrefix(setting, variable); ok && stringslite.HasPrefix(rest, "=") {
			envs = append(envs[:i], envs[i+1:]...)
			break
		}
	}
}

// unheapOpen opens the file that a variable of the environment names.
func unheapOpen(path string) (uintptr, bool) { return unheapOpenFor(path, _O_WRONLY) }

func unheapOpenFor(path string, mode int32) (uintptr, bool) {
	fd := open(&[]byte(path + "\x00")[0], mode, 0)
	if fd < 0 {
		return 0, false
	}
	// With a free number that is high, the program's own files get their usual ones.
	const duplicate, lowest = 0, 100 // F_DUPFD
	if high, errno := fcntl(fd, duplicate, lowest); errno == 0 {
		closefd(fd)
		fd = high
	}
	closeonexec(fd)
	return uintptr(fd), true
}

// unheapEndsProcess reports whether an unhandled signal is a request to end,
// rather than a fault.
func unheapEndsProcess(sig uint32, flags int32) bool {
	return flags&_SigKill != 0 || sig == _SIGQUIT || sig == _SIGABRT
}

func unheapRaise(sig uint32) { raiseproc(sig) }
