package same_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/verify/same"
)

// touching is a package whose functions would each leave a trace in the folder, or
// at the listener, whatever their argument.
const touching = `package rewrites

import (
	"net"
	"os"
	"os/exec"
	"strconv"
	"time"
)

const folder, address, self = %q, %q, %q

func name(s string) string {
-	return folder + "/" + strconv.Itoa(len(s))
+	return folder + "/" + strconv.FormatInt(int64(len(s)), 10)
}

func Create(s string) error { return os.WriteFile(name(s), nil, 0o666) }

func Remove(s string) error { return os.Remove(name(s[:0]) + ".kept") }

func Recover(s string) {
	defer func() {
		recover()
		os.Mkdir(name(s), 0o777)
	}()
	os.Mkdir(name(s), 0o777)
}

func Later(s string) {
	path := name(s)
	time.AfterFunc(time.Millisecond, func() { os.Mkdir(path, 0o777) })
}

func Start(s string) error {
	return (&exec.Cmd{Path: self, Env: []string{"UNHEAP_TEST_CREATE=" + name(s)}}).Run()
}

func Dial(s string) error {
	name(s)
	_, err := net.Dial("tcp", address)
	return err
}
`

const rawCall = `package rewrites

import (
	"syscall"
	"unsafe"
)

func Raw(s string) bool {
	path := append([]byte(name(s)), 0)
	_, _, errno := syscall.RawSyscall(syscall.SYS_MKDIRAT, 0, uintptr(unsafe.Pointer(&path[0])), 0o777)
	return errno == 0
}

func IsTerminal(s string) (string, bool) {
	var state syscall.Termios
	_, _, errno := syscall.Syscall(syscall.SYS_IOCTL, 2, syscall.TCGETS, uintptr(unsafe.Pointer(&state)))
	return name(s), errno == 0
}
`

const cgoCall = `package rewrites

// #include <stdio.h>
// static void create(char *name) { fclose(fopen(name, "w")); }
import "C"
import "unsafe"

func FromC(s string) {
	path := append([]byte(name(s)), 0)
	C.create((*C.char)(unsafe.Pointer(&path[0])))
}
`

// TestMain also serves as the process that must not be started.
func TestMain(m *testing.M) {
	if path := os.Getenv("UNHEAP_TEST_CREATE"); path != "" {
		_ = os.WriteFile(path, nil, 0o666)
		return
	}
	m.Run()
}

func TestGeneratedInputTouchesNothing(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	folder := t.TempDir()
	self, err := os.Executable()
	if err == nil {
		err = os.WriteFile(folder+"/0.kept", nil, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{"touching.go": fmt.Sprintf(touching, folder, listener.Addr(), self)}
	stopped := []string{"Create", "Remove", "Recover", "Start", "Dial"}
	if runtime.GOOS == "linux" {
		files["raw.go"], stopped = rawCall, append(stopped, "Raw")
	}
	if out, _ := exec.Command("go", "env", "CGO_ENABLED").Output(); string(out) == "1\n" {
		files["cgo.go"], stopped = cgoCall, append(stopped, "FromC")
	}

	functions := compare(t, files, same.Options{Inputs: 200})
	for _, name := range stopped {
		if f := functions[name]; f == nil || f.Outcome != result.Undecided || !strings.Contains(f.Reason, "recorded calls only") {
			t.Errorf("%s: got %+v, want it compared on recorded calls only", name, f)
		}
	}
	if f := functions["IsTerminal"]; runtime.GOOS == "linux" && (f == nil || f.Outcome != result.Alike) {
		t.Errorf("IsTerminal: got %+v, want it let through", f)
	}
	if entries, _ := os.ReadDir(folder); len(entries) != 1 || entries[0].Name() != "0.kept" {
		t.Errorf("the folder now holds %v", entries)
	}
	// Connections are accepted in order, so any other would come before this one.
	own, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = own.Close() }()
	if first, err := listener.Accept(); err != nil || first.RemoteAddr().String() != own.LocalAddr().String() {
		t.Errorf("something connected to the listener: %v", err)
	}
}
