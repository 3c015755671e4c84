package lock

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	kernel32         = windows.NewLazySystemDLL("kernel32.dll")
	createSemaphore  = kernel32.NewProc("CreateSemaphoreW")
	releaseSemaphore = kernel32.NewProc("ReleaseSemaphore")
)

// HasSemaphores says that a harness may use a named semaphore in place of a lock file.
const HasSemaphores = true

// Semaphore takes a named semaphore of count 1.
func (s *Set) Semaphore(name string) error {
	if s.held[name] {
		return nil
	}
	wide, err := windows.UTF16PtrFromString(name)
	if err != nil {
		return err
	}
	created, _, err := createSemaphore.Call(0, 1, 1, uintptr(unsafe.Pointer(wide)))
	if created == 0 {
		return err
	}
	handle := windows.Handle(created)
	if event, err := windows.WaitForSingleObject(handle, 0); event != windows.WAIT_OBJECT_0 {
		return errors.Join(ErrHeld, err, windows.CloseHandle(handle))
	}
	s.add(name, func() error {
		_, _, _ = releaseSemaphore.Call(created, 1, 0)
		return windows.CloseHandle(handle)
	})
	return nil
}
