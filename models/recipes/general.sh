#!/usr/bin/env bash
# Trains and packs a shipped translator.
# usage: models/recipes/general.sh CORPORA FROM TO      (en es, or es en)
set -euo pipefail

corpora=$1 from=$2 to=$3
recipes=$(dirname "$0")
work=${WORK:-$(mktemp -d)}
[ -n "${WORK:-}" ] || trap 'rm -r "$work"' EXIT
sets=(tatoeba europarl news un wikipedia textbooks)

for language in en es; do
  for set in "${sets[@]}"; do xzcat "$corpora/$set/train.$language.xz"; done > "$work/train.$language"
  # Everyday sentences count for about as many words as news and reference prose do.
  {
    cat "$corpora/tatoeba/dev.$language"
    sed -n '1001~4p' "$corpora/news/dev.$language"
    sed -n '1~4p' "$corpora/wikipedia/dev.$language"
  } > "$work/dev.$language"
done
sets+=(dictionary)
swaps=$([ "$from" = es ] && echo --swaps || echo --no-swaps)  # they gain nothing from English

# The calls' Spanish is a recogniser's output: good to translate from, but no model of writing.
if [ "$from" = es ]; then
  sets+=(conversation)
  sed 's/<unk>//g' "$corpora/conversation/train.es" >> "$work/train.es"
  cat "$corpora/conversation/train.en" >> "$work/train.en"
  sed -n '1~4{s/<unk>//g;p}' "$corpora/conversation/dev.oracle.es" >> "$work/dev.es"
  sed -n '1~4p' "$corpora/conversation/dev.en.0" >> "$work/dev.en"
fi

python "$recipes/entries.py" "$corpora/dictionary/en-es.tsv.xz" "$to" \
  "$work/train.$from" "$work/train.$to" > "$work/entries.tsv"
s2st train translator "$work/train.$from" "$work/train.$to" --from "$from" --to "$to" \
  --dev "$work/dev.$from" "$work/dev.$to" --dictionary "$work/entries.tsv" "$swaps" \
  --longest-phrase 7 --significant-from 3 --most-ngrams 2200000 --out "$work/bundle"
python "$recipes/pack.py" "$work/bundle" "${sets[@]}"
