# A small fleet on one host: docs/reference/running/fleet.md. `docker compose config` accepts it, and it has not been run.
services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: pawl
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to a password of letters and digits}
    ports: ["127.0.0.1:5432:5432"]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, pawl]
      interval: 2s
      retries: 30

  # Temporal's development server. It lets anybody in, so its ports stay on loopback.
  temporal:
    image: temporalio/temporal:1.7.0
    restart: unless-stopped
    command: [server, start-dev, --ip, 0.0.0.0, --db-filename, /home/temporal/temporal.db]
    ports: ["127.0.0.1:7233:7233", "127.0.0.1:8233:8233"]
    volumes: ["temporal:/home/temporal"]
    healthcheck:
      test: [CMD, temporal, operator, namespace, describe, --namespace, default]
      interval: 2s
      retries: 30

  worker:
    build: .
    restart: unless-stopped
    deploy: { replicas: 2 }
    # Longer than the worker's --drain.
    stop_grace_period: 6m
    # Docker's defaults forbid the namespaces that confine an agent, which could then read the worker's variables.
    security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
    depends_on:
      postgres: { condition: service_healthy }
      temporal: { condition: service_healthy }
    environment:
      PAWL_DATABASE_URL: postgres://pawl:${POSTGRES_PASSWORD}@postgres/pawl
      PAWL_TEMPORAL_ADDRESS: temporal:7233
      # Passed on where they are set.
      ANTHROPIC_API_KEY:
      CLAUDE_CODE_OAUTH_TOKEN:
      # Codex reads only the first of these two. The second is for opencode and pi.
      CODEX_API_KEY:
      OPENAI_API_KEY:
      GEMINI_API_KEY:
      COPILOT_GITHUB_TOKEN:
      GITHUB_TOKEN:
      # With that token, git signs in to GitHub.
      GIT_CONFIG_COUNT: "1"
      GIT_CONFIG_KEY_0: credential.https://github.com.helper
      GIT_CONFIG_VALUE_0: '!f() { echo username=x-access-token; echo "password=$$GITHUB_TOKEN"; }; f'

volumes:
  postgres:
  temporal:
