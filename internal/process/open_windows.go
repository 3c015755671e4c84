package process

import (
	"errors"

	"golang.org/x/sys/windows"
)

func openFiles() map[string]int32 { return nil }

// unnamedHolder asks for the file without sharing it, which fails while anyone else has it open.
func unnamedHolder(path string) string {
	wide, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return ""
	}
	handle, err := windows.CreateFile(wide, windows.GENERIC_READ, 0, nil, windows.OPEN_EXISTING, windows.FILE_ATTRIBUTE_NORMAL, 0)
	if err == nil {
		_ = windows.CloseHandle(handle)
	}
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		return "another process"
	}
	return ""
}
