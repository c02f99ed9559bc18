#!/bin/bash
# The main job, with nothing but the installed package. scripts/bare-debian runs it.
set -euo pipefail
HOME=$(mktemp -d)
cd "$HOME"

echo id,url >cameras.csv
seed=0
for camera in ring:0.1 bridge:0.9 tunnel:0.2; do
  name=${camera%:*}
  mkdir "$name"
  gst-launch-1.0 -q ldvroadsrc seed=$((++seed)) density="${camera#*:}" num-buffers=12 \
    ! video/x-raw,framerate=1/30 ! jpegenc ! multifilesink location="$name/%d.jpg"
  echo "$name,$name" >>cameras.csv
done

ldv cameras list cameras.csv
/usr/share/doc/gst-ldv/pipelines/most-congested cameras.csv | tee ranking.json
if [[ $(grep -o '"source":"[a-z]*"' ranking.json | sort -u) != '"source":"bridge"' ]]; then
  echo "The ranking should have had the bridge, and no other camera." >&2
  exit 1
fi

for model in builtin none; do
  gst-launch-1.0 -q ldvcamsrc uri=bridge ! ldvcongestion model=$model ! ldvenc ! filesink location=$model.json
done
tail -n 1 builtin.json | grep '"level":"high"'
if cmp --silent builtin.json none.json; then
  echo "The built-in model made no difference." >&2
  exit 1
fi
