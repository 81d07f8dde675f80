// Command serve runs the lesson's service on this machine, until it is stopped.
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/unheap/unheap/examples/service"
)

func main() {
	port := flag.Int("port", 0, "listen on this port of 127.0.0.1, or with 0 on any")
	flag.Parse()
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", *port))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://%s\n", listener.Addr())
	handler := service.New(
		service.Item{ID: "tea-1", Name: "green tea", Cents: 450},
		service.Item{ID: "tea-2", Name: "black tea", Cents: 390},
		service.Item{ID: "cup-1", Name: "cup", Cents: 900},
	)
	log.Fatal((&http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}).Serve(listener))
}
