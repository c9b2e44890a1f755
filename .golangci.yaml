version: "2"

run:
  build-tags: [e2e]
  allow-serial-runners: true

linters:
  default: standard
  enable:
  - bodyclose
  - copyloopvar
  - depguard
  - durationcheck
  - errorlint
  - gocognit
  - gocritic
  - intrange
  - misspell
  - nilerr
  - nolintlint
  - revive
  - unconvert
  - usestdlibvars
  - wastedassign
  settings:
    depguard:
      rules:
        # The engine takes plain values. It reaches no cluster, no network, no file and no package that does.
        engine:
          list-mode: strict
          files: ["**/internal/engine/**", "!$test"]
          allow:
          - $gostd
          - github.com/go-logr/logr
          - github.com/robfig/cron/v3
          - gopkg.in/inf.v0
          - k8s.io/api/
          - k8s.io/apimachinery/
          - k8s.io/component-helpers/resource
          - k8s.io/component-helpers/scheduling/
          - k8s.io/metrics/pkg/apis/
          - k8s.io/utils/ptr
          - sigs.k8s.io/yaml
          - trimtab.dev/trimtab/api/
          - trimtab.dev/trimtab/internal/engine
          deny:
          - {pkg: net/, desc: the engine reaches no network}
          - {pkg: net$, desc: the engine reaches no network}
          - {pkg: os/, desc: the engine runs no program}
          - {pkg: os$, desc: the engine reads no file and no environment}
        api:
          files: ["**/api/v1alpha1/**", "!$test"]
          deny:
          - {pkg: trimtab.dev/trimtab/internal, desc: the API is public and stands alone}
          - {pkg: sigs.k8s.io/controller-runtime, desc: the API stays light}
          - {pkg: k8s.io/client-go, desc: the API stays light}
        product:
          files: ["**/api/**", "**/charts/**", "**/cmd/trimtab/**", "**/internal/**", "!**/bench/**", "!$test"]
          deny:
          - {pkg: trimtab.dev/trimtab/test, desc: test equipment is never linked into the product}
          - {pkg: sigs.k8s.io/controller-runtime/pkg/envtest, desc: it makes a folder at start-up and panics on a read-only root}
    gocognit:
      min-complexity: 35
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
      - name: context-as-argument
        arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
      - name: error-naming
      - name: error-return
      - name: exported
      - name: indent-error-flow
      - name: package-comments
      - name: receiver-naming
      - name: superfluous-else
      - name: unused-parameter
      - name: var-naming
      - name: file-length-limit
        arguments: [{max: 400}]
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [trimtab.dev/trimtab]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
