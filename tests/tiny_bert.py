"""A random BERT checkpoint that spells words letter by letter."""

import torch
from transformers import BertConfig, BertModel, BertTokenizer

from nutq.text import LETTERS


def make_bert(folder):
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *LETTERS, *(f"##{x}" for x in LETTERS)]
    vocabulary = {token: number for number, token in enumerate(tokens)}
    BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(folder)
    shape = {"num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(tokens), hidden_size=32, **shape)).save_pretrained(folder)
    return folder
