password: "${GITEA_PASSWORD}"
secrets: [password]
labels: [weeding, watering]
