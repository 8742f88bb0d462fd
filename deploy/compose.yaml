# nginx, two replicas, two workers and PostgreSQL. docs/deployment.md says how to start it.
name: wugd

x-environment: &environment
  WUGD_DATABASE_URL: postgresql://wugd@database/wugd
  PGPASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
  WUGD_RUN_WORKER: "false"
  WUGD_PROCESSES: "2"
  WUGD_TRUSTED_PROXIES: 172.30.0.10
  WUGD_DRAIN_SECONDS: "3"

x-wugd: &wugd
  image: wugd
  pull_policy: never
  environment: *environment
  depends_on:
    database:
      condition: service_healthy
  restart: unless-stopped
  stop_grace_period: 30s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: &logging
    driver: local

services:
  nginx:
    image: nginx:stable-alpine
    ports: ["443:443"]
    volumes:
      - ./nginx.conf:/etc/nginx/nginx.conf:ro
      - ./tls:/etc/wugd/tls:ro
    depends_on: [replica1, replica2]
    restart: unless-stopped
    logging: *logging
    networks:
      default:
        ipv4_address: 172.30.0.10

  # nginx looks their names up only when it starts, so their addresses are fixed.
  replica1:
    <<: *wugd
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    networks:
      default:
        ipv4_address: 172.30.0.11

  replica2:
    <<: *wugd
    networks:
      default:
        ipv4_address: 172.30.0.12

  worker:
    <<: *wugd
    command: worker
    healthcheck:
      disable: true
    deploy:
      replicas: 2

  database:
    image: postgres:17
    command: -c max_connections=200
    environment:
      POSTGRES_USER: wugd
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=wugd]
      interval: 2s
      retries: 30
    restart: unless-stopped
    logging: *logging

networks:
  default:
    ipam:
      config:
        - subnet: 172.30.0.0/24
          ip_range: 172.30.0.128/25

volumes:
  database:
