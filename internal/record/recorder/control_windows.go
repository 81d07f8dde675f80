package recorder

import (
	"fmt"

	"golang.org/x/sys/windows"

	"github.com/unheap/unheap/internal/gotool"
)

// A Control gives orders to the recorder of a running program, each through an event.
type Control struct{ events map[order]windows.Handle }

// NewControl has the program wait for the events. The caller must close the control.
func NewControl(cmd *gotool.Cmd, _ string) (*Control, error) {
	c := &Control{map[order]windows.Handle{}}
	for _, o := range []order{reportOrder, restartOrder, terminateOrder} {
		event, err := windows.CreateEvent(nil, 0, 0, nil)
		if err != nil {
			c.Close()
			return nil, err
		}
		c.events[o] = event
		cmd.Env = append(cmd.Environ(), fmt.Sprintf("UNHEAP_CONTROL_%c=%s", o, handleName(uintptr(event))))
	}
	return c, nil
}

func (c *Control) send(o order) {
	_ = windows.SetEvent(c.events[o]) // the event is our own
}

// Close releases the events.
func (c *Control) Close() {
	for _, event := range c.events {
		_ = windows.CloseHandle(event)
	}
}
