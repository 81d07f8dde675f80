package callback

import "C"

var sink *[48]byte

//export fromC
func fromC() {
	sink = new([48]byte)
}
