#!/usr/bin/env bash
# A parser for the tests: each word hangs on the one before it, and has the training set's first tag.
case "$1" in
  train) mkdir "$3" && awk -F'\t' '$1 == 1 {print $4; exit}' "$2" >"$3/tag" ;;
  text) tr -s ' ' '\n' <"$3" | awk -v tag="$(cat "$2/tag")" 'BEGIN {OFS = "\t"}
    NF {n++; print n, $0, "_", tag, "_", "_", n - 1, n == 1 ? "root" : "dep", "_", "_"}
    /\.$/ {n = 0; print ""} END {print ""}' >"$4" ;;
  words) awk -F'\t' 'BEGIN {OFS = "\t"} $1 ~ /^[0-9]+$/ {
    if ($3 $4 $5 $6 $7 $8 != "______") exit 1
    $4 = "X"; $7 = $1 - 1; $8 = $1 == 1 ? "root" : "dep"} {print}' "$2" >"$3" ;;
esac
