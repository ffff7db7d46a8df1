#!/usr/bin/env bash
# Serves a new Gitea on loopback, with SQLite and the users ann and bob. Usage: serve.sh PORT
# GITEA_PASSWORD is their password, and GITEA names the program if it is not on the path.
set -euo pipefail
port="$1"
gitea="${GITEA:-gitea}"
export GITEA_WORK_DIR="$PWD/.yam/gitea"
rm -rf "$GITEA_WORK_DIR"
mkdir -p "$GITEA_WORK_DIR/custom/conf"

cat >"$GITEA_WORK_DIR/custom/conf/app.ini" <<END
; Containers often run as root, and this server holds nothing of value.
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = $port
ROOT_URL = http://127.0.0.1:$port/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 10000
[security]
INSTALL_LOCK = true
; The default hash takes a tenth of a second for each API call.
PASSWORD_HASH_ALGO = pbkdf2\$1000\$50
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
END

"$gitea" migrate
for user in ann bob; do
  "$gitea" admin user create --username "$user" --email "$user@example.com" --password "$GITEA_PASSWORD" \
    --must-change-password=false
done
exec "$gitea" web
