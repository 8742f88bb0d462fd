# `make fetch` needs no wugd, so it can run while Rust compiles. `make` needs the project's .venv.
BIN := ../.venv/bin
JAR := java/target/wugd-client.jar
NODE_MODULES := typescript/node_modules/.package-lock.json

.PHONY: all fetch fetch-go go typescript lint
.DELETE_ON_ERROR:

# The jar comes last, since it holds go/retries.json.
all: go typescript
	$(MAKE) --silent $(JAR)

fetch: $(JAR) fetch-go $(NODE_MODULES)

fetch-go:
	cd go && go build . && go tool protoc-gen-go --version && go tool protoc-gen-go-grpc --version

$(NODE_MODULES): typescript/package-lock.json
	cd typescript && npm ci --silent

$(JAR): $(wildcard ../proto/wugd/v1/*) java/pom.xml go/retries.json $(shell find java/src -type f)
	rm -rf java/target
	mvn --batch-mode --quiet --file java/pom.xml package

# This writes go/retries.json too.
typescript/openapi.json: describe.py $(shell find ../service/wugd -name '*.py')
	$(BIN)/python describe.py && touch $@

go: typescript/openapi.json
	cd go && ../$(BIN)/buf generate

typescript: typescript/dist/index.js

typescript/dist/index.js: typescript/openapi.json typescript/generate.js $(wildcard typescript/src/*.ts) $(NODE_MODULES)
	cd typescript && npm run --silent build

lint:
	cd go && go vet ./... && ! gofmt -l . ../../tests/system/clients | grep .
