# Every target builds with the same settings, so that Kubernetes' libraries compile once.
export CGO_ENABLED := 0

IMAGE ?= localhost/trimtab:dev
MODULES := $(patsubst %/go.mod,%,$(wildcard ./go.mod bench/go.mod tools/go.mod))

.PHONY: help build generate test lint sandbox

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "  %-10s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

build: ## Build bin/trimtab
	go build -o bin/trimtab ./cmd/trimtab

generate: ## Rewrite the generated files
	tools/generate.sh

test: ## Run the pure tests and the sandbox tests
	go test -timeout 20m ./...

lint: ## Run go vet and golangci-lint on every module, tests included
	@lint=$$(go run ./test/programs/fetch golangci-lint) && for module in $(MODULES); do \
		echo "lint $$module" && (cd $$module && go vet -tags e2e ./... && "$$lint" run ./...) || exit 1; \
	done

sandbox: ## Keep an empty sandbox with the operator up until Ctrl-C
	@go build -o bin/sandbox ./test/sandbox/up && exec bin/sandbox
