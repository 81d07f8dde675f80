package main

import (
	"syscall"

	"golang.org/x/sys/windows"
)

func init() { ownConsole = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW} }
