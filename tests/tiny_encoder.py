"""A transformer with random weights, saved as those on the hub are."""

from tests.support import SAMPLE

LONGEST = 40


def save_tiny_encoder(folder, seed=0):
    import torch
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
    from transformers import PreTrainedTokenizerFast, XLMRobertaConfig, XLMRobertaModel

    special = ["<s>", "<pad>", "</s>", "<unk>"]
    text = "".join(path.read_text() for path in sorted(SAMPLE.glob("*/*-train.conllu")))
    pieces = [*special, "▁", "▁de", "▁la", "es", "ar", *sorted(set(text) - set(" \t\n"))]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=False)
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), False)
    names = dict(zip(("bos_token", "pad_token", "eos_token", "unk_token"), special, strict=True))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, **names).save_pretrained(folder)
    torch.manual_seed(seed)
    config = XLMRobertaConfig(
        vocab_size=len(pieces),
        hidden_size=16,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=LONGEST + 2,
        initializer_range=0.3,
    )
    XLMRobertaModel(config).save_pretrained(folder)
    return folder


def save_other_encoder(folder, kind):
    """`modernbert` has a tokenizer like Gemma's, as mmBERT does. The others have WordPiece."""
    import torch
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
    from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

    special, letters = ["<pad>", "<eos>", "<bos>", "<unk>"], list("abcdelmnrsu")
    if kind == "modernbert":
        pieces = [*special, "▁", "▁l", "▁la", *letters, *(f"<0x{n:02X}>" for n in range(256))]
        numbers, merges = {one: n for n, one in enumerate(pieces)}, [("▁", "l"), ("▁l", "a")]
        tokenizer = Tokenizer(models.BPE(numbers, merges, unk_token="<unk>", byte_fallback=True))
        tokenizer.normalizer = normalizers.Replace(" ", "▁")
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    else:
        pieces = [*special, "la", *letters, *(f"##{letter}" for letter in letters)]
        numbers = {one: n for n, one in enumerate(pieces)}
        tokenizer = Tokenizer(models.WordPiece(numbers, unk_token="<unk>"))
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    ends = [("<bos>", 2), ("<eos>", 1)]
    tokenizer.post_processor = processors.TemplateProcessing("<bos> $A <eos>", special_tokens=ends)
    names = dict(zip(("pad_token", "eos_token", "bos_token", "unk_token"), special, strict=True))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, **names).save_pretrained(folder)
    ids = {
        f"{name}_token_id": n
        for name, n in {"pad": 0, "eos": 1, "sep": 1, "bos": 2, "cls": 2}.items()
    }
    own = {
        "modernbert": {"local_attention": 4, **ids},
        "deberta-v2": {"relative_attention": True, "pos_att_type": ["p2c", "c2p"]},
    }
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    sizes |= {"vocab_size": len(pieces), "num_hidden_layers": 6, "max_position_embeddings": LONGEST}
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, initializer_range=0.3, **sizes, **own.get(kind, {}))
    AutoModel.from_config(config).save_pretrained(folder)
    return folder
