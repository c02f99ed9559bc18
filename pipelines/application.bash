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

# Succeeds if that many tenths of a second were enough for the process, or for all jobs, to end.
ends_within() {
  local tenths
  for ((tenths = $1; tenths > 0; tenths--)); do
    [[ $'\n'$(jobs -pr)$'\n' == *$'\n'${2:-[0-9]*}$'\n'* ]] || return 0
    sleep 0.1
  done
  return 1
}

# A program that is only just starting can miss a signal, so each gets another and then a harder one.
stop_everything() {
  local signal
  trap '' INT TERM HUP
  set +e
  # The script sets `pipeline` to a gst-launch-1.0, which stores what it holds if it is interrupted.
  [[ -z $pipeline ]] || { kill -INT "$pipeline" && ends_within 50 "$pipeline"; } 2>/dev/null
  for signal in TERM TERM KILL; do
    # shellcheck disable=SC2046
    kill -"$signal" $(jobs -pr) 2>/dev/null
    ends_within 30 && break
  done
  rm -rf "$scratch"
}

pipeline=
scratch=$(mktemp -d)
database=${LDV_DATABASE:-$scratch/channels.db}
trap stop_everything EXIT
# With a bare exit here, a second signal would end the trap above before it has stopped anything.
trap 'stop_everything; exit 0' TERM HUP
# Ctrl-C has reached the pipeline too, and a second one would cut its clean end short.
trap 'ends_within 20 "${pipeline:-none}" || true; stop_everything; exit 0' INT

# Declares the broker, and starts it with the feeds and the channels.
start_channels() {
  ldv sql "$database" "CREATE OR REPLACE BROKER EmailBroker $LDV_MAIL_BROKER"
  echo "The database is $database. Ctrl-C stops everything." >&2
  ldv channels "$database" 2> >(tee -i "$scratch/log" >&2) &
}
