#!/bin/bash
# Rewrites every generated file.
set -euo pipefail
cd "$(dirname "$0")/.."

controller_gen=$(go -C tools tool -n controller-gen)
"$controller_gen" object crd paths=./api/... output:crd:dir=charts/trimtab/crds
go run ./internal/crdrules charts/trimtab/crds/*.yaml

templ=$(go -C tools tool -n templ)
"$templ" generate -path internal/console -log-level error
"$controller_gen" rbac:roleName=trimtab-operator paths=./internal/... output:rbac:dir=charts/trimtab/files
cp internal/engine/sizeclass/shipped.yaml charts/trimtab/files/sizeclasses.yaml

# Last, since it reads what the others wrote.
go run ./internal/cli/reference
