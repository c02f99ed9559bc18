# What the applications share. It is sourced, with their own arguments.
# shellcheck shell=bash

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

# LDV_MAIL_BROKER names a mail server, as in: AT "smtps://..." WITH {...}
if [[ -z ${LDV_MAIL_BROKER:-} ]]; then
  "$here/../scripts/install-packages" mail
  exec /usr/bin/python3 "$here/../scripts/local_mail.py" "$0" "$@"
fi

build=${LDV_BUILD:-$here/../build}
if [[ -x $build/tools/ldv ]]; then
  export PATH=$build/tools:$PATH GST_PLUGIN_PATH=$build/plugins
fi

scratch=$(mktemp -d)
database=${LDV_DATABASE:-$scratch/channels.db}
trap 'jobs -p | xargs -r kill 2>/dev/null || true; wait; rm -r "$scratch"' EXIT
trap 'exit 0' INT TERM

# Declares what the file NAME.sql holds, and starts its feeds, channels and broker.
start_channels() {
  ldv sql "$database" <"$here/$1.sql"
  ldv sql "$database" "CREATE BROKER IF NOT EXISTS EmailBroker $LDV_MAIL_BROKER"
  echo "The database is $database. Ctrl-C stops everything." >&2
  ldv channels "$database" 2> >(tee -i "$scratch/log" >&2) &
}
