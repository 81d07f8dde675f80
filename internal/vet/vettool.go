package vet

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"time"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/unitchecker"

	"github.com/unheap/unheap/analysis/suite"
)

// toolVariable makes the executable a vet tool. Its value is part of every key
// in the build cache.
const toolVariable = "UNHEAP_VETTOOL"

// startVariable tells the vet tool when go vet was started, in nanoseconds since 1970.
const startVariable = "UNHEAP_VET_START"

// Here, and not in main, the hook is in every program that can call Run, such as a test.
func init() {
	if salt := os.Getenv(toolVariable); salt != "" && len(os.Args) == 2 {
		if err := serve(os.Args[1], salt); err != nil {
			fmt.Fprintln(os.Stderr, "unheap:", err)
			os.Exit(1)
		}
		os.Exit(0)
	}
}

// serve answers one request of go vet.
func serve(request, salt string) error {
	switch request {
	case "-flags":
		// With none, go vet keeps -tags out of the keys of packages that it does not change.
		fmt.Println("[]")
	case "-V=full":
		id, err := executableID()
		if err != nil {
			return err
		}
		fmt.Printf("unheap version %x\n", sha256.Sum256([]byte(id+salt)))
	default:
		// Most packages are done before a collection would pay. Untouched, this takes no memory.
		ballast := make([]byte, 64<<20)
		defer runtime.KeepAlive(ballast)
		unitchecker.Run(request, []*analysis.Analyzer{printer(filepath.Dir(request))})
	}
	return nil
}

// buildID matches what the go command writes near the start of an executable.
// Its last part is a hash of all the rest.
const buildID = `[\w-]{20}(/[\w-]{20}){3}`

// executableID returns a text that changes whenever the executable does.
func executableID() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, 32<<10))
	if id := regexp.MustCompile(buildID).Find(start); id != nil || err != nil {
		return string(id), err
	}
	// It was linked with a -buildid of its own.
	hash := sha256.New()
	_, err = io.Copy(hash, io.MultiReader(bytes.NewReader(start), file))
	return hex.EncodeToString(hash.Sum(nil)), err
}

// savedSince leaves out a file whose time lies in the future, as after a clock was set back.
func savedSince(path string, start time.Time) bool {
	info, err := os.Stat(path)
	return err == nil && info.ModTime().After(start) && info.ModTime().Before(time.Now())
}

// printer returns an analyzer that prints each package as a unit. workDir is
// where the go command has put the files that it generated for the package.
//
// Unlike diagnostics, units are printed for dependencies too: Go 1.26 replays
// the output of a dependency when that package is named later.
func printer(workDir string) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name: "unheap", Doc: "print the findings of a package as JSON", Requires: suite.Analyzers(),
		Run: func(pass *analysis.Pass) (any, error) {
			// The go command has hashed the files for its key. If one has changed since, the
			// result would be stored for another text, unless the tool fails.
			start, _ := strconv.ParseInt(os.Getenv(startVariable), 10, 64)
			for _, file := range pass.Files {
				if name := pass.Fset.File(file.FileStart).Name(); filepath.Dir(name) != workDir && savedSince(name, time.Unix(0, start)) {
					fmt.Fprintf(os.Stderr, "%s was saved while it was checked; run unheap vet again\n", name)
					os.Exit(1)
				}
			}
			return nil, json.NewEncoder(os.Stdout).Encode(newUnit(pass, workDir))
		},
	}
}
