# Untested: no Docker engine has run this file yet.
# Put POSTGRES_PASSWORD (letters and digits) in .env, then: docker compose up
services:
  ladderkeep:
    build: .
    restart: unless-stopped
    stop_grace_period: 40s
    ports:
      - 127.0.0.1:8000:8000
    environment:
      DATABASE_URL: ${DATABASE_URL:-postgres://ladderkeep:${POSTGRES_PASSWORD}@database/ladderkeep}
      LADDERKEEP_PUBLIC_URL: ${LADDERKEEP_PUBLIC_URL:-}
      LADDERKEEP_ALLOWED_HOSTS: ${LADDERKEEP_ALLOWED_HOSTS:-}
      # A proxy on the host reaches the published port from the network's gateway, which is fixed below.
      LADDERKEEP_TRUSTED_PROXIES: ${LADDERKEEP_TRUSTED_PROXIES:-172.29.87.1}
      LADDERKEEP_WEBHOOK_NETWORKS: ${LADDERKEEP_WEBHOOK_NETWORKS:-}
      LADDERKEEP_ANONYMOUS_RATE_LIMIT: ${LADDERKEEP_ANONYMOUS_RATE_LIMIT:-}
      LADDERKEEP_REQUIRE_TWO_FACTOR: ${LADDERKEEP_REQUIRE_TWO_FACTOR:-}
      LADDERKEEP_THREADS: ${LADDERKEEP_THREADS:-}
      LADDERKEEP_LOG_LEVEL: ${LADDERKEEP_LOG_LEVEL:-}
      LADDERKEEP_DEBUG: ${LADDERKEEP_DEBUG:-}
      LADDERKEEP_SECRET_KEY: ${LADDERKEEP_SECRET_KEY:-}
      LADDERKEEP_PLAYER_KEY_SECRET: ${LADDERKEEP_PLAYER_KEY_SECRET:-}
      LADDERKEEP_METRICS_TOKEN: ${LADDERKEEP_METRICS_TOKEN:-}
    volumes:
      - secrets:/data
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: ladderkeep
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username ladderkeep
      interval: 5s

networks:
  default:
    ipam:
      config:
        - subnet: 172.29.87.0/24
          gateway: 172.29.87.1

volumes:
  secrets:
  database:
