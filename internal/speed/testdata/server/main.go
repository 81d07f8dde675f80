// Command server answers a number of requests with the lesson's service, and prints
// its own CPU time for each and its peak memory. A second process of it makes them.
package main

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/unheap/unheap/examples/service"
)

const clients = 32

func main() {
	requests, err := strconv.Atoi(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	if len(os.Args) > 2 {
		ask(os.Args[2]+"/items/tea-1", requests/clients)
		return
	}
	server := httptest.NewServer(service.New(service.Item{ID: "tea-1", Name: "green tea", Cents: 450}))
	if out, err := exec.Command(os.Args[0], os.Args[1], server.URL).CombinedOutput(); err != nil {
		log.Fatalf("%v: %s", err, out)
	}
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		log.Fatal(err)
	}
	// Linux starts a process with its parent's Maxrss, and has the true one here.
	status, _ := os.ReadFile("/proc/self/status")
	if _, peak, ok := strings.Cut(string(status), "VmHWM:"); ok {
		fmt.Sscan(peak, &usage.Maxrss)
	}
	fmt.Println((usage.Utime.Nano()+usage.Stime.Nano())/int64(requests), "ns/request", usage.Maxrss, "maxrss")
}

func ask(url string, times int) {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}
	var wg sync.WaitGroup
	for range clients {
		wg.Go(func() {
			for range times {
				resp, err := client.Get(url)
				if err != nil {
					log.Fatal(err)
				}
				io.Copy(io.Discard, resp.Body)
				resp.Body.Close()
			}
		})
	}
	wg.Wait()
}
