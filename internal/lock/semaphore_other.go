//go:build !windows

package lock

import "errors"

// HasSemaphores says that a harness may use a named semaphore in place of a lock file.
const HasSemaphores = false

// Semaphore exists only on Windows.
func (s *Set) Semaphore(string) error { return errors.ErrUnsupported }
