version: v2
clean: true
inputs:
  - directory: ../../proto
managed:
  enabled: true
  override:
    - file_option: go_package
      path: wugd
      value: wugd/wugdv1
plugins:
  - local: [go, tool, protoc-gen-go]
    out: wugdv1
    opt: module=wugd/wugdv1
  - local: [go, tool, protoc-gen-go-grpc]
    out: wugdv1
    opt: module=wugd/wugdv1
