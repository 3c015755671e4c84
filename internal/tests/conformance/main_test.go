// Package conformance holds the command to real files and their recorded answers.
package conformance

import (
	"testing"

	"github.com/inquest/inquest/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }
