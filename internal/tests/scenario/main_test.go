// Package scenario tests the command on logs that the tests write themselves.
package scenario

import (
	"testing"

	"github.com/inquest/inquest/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }
