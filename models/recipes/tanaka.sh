#!/usr/bin/env bash
# Trains a Japanese-English translator on the Tanaka corpus. It needs the japanese extra.
# usage: models/recipes/tanaka.sh CORPORA BUNDLE
set -euo pipefail

corpus=$1/tanaka bundle=$2
recipes=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

xzcat "$corpus/train.en.xz" | python "$recipes/rewrite.py" > "$work/train.en"
python "$recipes/rewrite.py" < "$corpus/dev.en" > "$work/dev.en"
s2st train translator "$corpus/train.ja.xz" "$work/train.en" --from ja --to en \
  --dev "$corpus/dev.ja" "$work/dev.en" --model hierarchical --out "$bundle"
