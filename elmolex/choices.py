"""The values of parsing's options. They stand apart so that `--help` imports nothing for them."""

from typing import Literal

InputKind = Literal["text", "lines", "tokens", "conllu"]
TokenSeparator = Literal["whitespace", "space", "tab"]
StopAfter = Literal["tokenize", "tag", "parse"]
Precision = Literal["auto", "fp32", "bf16"]
TableFormat = Literal["tsv", "csv", "jsonl"]
OutputFormat = Literal["conllu", "epe", TableFormat]
