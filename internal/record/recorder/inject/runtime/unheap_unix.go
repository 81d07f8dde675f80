//go:build ignore && unix

package runtime

import "internal/stringslite"

// unheapOpen opens the file that a variable of the environment names. It removes
// the variable, so that a binary which runs itself again does not write there too.
func unheapOpen(variable, path string) (uintptr, bool) {
	for i, setting := range envs {
		if stringslite.HasPrefix(setting, variable+"=") {
			envs = append(envs[:i], envs[i+1:]...)
			break
		}
	}
	fd := open(&[]byte(path + "\x00")[0], _O_WRONLY, 0)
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
