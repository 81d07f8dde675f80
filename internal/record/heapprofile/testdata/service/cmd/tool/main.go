// The tool is a second main.go, which must not be taken for the server's.
package main

func main() { println("tool") }
