// Package manual holds the docs and the packages to the product.
package manual

import (
	"testing"

	"github.com/inquest/inquest/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }
