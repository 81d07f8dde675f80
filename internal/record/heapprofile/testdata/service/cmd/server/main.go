// The server prints its address, and serves until its input ends.
package main

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	_ "net/http/pprof"
	"os"

	"example.com/service/store"
)

var last []byte

func main() {
	store.Warm()
	http.HandleFunc("/work", func(w http.ResponseWriter, r *http.Request) {
		for i := range 200 {
			store.NewPage(byte(i))
		}
		last = make([]byte, 200_000)
	})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(listener.Addr())
	go http.Serve(listener, nil)
	io.Copy(io.Discard, os.Stdin)
}
