name: intake-watcher

services:
  bot:
    build: .
    env_file: .env
    environment:
      MONGODB_URI: ${MONGODB_URI:-mongodb://intake:${MONGODB_PASSWORD}@mongodb:27017/intake?authSource=admin}
      INTAKE_DATA_DIR: /data
    volumes:
      - data:/data
    networks: [default, database]
    depends_on:
      mongodb:
        condition: service_healthy
    init: true
    restart: unless-stopped
    stop_grace_period: 60s
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  # It publishes no port, and its network has no way out.
  mongodb:
    # .env.example sets 7.0. With no setting it is 8.0, because 7.0 cannot open a volume that 8.0 has written.
    image: mongo:${MONGODB_VERSION:-8.0}
    environment:
      MONGO_INITDB_ROOT_USERNAME: intake
      MONGO_INITDB_ROOT_PASSWORD: ${MONGODB_PASSWORD:?Set MONGODB_PASSWORD in .env, in letters and digits}
    volumes:
      - mongodb:/data/db
    networks: [database]
    healthcheck:
      # By name, because the server that sets up a new volume listens on loopback only.
      test: [CMD, mongosh, --quiet, --host, mongodb, --eval, "db.adminCommand('ping')"]
      interval: 10s
      start_period: 60s
    restart: unless-stopped

networks:
  database:
    internal: true

volumes:
  data:
  mongodb:
