// Package repair tests repair and undo through the real command, and has the real harnesses judge the results.
package repair

import (
	"testing"

	"github.com/inquest/inquest/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }
