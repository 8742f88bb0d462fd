"""The service: REST, gRPC and the workbench on one core, and the processes that run them."""
