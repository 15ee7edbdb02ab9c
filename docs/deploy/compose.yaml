# Put ZORLEK_HOST, POSTGRES_PASSWORD and any other settings in a file .env in this folder.
# Then, here: docker compose up -d
services:
  zorlek:
    build:
      context: ../..
      dockerfile: docs/deploy/Dockerfile
    init: true
    restart: always
    stop_grace_period: 30s
    depends_on: [postgres]
    security_opt:
      # Docker's default filter refuses the sandbox's namespaces. Each bot still has its own filter.
      - seccomp=unconfined
      # On Ubuntu 24.04, load bwrap.apparmor on the host and set this to zorlek-container.
      - apparmor=${ZORLEK_APPARMOR:-unconfined}
    env_file:
      - path: .env
        required: false
    environment:
      ZORLEK_SITE_URL: https://${ZORLEK_HOST:?}
      ZORLEK_EMAIL_URL: ${ZORLEK_EMAIL_URL:-}
      DATABASE_URL: postgres://zorlek@postgres/zorlek
      # Outside the URL, a password may have any character.
      PGPASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [zorlek:/srv/zorlek]

  postgres:
    # The version of the image's pg_dump, which backups use.
    image: postgres:15
    restart: always
    environment:
      POSTGRES_USER: zorlek
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [postgres:/var/lib/postgresql/data]

  caddy:
    image: caddy:2
    restart: always
    ports: ["80:80", "443:443"]
    environment:
      ZORLEK_HOST: ${ZORLEK_HOST:?}
      ZORLEK_UPSTREAM: zorlek:8000
    volumes: [./Caddyfile:/etc/caddy/Caddyfile:ro, caddy:/data]

volumes:
  zorlek:
  postgres:
  caddy:
