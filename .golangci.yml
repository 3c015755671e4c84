version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, misspell, nilerr, rowserrcheck, unconvert, unparam, usetesting]
  exclusions:
    presets: [std-error-handling]
    rules:
      # cgo expands a call that passes a pointer into a comparison of equal operands.
      - {path: analyze/duck/bridge\.go, linters: [gocritic], text: dupSubExpr}
formatters:
  enable: [gofmt]
