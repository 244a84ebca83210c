services:
  bot:
    build: .
    image: reconsider
    pull_policy: build
    env_file: .env
    volumes:
      - data:/data
      - ./config.toml:/data/config.toml:ro
    restart: unless-stopped
    # Time to finish the messages that are waiting.
    stop_grace_period: 1m
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
