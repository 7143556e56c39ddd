#!/bin/sh
# Writes random passwords for compose.yaml to .env. With "check", fails unless all of them are in the environment.
set -eu

names="APP_PASSWORD OPS_PASSWORD DB_PASSWORD ROOT_PASSWORD REPLICATION_PASSWORD GRAFANA_PASSWORD"

if [ "${1:-}" = check ]; then
  for name in $names; do
    if [ -z "$(printenv "$name")" ]; then
      echo "$name is not set, and has no default: run docker/passwords.sh" >&2
      exit 1
    fi
  done
  exit 0
fi

file=$(dirname "$0")/.env
if [ -e "$file" ]; then
  echo "$file exists, and is left as it is: the servers keep the passwords that they first started with"
  exit 0
fi
umask 077
for name in $names; do
  # 32 characters, which is the most that a replica takes for its login.
  echo "$name=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')"
done >"$file"
echo "Wrote $file"
